//! Runs the tasks of parallel calls on an engine's own job system.

use std::cell::RefCell;
use std::sync::{Arc, Mutex};
use std::{fmt, thread_local};

use crate::buffer::OnUnwind;

/// The most tasks that one call of the host's function is given.
const ROUND: usize = 128;

/// An engine's own `parallel_for(count, task)`, to be used in place of rayon.
///
/// The function calls `task(i)` for each `i` below `count`, on any threads and in any order, and returns when
/// all have returned. No task waits for anything. The results are the same as with rayon, or on one thread.
///
/// ```
/// use quadrille::{Aabb, LinearQuadtree, ParallelFor};
///
/// let jobs = ParallelFor::new(|count, task| {
///     std::thread::scope(|scope| {
///         scope.spawn(|| (0..count / 2).for_each(task));
///         (count / 2..count).for_each(task);
///     })
/// });
/// let boxes: Vec<Aabb> = (0..20_000).map(|i| Aabb::from_point([i as f32, 0.0])).collect();
/// let mut tree = LinearQuadtree::new();
/// jobs.install(|| tree.par_refresh(&boxes))?;
/// # Ok::<(), quadrille::Error>(())
/// ```
#[derive(Clone)]
pub struct ParallelFor(Arc<Function>);

type Function = dyn Fn(usize, &(dyn Fn(usize) + Sync)) + Send + Sync;

thread_local!(static INSTALLED: RefCell<Option<ParallelFor>> = const { RefCell::new(None) });

impl ParallelFor {
    /// Wraps the engine's function.
    pub fn new(parallel_for: impl Fn(usize, &(dyn Fn(usize) + Sync)) + Send + Sync + 'static) -> Self {
        Self(Arc::new(parallel_for))
    }

    /// Runs `work` on this thread. The `par_` calls of this crate that it makes go to the engine's function,
    /// and start no threads. `par_iter_mut`, which gives a rayon iterator, is the exception.
    pub fn install<R>(&self, work: impl FnOnce() -> R) -> R {
        let mut outer = INSTALLED.replace(Some(self.clone()));
        let _restore = OnUnwind(&mut outer, |outer| INSTALLED.set(outer.take()));
        work()
    }

    pub(crate) fn installed() -> Option<Self> {
        INSTALLED.with_borrow(Clone::clone)
    }

    pub(crate) fn run<T: Send>(&self, mut tasks: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
        // Each task has a lock to itself, which only hands it over and is never waited for.
        let mut round = [const { Mutex::new(None) }; ROUND];
        loop {
            let count =
                round.iter_mut().zip(&mut tasks).map(|(cell, task)| *cell = Mutex::new(Some(task))).count();
            let run = |task: usize| {
                let task = round.get(task).and_then(|cell| cell.try_lock().ok()?.take());
                task.into_iter().for_each(&work);
            };
            if count > 1 {
                self.0(count, &run);
            }
            // Whatever the host left out is done here, so that no answer is ever partial.
            (0..count).for_each(run);
            if count < ROUND {
                return;
            }
        }
    }
}

impl fmt::Debug for ParallelFor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ParallelFor").finish_non_exhaustive()
    }
}
