//! Hands tasks to other threads, in rounds.

use std::panic::Location;
use std::sync::Mutex;

use crate::support::parallel_for::ParallelFor;
use crate::support::rehearsal::note_shared;
use crate::support::threads::{deal, on_all_threads};

/// The most tasks in a round.
const ROUND: usize = 128;

/// Calls `work` on each of the tasks: on the host's job system if one is installed, and otherwise on rayon.
///
/// A lock is held only to take a task, so a panic in `work` poisons none.
#[track_caller]
pub(crate) fn share<T: Send>(tasks: &mut (dyn Iterator<Item = T> + Send), work: &(dyn Fn(T) + Sync)) {
    let host = ParallelFor::installed();
    // More tasks than a round work on more memory than stays in a cache, so rayon takes them from one queue.
    if host.is_none() && tasks.size_hint().1.is_none_or(|most| most > ROUND) {
        note_shared(Location::caller());
        let tasks = Mutex::new(tasks);
        let take = || tasks.lock().ok()?.next();
        return on_all_threads(&|_| {
            while let Some(task) = take() {
                work(task);
            }
        });
    }

    // Each task has a lock to itself, which only hands it over and is never waited for.
    let mut round = [const { Mutex::new(None) }; ROUND];
    let mut count = ROUND;
    while count == ROUND {
        count = 0;
        while count < ROUND
            && let Some(task) = tasks.next()
        {
            round[count] = Mutex::new(Some(task));
            count += 1;
        }
        let take = |number: usize| round.get(number)?.try_lock().ok()?.take();
        let try_task = &|number: usize| {
            if let Some(task) = take(number) {
                work(task);
            }
        };
        if count > 1 {
            note_shared(Location::caller());
        }
        match &host {
            Some(host) => host.run(count, try_task),
            None => deal(count, try_task),
        }
    }
}
