//! The collision pass: all overlapping pairs, collected or visited, and the neighbours of each entity.

mod kernel;
mod neighbors;
mod rows;
mod shortlist;
mod sweep;

use alloc::vec::Vec;
use core::fmt;
use core::ops::{ControlFlow, Deref, DerefMut, Range};

pub use self::neighbors::Neighbors;
pub(crate) use self::sweep::Sweep;
use crate::buffer::{first_parts, refill, reserved, resize_with_room, take_front};
use crate::lists::Budget;
use crate::query::until_break;
use crate::view::View;
use crate::workers::Workers;
use crate::{DEFAULT_LIMIT, Error};

/// How many entities of the per-entity pass one task calls back for.
#[cfg(feature = "parallel")]
pub(crate) const ENTITIES_A_TASK: usize = 1024;
/// How many of their lists are fetched at once.
pub(crate) const ENTITIES_A_FETCH: usize = 32;

/// How many tasks a parallel visit runs ahead of its visitor.
const TASKS_AHEAD: usize = 64;
/// How many pairs one of those tasks keeps. One that finds more is run again by the visitor's thread.
const PAIRS_AHEAD: usize = 1 << 17;

/// A reusable list of overlapping pairs. It derefs to a slice.
///
/// Keep it between frames: once it has grown, filling it allocates nothing.
#[derive(Clone)]
pub struct Pairs<P = [u32; 2]> {
    found: Vec<P>,
    /// What each parallel task found.
    parts: Vec<Vec<P>>,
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

/// A search for pairs: a walk, and how two slots become a pair.
pub(crate) struct Pass<'a, F> {
    sweep: Sweep<'a>,
    pair: F,
}

/// The pairs within one tree, lower id first.
pub(crate) fn within<Id: Copy + Ord + Sync>(
    view: View<'_, Id>,
) -> Pass<'_, impl Fn(usize, usize) -> [Id; 2] + Copy + Sync> {
    let pair = move |a: usize, b: usize| {
        let (a, b) = (view.ids[a], view.ids[b]);
        [a.min(b), a.max(b)]
    };
    Pass { sweep: Sweep { tree: view.geometry, others: None, margin: 0.0 }, pair }
}

/// The pairs of an object of one tree and an object of another.
pub(crate) fn between<'a, A: Copy + Sync, B: Copy + Sync>(
    a: View<'a, A>,
    b: View<'a, B>,
) -> Pass<'a, impl Fn(usize, usize) -> (A, B) + Copy + Sync> {
    // The cost follows the tree that is swept, so that is the smaller.
    let sweeps_a = a.geometry.len() <= b.geometry.len();
    let pair = move |swept: usize, other: usize| {
        if sweeps_a { (a.ids[swept], b.ids[other]) } else { (a.ids[other], b.ids[swept]) }
    };
    let (tree, others) = if sweeps_a { (a.geometry, b.geometry) } else { (b.geometry, a.geometry) };
    Pass { sweep: Sweep { tree, others: Some(others), margin: 0.0 }, pair }
}

impl<P: Copy + Send + Sync, F: Fn(usize, usize) -> P + Copy + Sync> Pass<'_, F> {
    #[inline(always)]
    fn batch(&self, a: &[u32], b: &[u32]) -> impl Iterator<Item = P> {
        let pair = self.pair;
        a.iter().zip(b).map(move |(&a, &b)| pair(a as usize, b as usize))
    }

    /// Adds a task's pairs to `out`, unless they are more than is left of the budget.
    fn keep(&self, task: Range<usize>, budget: &Budget, out: &mut Vec<P>) -> ControlFlow<()> {
        let mut account = budget.account();
        account.spend(0)?;
        kernel::find(&self.sweep, task, &mut |a, b| {
            account.spend(a.len())?;
            out.extend(self.batch(a, b));
            ControlFlow::Continue(())
        })
    }

    /// Replaces the contents of `pairs`.
    pub fn collect(&self, workers: Workers, pairs: &mut Pairs<P>) -> Result<(), Error> {
        let Pairs { found, parts, limit } = pairs;
        let (workers, budget) = (workers.for_boxes(self.sweep.tree.len()), Budget::new(*limit));
        let mut tasks = self.sweep.tasks();
        if workers.is_serial() {
            let _ = refill(found, |found| tasks.try_for_each(|task| self.keep(task, &budget, found)));
            return budget.check().inspect_err(|_| found.clear());
        }

        let parts = first_parts(parts, tasks.len());
        workers.run(tasks.zip(&mut *parts), |(task, part)| {
            _ = refill(part, |part| self.keep(task, &budget, part))
        });
        budget.check().inspect_err(|_| found.clear())?;
        match parts.iter().find_map(|part| part.first()) {
            Some(&filler) => resize_with_room(found, parts.iter().map(Vec::len).sum(), filler),
            None => found.clear(),
        }
        let mut rest = &mut found[..];
        workers.run(parts.iter().map(|part| (part, take_front(&mut rest, part.len()))), |(part, out)| {
            out.copy_from_slice(part);
        });
        Ok(())
    }

    /// Calls `visit` on this thread, in the order of [`Self::collect`].
    pub fn visit<B>(
        &self,
        workers: Workers,
        scratch: &mut Pairs<P>,
        mut visit: impl FnMut(P) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        scratch.found.clear();
        let workers = workers.for_boxes(self.sweep.tree.len());
        let (mut tasks, mut ahead) = (self.sweep.tasks(), self.sweep.tasks());
        while tasks.len() > 0 {
            let round = tasks.len().min(TASKS_AHEAD);
            let parts = first_parts(&mut scratch.parts, if workers.is_serial() { 0 } else { round });
            let mut finished = [false; TASKS_AHEAD];
            workers.run(parts.iter_mut().zip(&mut finished).zip(&mut ahead), |((part, finished), task)| {
                *finished =
                    refill(part, |part| self.keep(task, &Budget::new(PAIRS_AHEAD), part)).is_continue();
            });
            for (at, task) in tasks.by_ref().take(round).enumerate() {
                if finished[at] {
                    parts[at].iter().copied().try_for_each(&mut visit)?;
                } else {
                    until_break(&mut visit, |mut visit| {
                        kernel::find(&self.sweep, task, &mut |a, b| {
                            self.batch(a, b).try_for_each(|pair| visit.call(pair))
                        })
                    })?;
                }
            }
        }
        ControlFlow::Continue(())
    }
}
