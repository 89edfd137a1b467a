//! The reusable list that pairs are collected in, by one task or many.

use alloc::vec::Vec;
use core::fmt;
use core::ops::{ControlFlow, Deref, DerefMut};

use crate::buffer::{first_parts, refill, reserved, resize_with_room, take_front};
use crate::lists::Budget;
use crate::workers::Workers;
use crate::{DEFAULT_LIMIT, Error};

/// A reusable list of overlapping pairs. It derefs to a slice.
///
/// Keep it between frames: once it has grown, filling it allocates nothing.
#[derive(Clone)]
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

    /// The bytes that it holds, working memory included.
    pub fn bytes(&self) -> usize {
        reserved(&self.found) + reserved(&self.parts) + self.parts.iter().map(reserved).sum::<usize>()
    }
}

impl<P: Copy + Send + Sync> Pairs<P> {
    /// Replaces the contents with what the tasks add, in task order. They charge it to the budget.
    pub(crate) fn gather<I: ExactSizeIterator<Item: Send> + Send>(
        &mut self,
        workers: Workers,
        mut tasks: I,
        find: impl Fn(I::Item, &Budget, &mut Vec<P>) -> ControlFlow<()> + Sync,
    ) -> Result<(), Error> {
        let Self { found, parts, limit } = self;
        let budget = Budget::new(*limit);
        if workers.is_serial() {
            let _ = refill(found, |found| tasks.try_for_each(|task| find(task, &budget, found)));
            return budget.check().inspect_err(|_| found.clear());
        }

        let parts = first_parts(parts, tasks.len());
        workers
            .run(tasks.zip(&mut *parts), |(task, part)| _ = refill(part, |part| find(task, &budget, part)));
        budget.check().inspect_err(|_| found.clear())?;
        match parts.iter().find_map(|part| part.first()) {
            Some(&filler) => resize_with_room(found, parts.iter().map(Vec::len).sum(), filler),
            None => found.clear(),
        }
        let (workers, mut rest) = (workers.for_boxes(found.len() / 4), &mut found[..]);
        workers.run(parts.iter().map(|part| (part, take_front(&mut rest, part.len()))), |(part, out)| {
            out.copy_from_slice(part);
        });
        Ok(())
    }

    pub(crate) fn retain(&mut self, keep: impl FnMut(&P) -> bool) {
        self.found.retain(keep);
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
