//! Searches for single boxes that moved, 32 at a time, so that their cache misses overlap.
//!
//! This is the way for a leaf in which little moved, and for one with too much around it to list.

use core::ops::ControlFlow;

use crate::broad::finds::{Finds, Leaves, Twice};

use crate::broad::state::Proxies;
use crate::geometry::bounds::Bounds;
use crate::geometry::space::Space;
use crate::lanes::LANES;
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::pairs::packet::Seekers;
use crate::pairs::surroundings::NodeLanes;
use crate::storage::filter::Filter;
use crate::storage::link::{LEAF_CAPACITY, Link};
use crate::support::prefetch::{is_past_cache, prefetch};
use crate::support::work::Tally;

const PACKET: usize = LEAF_CAPACITY;

/// Boxes that wait to be searched for.
pub(super) struct Movers<'a, B: Space> {
    proxies: &'a Proxies<B>,
    tally: &'a Tally,
    /// The roots of the trees that they search.
    roots: LaneMask,
    slots: [u32; PACKET],
    len: usize,
}

impl<'a, B: Space> Movers<'a, B> {
    #[inline(always)]
    pub fn new(proxies: &'a Proxies<B>, tally: &'a Tally) -> Self {
        Self { proxies, tally, roots: LaneMask::NONE, slots: [0; PACKET], len: 0 }
    }

    /// Adds some lanes of a leaf, which are to search the trees below `roots`.
    #[inline]
    pub fn add(
        &mut self,
        roots: LaneMask,
        leaf: usize,
        lanes: LaneMask,
        finds: &mut Finds<'_, B>,
    ) -> ControlFlow<()> {
        if roots != self.roots || self.len + lanes.len() > PACKET {
            self.flush(finds)?;
            self.roots = roots;
        }

        for lane in lanes {
            self.slots[self.len] = (leaf * LEAF_CAPACITY + lane) as u32;
            self.len += 1;
        }
        ControlFlow::Continue(())
    }

    /// Where the search starts. If there is one tree to search, that is below the anchor, which spares a test a box.
    #[inline(always)]
    fn start(&self) -> NodeLanes {
        let (anchor, roots) = (&self.proxies.trees.arena.nodes[0], self.roots & self.proxies.trees.roots());
        match anchor.link(roots.lowest()) {
            root if roots.len() == 1 && !root.is_leaf() => {
                NodeLanes { node: root.index() as u32, lanes: LaneMask::below(LANES) }
            }
            _ => NodeLanes { node: 0, lanes: roots },
        }
    }

    #[inline(never)]
    pub fn flush(&mut self, finds: &mut Finds<'_, B>) -> ControlFlow<()> {
        let slots = &self.slots[..core::mem::take(&mut self.len)];
        if slots.is_empty() {
            return ControlFlow::Continue(());
        }
        let (leaves, view, tally) = (Leaves::of(self.proxies), self.proxies.trees.arena.borrow(), self.tally);
        let mut boxes = [Twice::<B>::default(); PACKET];
        let mut reaches = [B::default(); PACKET];
        for (at, slot) in slots.iter().map(|&slot| slot as usize).enumerate() {
            boxes[at] = Twice::in_lane(leaves.get(slot / LEAF_CAPACITY), slot);
            reaches[at] = boxes[at].now.union(&boxes[at].earlier);
        }
        let mut filters = None;
        if view.geometry.has_filters() {
            let filters = filters.insert([Filter::DEFAULT; PACKET]);
            filters
                .iter_mut()
                .zip(slots)
                .for_each(|(filter, &slot)| *filter = view.filter(view.ids[slot as usize]));
        }
        let seekers = Seekers {
            reaches: &reaches,
            lanes: LaneMask::below(slots.len()),
            starts: &[self.start()],
            filter: None,
            own_filters: filters.as_ref(),
        };
        seekers.find_leaves(&view.geometry, tally, &mut |links, seekers| dispatch!(simd => {
            if is_past_cache::<B>(view.ids.len()) {
                links.iter().for_each(|&link| prefetch(leaves.marks, Link(link).position()));
                links.iter().for_each(|&link| leaves.prefetch_copy(Link(link).position()));
            }
            for (link, seekers) in links.iter().zip(seekers).map(|(&link, &seekers)| (Link(link), LaneMask(seekers))) {
                let (leaf, moved) = (leaves.get(link.position()), leaves.marks[link.position()].moved);
                tally.add(1, link.len() * seekers.len());
                finds.add_each(seekers, #[inline(always)] |at| {
                    let slot = self.slots[at] as usize;
                    // Of two boxes that both moved, the one in the lower slot reports.
                    let up_to_own = (slot + 1).saturating_sub(link.position() * LEAF_CAPACITY).min(LEAF_CAPACITY);
                    let counted = LaneMask::below(link.len()) & !(moved & LaneMask::below(up_to_own));
                    (slot, link.position(), boxes[at].overlaps(simd, leaf), counted)
                })?;
            }
            ControlFlow::Continue(())
        }))
    }
}
