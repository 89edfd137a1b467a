//! One of a step's searches: a group of proxies against another, with the overlaps sifted down to the new ones.

use alloc::vec::Vec;
use core::ops::{ControlFlow, Range};

use quadrille_pool::Handle;

use crate::broad::live::PairKey;
use crate::broad::proxy::Record;
use crate::broad::state::Proxies;
use crate::geometry::space::Space;
use crate::pairs::kernel;
use crate::pairs::sweep::Sweep;
use crate::storage::view::{Geometry, View};
use crate::support::budget::Budget;
use crate::support::picks::{CHUNK, Picks};
use crate::support::work::{Tally, Work};

/// A part of one of a step's searches.
#[derive(Debug)]
pub(super) struct Task {
    pub search: usize,
    pub boxes: Range<usize>,
    pub work: Work,
}

/// The proxies on one side of a search.
#[derive(Clone, Copy)]
pub(super) enum Group<'a, B: Space> {
    Tree(View<'a, B, Handle>),
    /// A copy of some or all of a tree, with the proxy of each id.
    Copy(View<'a, B, u32>, &'a [u32]),
}

/// A search of one group against another or, without a second, against itself.
#[derive(Clone, Copy)]
pub(super) struct GroupSearch<'a, B: Space> {
    pub first: &'a Group<'a, B>,
    pub second: Option<&'a Group<'a, B>>,
    /// Whether the first is just the changed proxies of its tree.
    pub finds_twice: bool,
}

/// What the tasks of a step share.
pub(super) struct Context<'a, B: Space> {
    pub proxies: &'a Proxies<B>,
    /// How many overlaps may be met in vain before the search is given up, unless it is the last to be tried.
    pub waste: Option<&'a Budget>,
}

impl<'a, B: Space> Group<'a, B> {
    fn geometry(&self) -> Geometry<'a, B> {
        match self {
            Self::Tree(view) => view.geometry,
            Self::Copy(view, _) => view.geometry,
        }
    }

    /// Writes the index of the proxy in each slot.
    #[inline]
    fn indices(&self, slots: &[u32], out: &mut [u32]) {
        let slots = out.iter_mut().zip(slots);
        match self {
            Self::Tree(view) => slots.for_each(|(index, &slot)| *index = view.ids[slot as usize].index()),
            Self::Copy(view, members) => {
                slots.for_each(|(index, &slot)| *index = members[view.ids[slot as usize] as usize])
            }
        }
    }
}

impl<'a, B: Space> GroupSearch<'a, B> {
    /// The walk, and whether it goes over the second group.
    pub fn sweep(&self) -> (Sweep<'a, B>, bool) {
        match &self.second {
            None => (Sweep::within(self.first.geometry()), false),
            Some(second) => Sweep::between(self.first.geometry(), second.geometry()),
        }
    }

    /// Adds the arrivals of one task to `out`.
    pub fn run(
        &self,
        context: &Context<'_, B>,
        task: &mut Task,
        budget: &Budget,
        out: &mut Vec<PairKey>,
    ) -> ControlFlow<()> {
        let Proxies { motions, records, .. } = context.proxies;
        let mut account = budget.account();
        account.spend(0)?;
        context.waste.map_or(ControlFlow::Continue(()), |waste| waste.spend(0))?;

        let finds_twice = self.finds_twice;
        let mut firsts = [0; CHUNK];
        let mut seconds = [0; CHUNK];
        let mut sift = |first_slots: &[u32], second_slots: &[u32]| {
            self.first.indices(first_slots, &mut firsts);
            self.second.unwrap_or(self.first).indices(second_slots, &mut seconds);
            if let Some(waste) = context.waste {
                waste.spend(wasted(records, &firsts[..first_slots.len()], &seconds))?;
            }
            let new = Picks::of(first_slots.len(), |at| {
                !motions[firsts[at] as usize].has_met(&motions[seconds[at] as usize])
            });
            let members = |at: usize| [firsts[new.get(at)], seconds[new.get(at)]];
            let allowed = Picks::of(new.len, |at| {
                let [a, b] = members(at);
                records[a as usize].claims(&records[b as usize], finds_twice)
            });
            account.spend(allowed.len)?;
            out.extend(allowed.iter().map(|at| PairKey::new(members(at))));
            ControlFlow::Continue(())
        };

        let (sweep, is_swapped) = self.sweep();
        let tally = Tally::default();
        let outcome = kernel::find(&sweep, task.boxes.clone(), &tally, &mut |swept, others| {
            let (firsts, seconds) = if is_swapped { (others, swept) } else { (swept, others) };
            firsts
                .chunks(CHUNK)
                .zip(seconds.chunks(CHUNK))
                .try_for_each(|(firsts, seconds)| sift(firsts, seconds))
        });
        task.work = tally.total();
        outcome
    }
}

/// About how many of these overlaps another search would be spared: those that the filters turn down, and those
/// between two proxies that rest. Against that, a search of the changed proxies finds their own overlaps twice.
fn wasted(records: &[Record], firsts: &[u32], seconds: &[u32]) -> usize {
    const STRIDE: usize = 16;
    let mut by_changes = [0usize; 3];
    let mut turned_down = 0;
    for (&a, &b) in firsts.iter().zip(seconds).step_by(STRIDE) {
        let (first, second) = (&records[a as usize], &records[b as usize]);
        let is_allowed = usize::from(first.filter().allows(&second.filter()));
        by_changes[usize::from(first.changed) + usize::from(second.changed)] += STRIDE * is_allowed;
        turned_down += STRIDE * (1 - is_allowed);
    }
    turned_down + by_changes[0].saturating_sub(by_changes[2])
}
