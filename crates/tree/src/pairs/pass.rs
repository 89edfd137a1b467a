//! One search for pairs, from its tasks to the caller's list or visitor.

use alloc::vec::Vec;
use core::ops::{ControlFlow, Range};

use crate::geometry::space::Space;
use crate::pairs::hits::Emit;
use crate::pairs::kernel;
use crate::pairs::list::Pairs;
use crate::pairs::sweep::{Sweep, check_margin};
use crate::storage::id::Id;
use crate::storage::view::View;
use crate::support::budget::Budget;
use crate::support::buffer::{first_parts, refill};
use crate::support::error::Error;
use crate::support::picks::{CHUNK, Picks};
use crate::support::visitor::until_break;
use crate::support::work::{Tally, Work};
use crate::support::workers::Workers;

/// How many tasks a parallel visit runs ahead of its visitor.
const TASKS_AHEAD: usize = 64;
/// How many pairs one of those tasks keeps. One that finds more is run again by the visitor's thread.
const PAIRS_AHEAD: usize = 1 << 17;

/// A search for pairs: a walk, how two slots become a pair, and whether their filters allow that.
pub(crate) struct Pass<'a, B: Space, F, G> {
    sweep: Sweep<'a, B>,
    pair: F,
    allows: G,
}

/// A function of the slots of a pair: that in the swept tree, and then the other.
pub(crate) trait OfSlots<R>: Fn(usize, usize) -> R + Copy + Sync {}
impl<R, F: Fn(usize, usize) -> R + Copy + Sync> OfSlots<R> for F {}

/// The pairs within one tree, lower id first.
pub(crate) fn within<B: Space, I: Id>(
    view: View<'_, B, I>,
) -> Pass<'_, B, impl OfSlots<[I; 2]>, impl OfSlots<bool>> {
    let ids = view.ids;
    let pair = move |a: usize, b: usize| [ids[a].min(ids[b]), ids[a].max(ids[b])];
    let allows = move |a: usize, b: usize| view.filter(ids[a]).allows(&view.filter(ids[b]));
    Pass { sweep: Sweep::within(view.geometry), pair, allows }
}

/// The pairs of an object of one tree and an object of another.
pub(crate) fn between<'a, B: Space, I: Id, J: Id>(
    a: View<'a, B, I>,
    b: View<'a, B, J>,
) -> Pass<'a, B, impl OfSlots<(I, J)>, impl OfSlots<bool>> {
    let (sweep, is_swapped) = Sweep::between(a.geometry, b.geometry);
    let pair = move |swept: usize, other: usize| {
        if is_swapped { (a.ids[other], b.ids[swept]) } else { (a.ids[swept], b.ids[other]) }
    };
    let allows = move |swept: usize, other: usize| {
        let (first, second) = pair(swept, other);
        a.filter(first).allows(&b.filter(second))
    };
    Pass { sweep, pair, allows }
}

impl<B: Space, F, G> Pass<'_, B, F, G> {
    /// The same search, for boxes that are at most this far apart.
    pub fn up_to(mut self, distance: B::Float) -> Result<Self, Error> {
        check_margin(distance)?;
        self.sweep.margin = distance;
        Ok(self)
    }
}

impl<B: Space, P: Copy + Send + Sync, F: Fn(usize, usize) -> P + Copy + Sync, G: OfSlots<bool>>
    Pass<'_, B, F, G>
{
    #[inline(always)]
    fn batch(&self, a: &[u32], b: &[u32]) -> impl Iterator<Item = P> {
        let pair = self.pair;
        a.iter().zip(b).map(move |(&a, &b)| pair(a as usize, b as usize))
    }

    /// Runs a task, and gives `emit` the slots of the pairs that the filters allow.
    fn find(&self, task: Range<usize>, emit: &mut Emit<'_>) -> ControlFlow<()> {
        if !self.sweep.has_filters() {
            return kernel::find(&self.sweep, task, &Tally::default(), emit);
        }
        let mut kept = [[0; CHUNK]; 2];
        kernel::find(&self.sweep, task, &Tally::default(), &mut |a, b| {
            a.chunks(CHUNK).zip(b.chunks(CHUNK)).try_for_each(|(a, b)| {
                let allowed = Picks::of(a.len(), |at| (self.allows)(a[at] as usize, b[at] as usize));
                for (to, from) in allowed.iter().enumerate() {
                    (kept[0][to], kept[1][to]) = (a[from], b[from]);
                }
                emit(&kept[0][..allowed.len], &kept[1][..allowed.len])
            })
        })
    }

    /// Adds a task's pairs to `out`, unless they are more than is left of the budget.
    fn keep(&self, task: Range<usize>, budget: &Budget, out: &mut Vec<P>) -> ControlFlow<()> {
        let mut account = budget.account();
        account.spend(0)?;
        self.find(task, &mut |a, b| {
            account.spend(a.len())?;
            out.extend(self.batch(a, b));
            ControlFlow::Continue(())
        })
    }

    /// Searches, and gives only what that cost.
    pub fn work(&self) -> Work {
        let tally = Tally::default();
        for task in self.sweep.tasks() {
            let _ = kernel::find(&self.sweep, task, &tally, &mut |_, _| ControlFlow::Continue(()));
        }
        tally.total()
    }

    /// Replaces the contents of `pairs`.
    pub fn collect(&self, workers: Workers, pairs: &mut Pairs<P>) -> Result<(), Error> {
        let workers = workers.for_boxes(self.sweep.tree.len());
        pairs.gather(workers, self.sweep.tasks(), |task, budget, out| self.keep(task, budget, out))
    }

    /// Calls `visit` on this thread, in the order of [`Self::collect`].
    pub fn visit<R>(
        &self,
        workers: Workers,
        scratch: &mut Pairs<P>,
        mut visit: impl FnMut(P) -> ControlFlow<R>,
    ) -> ControlFlow<R> {
        scratch.found.clear();
        let workers = workers.for_boxes(self.sweep.tree.len());
        let mut tasks = self.sweep.tasks();
        let mut ahead = self.sweep.tasks();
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
                        self.find(task, &mut |a, b| self.batch(a, b).try_for_each(|pair| visit.call(pair)))
                    })?;
                }
            }
        }
        ControlFlow::Continue(())
    }
}
