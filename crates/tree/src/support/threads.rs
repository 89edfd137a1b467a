//! Runs tasks on the current rayon pool, with the calling thread as one of the workers.

use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// About as long as it takes to fall asleep and be woken.
const SPINS: usize = 2000;

/// Calls `drain` once for each thread of the pool, with its number.
pub(super) fn on_all_threads(drain: &(dyn Fn(usize) + Sync)) {
    on_threads(rayon::current_num_threads(), drain);
}

/// Gives each thread a run of the numbers below `count`, so that from one job to the next it works on the same part
/// of the world, which is in its cache. When it is through, it helps the others from the ends of their runs.
///
/// `try_task` does nothing if the task has been taken.
pub(super) fn deal(count: usize, try_task: &(dyn Fn(usize) + Sync)) {
    let threads = rayon::current_num_threads().min(count);
    let run_of = |thread: usize| thread * count / threads..(thread + 1) * count / threads;
    if count == 0 {
        return;
    }
    on_threads(threads, &|own| {
        run_of(own).for_each(try_task);
        for other in (own + 1..threads).chain(0..own) {
            run_of(other).rev().for_each(try_task);
        }
    });
}

/// Calls `drain` with each number below `threads`: with 0 here, and with the others on any thread that is free.
fn on_threads(threads: usize, drain: &(dyn Fn(usize) + Sync)) {
    if threads <= 1 || rayon::current_thread_index().is_some() {
        return fork(0, threads, drain);
    }
    // From outside the pool a join would put the caller to sleep. In a scope it starts before the others are awake.
    let is_done = AtomicBool::new(false);
    rayon::in_place_scope(|scope| {
        scope.spawn(|_| {
            fork(1, threads - 1, drain);
            is_done.store(true, Relaxed);
        });
        drain(0);
        // The scope would end in a sleep. The flag is only a hint; the scope does the joining.
        (0..SPINS).take_while(|_| !is_done.load(Relaxed)).for_each(|_| core::hint::spin_loop());
    });
}

/// The same for `count` numbers from `first` on, within the pool. It allocates nothing.
fn fork(first: usize, count: usize, drain: &(dyn Fn(usize) + Sync)) {
    match count {
        0 => {}
        1 => drain(first),
        _ => {
            _ = rayon::join(
                || fork(first, count / 2, drain),
                || fork(first + count / 2, count - count / 2, drain),
            )
        }
    }
}
