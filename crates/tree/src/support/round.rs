//! A round of tasks that threads take by number, each once.

use std::sync::Mutex;

/// The most tasks in a round.
pub(crate) const ROUND: usize = 128;

/// Each task has a lock to itself, which only hands it over and is never waited for.
pub(crate) struct Round<T>([Mutex<Option<T>>; ROUND]);

impl<T> Round<T> {
    pub const fn new() -> Self {
        Self([const { Mutex::new(None) }; ROUND])
    }

    /// Puts in the next tasks, as many as fit, and counts them.
    pub fn fill(&mut self, tasks: &mut impl Iterator<Item = T>) -> usize {
        self.0.iter_mut().zip(tasks).map(|(cell, task)| *cell = Mutex::new(Some(task))).count()
    }

    /// The task with a number, unless it has been taken or another thread is taking it.
    pub fn take(&self, number: usize) -> Option<T> {
        self.0.get(number)?.try_lock().ok()?.take()
    }
}
