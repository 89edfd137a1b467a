//! Lets a test share out work of any size, and tells it which jobs were really handed out.
//!
//! Without this, a parallel test that is below a threshold compares the serial code with itself, and passes.

use core::cell::RefCell;
use core::panic::Location;
use std::thread_local;

use smallvec::SmallVec;

/// The source files whose jobs have handed out tasks. There is room for all, so noting one allocates nothing.
pub type SharedJobs = SmallVec<[&'static str; 32]>;

thread_local!(static SHARED_JOBS: RefCell<Option<SharedJobs>> = const { RefCell::new(None) });

/// Runs `work`, whose `par_` calls on this thread share even small jobs, and cut them into small tasks. It gives the
/// jobs that had more than one task, as paths such as `build/refit.rs`.
#[doc(hidden)]
pub fn share_all_work<R>(work: impl FnOnce() -> R) -> (R, SharedJobs) {
    let outer = SHARED_JOBS.replace(Some(SharedJobs::new()));
    let _restore = scopeguard::guard(outer, |outer| SHARED_JOBS.set(outer));
    (work(), SHARED_JOBS.take().unwrap_or_default())
}

/// Whether this thread is within [`share_all_work`]. A fiber may change threads, so each look is a call of its own.
#[inline(never)]
pub(super) fn is_rehearsing() -> bool {
    SHARED_JOBS.try_with(|jobs| jobs.borrow().is_some()).unwrap_or(false)
}

/// Notes that the job at a place in the source has handed out tasks.
#[inline(never)]
pub(super) fn note_shared(job: &'static Location<'static>) {
    let _ = SHARED_JOBS.try_with(|jobs| {
        let path = job.file().rsplit_once("src").map_or("", |(_, path)| &path[1..]);
        if let Some(jobs) = jobs.borrow_mut().as_mut().filter(|jobs| !jobs.contains(&path)) {
            jobs.push(path);
        }
    });
}
