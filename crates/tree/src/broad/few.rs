//! Finds the new overlaps of a few changed proxies, with a window search for each.
//!
//! For so few, that costs less than setting up a search of one tree against another.

use alloc::vec::Vec;
use core::ops::{ControlFlow, Range};

use fearless_simd::prelude::*;

use crate::broad::live::PairKey;
use crate::broad::proxy::PARTNERS;
use crate::broad::state::Proxies;
use crate::geometry::space::Space;
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::query::window::{Sink, search};
use crate::storage::leaf::Leaf;
use crate::storage::link::Link;
use crate::storage::node::Node;
use crate::support::budget::Budget;
use crate::support::work::Tally;

const MOST_CHANGES: usize = 32;
/// A window meets the overlaps that filters turn down, too. Among this many proxies they cannot be many.
const MOST_FILTERED: usize = 1000;

pub(super) fn suits<B: Space>(proxies: &Proxies<B>) -> bool {
    proxies.changed.len() <= MOST_CHANGES
        && proxies.trees.iter().all(|tree| !tree.has_filters() || tree.geometry().len() <= MOST_FILTERED)
}

/// Adds the arrivals to `out`.
pub(super) fn find<B: Space>(
    proxies: &Proxies<B>,
    tally: &Tally,
    budget: &Budget,
    out: &mut Vec<PairKey>,
) -> ControlFlow<()> {
    let Proxies { changed, motions, records, trees, .. } = proxies;
    let mut account = budget.account();
    dispatch!(simd => {
        for &a in changed.iter().filter(|&&a| !records[a as usize].is_removed()) {
            let (record, motion) = (&records[a as usize], &motions[a as usize]);
            let partners = PARTNERS.iter().filter(|both| both.contains(&record.tree()));
            for view in partners.map(|both| trees[both[0] + both[1] - record.tree()].arena.borrow()) {
                let meet = |slot: usize| {
                    let b = view.ids[slot].index();
                    let other = &records[b as usize];
                    if motion.has_met(&motions[b as usize]) || !record.claims(other, true) {
                        return ControlFlow::Continue(());
                    }
                    out.push(PairKey::new([a, b]));
                    account.spend(1)
                };
                if view.geometry.len() > 0 {
                    search(simd, view.geometry, motion.now, &mut Slots { tally, meet })?;
                }
            }
        }
        ControlFlow::Continue(())
    })
}

/// Hands over each slot that a search finds, and counts the work.
struct Slots<'a, F> {
    tally: &'a Tally,
    meet: F,
}

impl<B: Space, F: FnMut(usize) -> ControlFlow<()>> Sink<B> for Slots<'_, F> {
    #[inline(always)]
    fn enter<S: Simd>(&mut self, _: S, _: Link, _: &Node<B>, overlapping: LaneMask) -> LaneMask {
        self.tally.add(1, 0);
        overlapping
    }

    #[inline(always)]
    fn leaf<S: Simd>(&mut self, _: S, _: Link, leaf: &Leaf<'_, B>, mut hits: LaneMask) -> ControlFlow<()> {
        self.tally.add(1, leaf.len);
        hits.try_for_each(|lane| (self.meet)(leaf.first + lane))
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, _: S, mut slots: Range<usize>) -> ControlFlow<()> {
        self.tally.add(1, slots.len());
        slots.try_for_each(&mut self.meet)
    }
}
