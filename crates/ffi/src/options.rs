//! An object's limit, and who runs its parallel work: nobody, the host's parallel-for, or threads of its own.

use std::ffi::c_void;
use std::sync::Mutex;
use std::thread::{self, JoinHandle};

use quadrille::{DEFAULT_LIMIT, ParallelFor};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::QdStatus::{QD_ERROR_ARGUMENT, QD_ERROR_THREADS};
use crate::status::{Outcome, fail};
use crate::traps::{with_host_traps, without_traps};

/// The most threads that an object can be given.
pub const QD_MAX_THREADS: u32 = 1024;

/// One piece of parallel work. It never blocks.
pub type QdTaskFn = unsafe extern "C" fn(index: usize, task_context: *mut c_void);

/// Calls `task(i, task_context)` for each `i` below `count`, on any threads and in any order, and returns when
/// all have returned. The object is in the middle of an edit meanwhile, and refuses every call.
pub type QdParallelForFn = Option<
    unsafe extern "C" fn(count: usize, task: QdTaskFn, task_context: *mut c_void, context: *mut c_void),
>;

/// The settings of an object. All zeros are the defaults. Results are the same however many threads work.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct QdOptions {
    /// The most pairs, beyond which a call stops early with an error. 0 is 100 million.
    pub pair_limit: usize,
    /// How many threads work, the caller's included. Above 1, the object starts the others itself.
    pub threads: u32,
    /// The host's job system, in place of `threads`, or null.
    pub parallel_for: QdParallelForFn,
    /// Passed to `parallel_for`.
    pub context: *mut c_void,
}

impl QdOptions {
    pub(crate) fn limit(&self) -> usize {
        if self.pair_limit == 0 { DEFAULT_LIMIT } else { self.pair_limit }
    }

    pub(crate) fn workers(&self) -> Outcome<Workers> {
        Ok(Workers(match (self.parallel_for, self.threads) {
            (None, ..=1) => None,
            (None, ..=QD_MAX_THREADS) => {
                let threads = OwnThreads::start(self.threads as usize - 1)?;
                Some(ParallelFor::new(move |count, task| threads.run(count, task)))
            }
            (Some(_), ..=1) => {
                let host = Host(*self);
                Some(ParallelFor::new(move |count, task| host.run(count, task)))
            }
            (None, threads) => {
                return Err(fail(
                    QD_ERROR_ARGUMENT,
                    format_args!("{threads} threads are over {QD_MAX_THREADS}"),
                ));
            }
            (Some(_), _) => {
                return Err(fail(QD_ERROR_ARGUMENT, "give `threads` or `parallel_for`, not both"));
            }
        }))
    }
}

/// Rayon's global pool is never used, so no thread starts unasked.
#[derive(Default)]
pub(crate) struct Workers(Option<ParallelFor>);

impl Workers {
    /// Runs `work` on this thread, and tells it whether to make parallel calls.
    pub fn run<R>(&self, work: impl FnOnce(bool) -> R) -> R {
        match &self.0 {
            Some(parallel_for) => parallel_for.install(|| work(true)),
            None => work(false),
        }
    }
}

struct Host(QdOptions);

// SAFETY: the context is only handed back to the host, on a thread from which the host called.
unsafe impl Send for Host {}
unsafe impl Sync for Host {}

type Task<'a> = &'a (dyn Fn(usize) + Sync);

impl Host {
    /// The library's tasks catch their own panics, so none unwinds into the host.
    fn run(&self, count: usize, task: Task<'_>) {
        unsafe extern "C" fn run_task(index: usize, task: *mut c_void) {
            // SAFETY: the host passes on the pointer below, and only until it returns.
            let task = unsafe { *task.cast::<Task<'_>>() };
            without_traps(|| task(index));
        }

        if let Some(parallel_for) = self.0.parallel_for {
            let task_context = (&raw const task).cast_mut().cast();
            // SAFETY: the task outlives the call.
            with_host_traps(|| unsafe { parallel_for(count, run_task, task_context, self.0.context) });
        }
    }
}

/// Threads that help the caller's. Dropping the pool tells them to end, so it comes first.
struct OwnThreads {
    pool: ThreadPool,
    _threads: Joined,
}

/// Waits for its threads when dropped, so that the library can be unloaded afterwards.
struct Joined(Vec<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|thread| _ = thread.join());
    }
}

impl OwnThreads {
    /// A thread starts in its parent's floating-point mode. This runs with the traps off, so they stay off there.
    fn start(count: usize) -> Outcome<Self> {
        let mut threads = Joined(Vec::new());
        let builder = ThreadPoolBuilder::new().num_threads(count).spawn_handler(|worker| {
            threads.0.push(thread::Builder::new().name("quadrille".into()).spawn(|| worker.run())?);
            Ok(())
        });
        let pool = builder.build().map_err(|error| fail(QD_ERROR_THREADS, error))?;
        Ok(Self { pool, _threads: threads })
    }

    fn run(&self, count: usize, task: Task<'_>) {
        let tasks = Mutex::new(0..count);
        let take = || tasks.lock().ok()?.next();
        let drain = || std::iter::from_fn(take).for_each(task);
        self.pool.in_place_scope(|scope| {
            (1..count).take(self.pool.current_num_threads()).for_each(|_| scope.spawn(|_| drain()));
            drain();
        });
    }
}
