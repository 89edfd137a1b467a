//! Runs the tasks of parallel calls on an engine's own job system.

use std::any::Any;
use std::boxed::Box;
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex};
use std::{fmt, thread_local};

/// An engine's own `parallel_for(count, task)`, to be used in place of rayon.
///
/// The function calls `task(i)` for each `i` below `count`, on any threads and in any order, and returns when
/// all have returned. No task waits for anything. The results are the same as with rayon, or on one thread.
/// It may return on another thread than it was called on, as it does on fibers.
///
/// No task unwinds into the function: a callback's panic goes on from the `par_` call. If the function itself
/// panics, the call is finished without it, and that panic goes on when [`install`](Self::install) ends.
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

/// A thread's host, and the first panic of the host's own since it was installed.
type Installed = (Option<ParallelFor>, Option<Box<dyn Any + Send>>);

thread_local!(static INSTALLED: RefCell<Installed> = const { RefCell::new((None, None)) });

/// A fiber may change threads within a function, which would go on using the first thread's variable. So every use
/// of that is a call of its own.
#[inline(never)]
fn replace_installed(new: Installed) -> Installed {
    INSTALLED.replace(new)
}

impl ParallelFor {
    /// Wraps the engine's function.
    pub fn new(parallel_for: impl Fn(usize, &(dyn Fn(usize) + Sync)) + Send + Sync + 'static) -> Self {
        Self(Arc::new(parallel_for))
    }

    /// Runs `work` on this thread. The `par_` calls of this crate that it makes go to the engine's function,
    /// and start no threads. `par_iter_mut`, which gives a rayon iterator, is the exception.
    pub fn install<R>(&self, work: impl FnOnce() -> R) -> R {
        let outer = replace_installed((Some(self.clone()), None));
        let _restore = scopeguard::guard(outer, |outer| _ = replace_installed(outer));
        let result = work();
        replace_installed((None, None)).1.map_or(result, |panic| resume_unwind(panic))
    }

    #[inline(never)]
    pub(crate) fn installed() -> Option<Self> {
        INSTALLED.with_borrow(|(host, _)| host.clone())
    }

    /// Runs a round of tasks. `try_task` does nothing if the task has been taken, or if there is no such task.
    pub(crate) fn run(&self, count: usize, try_task: &(dyn Fn(usize) + Sync)) {
        let failure = Mutex::new(None);
        let run = |number: usize| {
            // A job system may swallow a panic, and a task that was cut short must not pass for done.
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| try_task(number)))
                && let Ok(mut first) = failure.try_lock()
            {
                first.get_or_insert(panic);
            }
        };
        if count > 1 {
            // The function may return on another thread, and meanwhile run other jobs on this one.
            let (host, earlier_panic) = replace_installed((None, None));
            // To unwind from here would leave a tree half built.
            let panic = catch_unwind(AssertUnwindSafe(|| self.0(count, &run))).err();
            replace_installed((host, earlier_panic.or(panic)));
        }
        // Whatever the host left out is done here, so that no answer is ever partial.
        (0..count).for_each(run);
        if let Ok(Some(panic)) = failure.into_inner() {
            resume_unwind(panic);
        }
    }
}

impl fmt::Debug for ParallelFor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ParallelFor").finish_non_exhaustive()
    }
}
