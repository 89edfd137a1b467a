//! The one seam between the algorithms and threads.
//!
//! Work is cut into tasks by the data alone, and each task owns what it writes, so a result never depends on
//! who ran it.

#[cfg(feature = "parallel")]
use crate::support::parallel_for::ParallelFor;

/// Who runs the tasks.
#[derive(Clone, Copy)]
pub(crate) enum Workers {
    /// The calling thread, in order.
    Serial,
    /// The host's parallel-for if one is installed, and otherwise the current rayon pool.
    #[cfg(feature = "parallel")]
    Parallel,
}

/// Below this many boxes, waking a thread and sharing cache lines with it can cost more than it saves.
#[cfg(feature = "parallel")]
const WORTH_SHARING: usize = 18_000;

impl Workers {
    /// These workers, or the calling thread alone if a job on this many boxes is too small to share.
    pub fn for_boxes(self, count: usize) -> Self {
        #[cfg(feature = "parallel")]
        if !self.is_serial()
            && count >= WORTH_SHARING
            && (ParallelFor::installed().is_some() || rayon::current_num_threads() > 1)
        {
            return self;
        }
        let _ = count;
        Self::Serial
    }

    /// The same for the per-entity pass, where an entity is several times the work of a box.
    #[cfg(feature = "parallel")]
    pub fn for_entities(self, count: usize) -> Self {
        self.for_boxes(2 * count)
    }

    /// The same for a job that does little more than copy each box.
    pub fn for_streams(self, count: usize) -> Self {
        self.for_boxes(count / 4)
    }

    pub fn is_serial(self) -> bool {
        matches!(self, Self::Serial)
    }

    /// Calls `work` on each of the tasks.
    pub fn run<I: Iterator<Item: Send> + Send>(self, tasks: I, work: impl Fn(I::Item) + Sync) {
        match self {
            Self::Serial => tasks.for_each(work),
            #[cfg(feature = "parallel")]
            Self::Parallel => {
                if let Some(host) = ParallelFor::installed() {
                    return host.run(tasks, work);
                }
                let helpers = tasks.size_hint().1.map_or(usize::MAX, |most| most.saturating_sub(1));
                let tasks = std::sync::Mutex::new(tasks);
                // The lock is held only to take a task, so it is not poisoned by a panic in `work`.
                let take = || tasks.lock().ok()?.next();
                with_helpers(helpers, &|| core::iter::from_fn(take).for_each(&work));
            }
        }
    }
}

/// Calls `drain` here, and on up to `helpers` other threads.
#[cfg(feature = "parallel")]
fn with_helpers(helpers: usize, drain: &(dyn Fn() + Sync)) {
    use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

    /// About as long as it takes to fall asleep and be woken.
    const SPINS: usize = 2000;

    let helpers = helpers.min(rayon::current_num_threads() - 1);
    if helpers == 0 || rayon::current_thread_index().is_some() {
        return fork(helpers + 1, drain);
    }
    // From outside the pool a join would put the caller to sleep. In a scope it starts before the others are awake.
    let is_done = AtomicBool::new(false);
    rayon::in_place_scope(|scope| {
        scope.spawn(|_| {
            fork(helpers, drain);
            is_done.store(true, Relaxed);
        });
        drain();
        // The scope would end in a sleep. The flag is only a hint; the scope does the joining.
        (0..SPINS).take_while(|_| !is_done.load(Relaxed)).for_each(|_| core::hint::spin_loop());
    });
}

/// Calls `drain` on this thread of the pool, and offers it to `threads - 1` others. It allocates nothing.
#[cfg(feature = "parallel")]
fn fork(threads: usize, drain: &(dyn Fn() + Sync)) {
    if threads <= 1 {
        return drain();
    }
    rayon::join(|| fork(threads - threads / 2, drain), || fork(threads / 2, drain));
}
