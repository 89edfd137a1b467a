//! The one seam between the algorithms and threads.
//!
//! Work is cut into tasks by the data alone, and each task owns what it writes, so a result never depends on
//! who ran it.

#[cfg(feature = "parallel")]
use crate::ParallelFor;

/// Who runs the tasks.
#[derive(Clone, Copy)]
pub(crate) enum Workers {
    /// The calling thread, in order.
    Serial,
    /// The host's parallel-for if one is installed, and otherwise the current rayon pool.
    #[cfg(feature = "parallel")]
    Parallel,
}

/// Below this many boxes, waking another thread costs more than it saves.
const WORTH_SHARING: usize = 8192;

impl Workers {
    /// These workers, or the calling thread alone if a job on this many boxes is too small to share.
    pub fn for_boxes(self, count: usize) -> Self {
        match self {
            _ if count < WORTH_SHARING => Self::Serial,
            #[cfg(feature = "parallel")]
            Self::Parallel if ParallelFor::installed().is_none() && rayon::current_num_threads() == 1 => {
                Self::Serial
            }
            _ => self,
        }
    }

    /// The same for the per-entity pass, where an entity is several times the work of a box.
    #[cfg(feature = "parallel")]
    pub fn for_entities(self, count: usize) -> Self {
        self.for_boxes(2 * count)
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
                let tasks = std::sync::Mutex::new(tasks);
                // The lock is held only to take a task, so it is not poisoned by a panic in `work`.
                let take = || tasks.lock().ok()?.next();
                on_every_thread(&|| core::iter::from_fn(take).for_each(&work));
            }
        }
    }
}

#[cfg(feature = "parallel")]
fn on_every_thread(drain: &(dyn Fn() + Sync)) {
    // The caller is one of the threads, so work starts before the others are awake.
    rayon::in_place_scope(|scope| {
        for _ in 1..rayon::current_num_threads() {
            scope.spawn(|_| drain());
        }
        drain();
    });
}
