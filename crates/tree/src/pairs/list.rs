//! The reusable list that pairs are collected in, by one task or many.

use alloc::vec::Vec;
use core::fmt;
use core::ops::{ControlFlow, Deref, DerefMut};

use crate::support::budget::Budget;
use crate::support::buffer::{first_parts, refill, reserved, reserved_in_all, resize_with_room, take_front};
use crate::support::error::Error;
use crate::support::limits::DEFAULT_LIMIT;
use crate::support::workers::Workers;

/// A reusable list of overlapping pairs. It derefs to a slice.
///
/// Keep it between frames: once it has grown, filling it allocates nothing.
pub struct Pairs<P = [u32; 2]> {
    pub(super) found: Vec<P>,
    /// What each parallel task found.
    pub(super) parts: Vec<Vec<P>>,
    limit: usize,
}

impl<P> Pairs<P> {
    /// An empty list that takes up to [`DEFAULT_LIMIT`] pairs.
    pub const fn new() -> Self {
        Self::with_limit(DEFAULT_LIMIT)
    }

    /// An empty list that takes up to `limit` pairs. A search that finds more stops early with an error.
    pub const fn with_limit(limit: usize) -> Self {
        Self { found: Vec::new(), parts: Vec::new(), limit }
    }

    /// Changes the limit.
    pub fn set_limit(&mut self, limit: usize) {
        self.limit = limit;
    }

    /// Empties it, and keeps the memory.
    pub fn clear(&mut self) {
        self.found.clear();
    }

    /// Gives back spare capacity and working memory.
    pub fn shrink_to_fit(&mut self) {
        self.found.shrink_to_fit();
        self.parts = Vec::new();
    }

    /// The bytes that it holds, working memory included.
    pub fn bytes(&self) -> usize {
        reserved(&self.found) + reserved_in_all(&self.parts)
    }
}

impl<P: Copy + Send + Sync> Pairs<P> {
    /// Replaces the contents with what the tasks add, in task order. They charge it to the budget.
    ///
    /// Past the limit it is left empty, and gives back what it grew to on the way there.
    pub(crate) fn gather<I: ExactSizeIterator<Item: Send> + Send>(
        &mut self,
        workers: Workers,
        tasks: I,
        find: impl Fn(I::Item, &Budget, &mut Vec<P>) -> ControlFlow<()> + Sync,
    ) -> Result<(), Error> {
        self.try_gather(workers, tasks, find).inspect_err(|_| *self = Self::with_limit(self.limit))
    }

    fn try_gather<I: ExactSizeIterator<Item: Send> + Send>(
        &mut self,
        workers: Workers,
        mut tasks: I,
        find: impl Fn(I::Item, &Budget, &mut Vec<P>) -> ControlFlow<()> + Sync,
    ) -> Result<(), Error> {
        let Self { found, parts, limit } = self;
        let budget = Budget::new(*limit);
        if workers.is_serial() {
            let _ = refill(found, |found| tasks.try_for_each(|task| find(task, &budget, found)));
            return budget.check();
        }

        let parts = first_parts(parts, tasks.len());
        workers
            .run(tasks.zip(&mut *parts), |(task, part)| _ = refill(part, |part| find(task, &budget, part)));
        budget.check()?;
        match parts.iter().find_map(|part| part.first()) {
            Some(&filler) => resize_with_room(found, parts.iter().map(Vec::len).sum(), filler),
            None => found.clear(),
        }
        let workers = workers.for_streams(found.len());
        let mut rest = &mut found[..];
        workers.run(parts.iter().map(|part| (part, take_front(&mut rest, part.len()))), |(part, out)| {
            out.copy_from_slice(part);
        });
        Ok(())
    }
}

/// Working memory is not copied.
impl<P: Clone> Clone for Pairs<P> {
    fn clone(&self) -> Self {
        Self { found: self.found.clone(), ..Self::with_limit(self.limit) }
    }

    fn clone_from(&mut self, source: &Self) {
        self.found.clone_from(&source.found);
        self.limit = source.limit;
    }
}

impl<P> Default for Pairs<P> {
    fn default() -> Self {
        Self::new()
    }
}

impl<P> Deref for Pairs<P> {
    type Target = [P];

    fn deref(&self) -> &[P] {
        &self.found
    }
}

impl<P> DerefMut for Pairs<P> {
    fn deref_mut(&mut self) -> &mut [P] {
        &mut self.found
    }
}

impl<'a, P> IntoIterator for &'a Pairs<P> {
    type Item = &'a P;
    type IntoIter = core::slice::Iter<'a, P>;

    fn into_iter(self) -> Self::IntoIter {
        self.found.iter()
    }
}

impl<P: fmt::Debug> fmt::Debug for Pairs<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.found.fmt(f)
    }
}
