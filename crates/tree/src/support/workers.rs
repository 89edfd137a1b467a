//! The one seam between the algorithms and threads.
//!
//! Work is cut into tasks by the data alone, and each task owns what it writes, so a result never depends on
//! who ran it.

#[cfg(feature = "parallel")]
use crate::support::{parallel_for::ParallelFor, rehearsal::is_rehearsing, round::share};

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
            && (count >= WORTH_SHARING || is_rehearsing())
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

    /// How many items make a task: the usual number, or fewer in a test. Results must not depend on it.
    pub fn grain(self, usual: usize) -> usize {
        #[cfg(feature = "parallel")]
        if !self.is_serial() && is_rehearsing() {
            return usual.div_ceil(32);
        }
        usual
    }

    pub fn is_serial(self) -> bool {
        matches!(self, Self::Serial)
    }

    /// Calls `work` on each of the tasks.
    #[track_caller]
    pub fn run<I: Iterator<Item: Send> + Send>(self, mut tasks: I, work: impl Fn(I::Item) + Sync) {
        // Behind references, the code of a task is compiled once, and not again for each way to run it.
        self.run_each(&mut tasks, &work);
    }

    #[track_caller]
    fn run_each<T: Send>(self, tasks: &mut (dyn Iterator<Item = T> + Send), work: &(dyn Fn(T) + Sync)) {
        match self {
            Self::Serial => {
                for task in tasks {
                    work(task)
                }
            }
            #[cfg(feature = "parallel")]
            Self::Parallel => share(tasks, work),
        }
    }
}
