//! Searches for the leaves of one node in which several boxes moved, as the collision pass does.
//!
//! One search lists the leaves around them all, and each busy leaf picks its neighbours from that list. Each moved box
//! that reaches a neighbour is then tested against all its lanes at once.

use core::ops::ControlFlow;

use fearless_simd::{prelude::*, u32x16};

use crate::broad::finds::{Finds, Leaves, Twice};
use crate::broad::layers::partners;
use crate::broad::state::Proxies;
use crate::edit::editor::LeafInfo;
use crate::geometry::block::{Block, OwnedBlock};

use crate::geometry::space::Space;
use crate::lanes::LANES;
use crate::lanes::compress::list_lanes;
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::lanes::queue::QueueStorage;
use crate::pairs::overlap::{Overlap, PairTest};
use crate::pairs::signs;
use crate::pairs::surroundings::{LISTED, NodeLanes, Seeker, Surroundings};
use crate::storage::filter::Filter;
use crate::storage::leaf::Leaf;
use crate::storage::link::{LEAF_CAPACITY, Link};
use crate::storage::view::Geometry;
use crate::support::prefetch::is_past_cache;
use crate::support::work::Tally;

/// The room for the tests of one busy leaf. If there are more, they are made in several rounds.
const TESTS: usize = 256;

/// From this many moved boxes on, it is quicker to test all the boxes of a leaf against each other than those alone.
const MOVED_FOR_ALL_PAIRS: usize = 11;

/// A leaf near a busy one, and those of its lanes whose events the busy one reports.
#[derive(Clone, Copy)]
struct Neighbor {
    leaf: u32,
    lanes: LaneMask,
}

/// One task's working memory.
pub(super) struct BusySearch<'a, B: Space> {
    tree: Geometry<'a, B>,
    leaves: Leaves<'a, B>,
    infos: &'a [LeafInfo<B>],
    tally: &'a Tally,
    around: Surroundings<B>,
    queue: QueueStorage,
    neighbors: [Neighbor; LISTED],
    /// Each is the number of a neighbour, times the lanes of a leaf, plus a lane of the busy leaf.
    tests: [u16; TESTS],
}

impl<'a, B: Space> BusySearch<'a, B> {
    #[inline(always)]
    pub fn new(proxies: &'a Proxies<B>, tally: &'a Tally) -> Self {
        let tree = proxies.trees.geometry();
        Self {
            tree,
            leaves: Leaves::of(proxies),
            infos: &proxies.trees.leaves,
            tally,
            around: Surroundings::new(tree.has_filters()),
            queue: QueueStorage::new(),
            neighbors: [Neighbor { leaf: 0, lanes: LaneMask::NONE }; LISTED],
            tests: [0; TESTS],
        }
    }

    /// Finds the events of some leaves of a node that hangs below `root`. It gives those with too much around them.
    #[inline(never)]
    pub fn search(
        &mut self,
        root: usize,
        node: usize,
        lanes: LaneMask,
        finds: &mut Finds<'_, B>,
    ) -> ControlFlow<(), LaneMask> {
        let pairs_with_itself = !(partners(root) & LaneMask::only(root)).is_empty();
        let mut crowded = LaneMask::NONE;
        // They are taken together or, if too much lies around them all, one at a time.
        let (mut rest, mut group) = (lanes, lanes);
        dispatch!(simd => {
 while !rest.is_empty() {
            if self.list_around(simd, partners(root), node, group) {
                for lane in group {
                    let link = self.tree.nodes[node].link(lane);
                    let filter = self.tree.filters_of(node).get(lane);
                    if pairs_with_itself && filter.allows(&filter) {
                        self.test_within(simd, link, finds)?;
                    }
                    let filter = if self.tree.has_filters() { Some(filter) } else { None };
                    self.test_neighbors(simd, link, filter, finds)?;
                }
                rest = rest & !group;
            } else if group.len() == 1 {
                (crowded, rest) = (crowded | group, rest & !group);
            }
            group = LaneMask::only(rest.lowest());
        }
        ControlFlow::Continue(crowded) })
    }

    /// Lists the leaves below `roots` that are around some busy ones, and says whether they fit.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn list_around<S: Simd>(&mut self, simd: S, roots: LaneMask, node: usize, group: LaneMask) -> bool {
        let reach = self.tree.nodes[node].block().load(simd).around(group);
        let filter =
            if self.tree.has_filters() { Some(self.tree.filters_of(node).union(group)) } else { None };
        let (starts, seeker) = ([NodeLanes { node: 0, lanes: roots }], Seeker { reach, filter });
        self.around.leaves.len = 0;
        let fits = self.around.list(simd, &self.tree, &starts, &seeker, &mut self.queue, self.tally);
        if fits && is_past_cache::<B>(self.tree.rough_len() / 4) {
            for &link in &self.around.leaves.tags[..self.around.leaves.len] {
                self.leaves.prefetch(Link(link).position());
            }
        }
        fits
    }

    /// Tests the moved boxes of a busy leaf against its other boxes.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn test_within<S: Simd>(&self, simd: S, link: Link, finds: &mut Finds<'_, B>) -> ControlFlow<()> {
        let (leaf, boxes, moved) =
            (link.position(), self.leaves.get(link.position()), self.leaves.moved(link));
        if moved.len() < MOVED_FOR_ALL_PAIRS {
            self.tally.add(1, link.len() * moved.len());
            return finds.add_each(
                moved,
                #[inline(always)]
                |lane| {
                    let counted = LaneMask::below(link.len()) & !(moved & LaneMask::below(lane + 1));
                    (
                        leaf * LEAF_CAPACITY + lane,
                        leaf,
                        Twice::<B>::in_lane(boxes, lane).overlaps(simd, boxes),
                        counted,
                    )
                },
            );
        }
        self.tally.add(1, link.len() * (link.len() - 1) / 2);
        let mut overlaps = [[[0; LANES]; 2]; 2];
        for (rows, overlaps) in [boxes.now, boxes.earlier].into_iter().zip(&mut overlaps) {
            let leaf = Leaf { block: Block::of(rows), first: 0, len: link.len() };
            let [low, high] = PairTest::<B>::within(&Overlap, simd, &leaf, &leaf.block.load(simd));
            *overlaps = [low.to_array(), high.to_array()];
        }
        let mut changed = LaneMask::NONE;
        for half in 0..2 {
            let [now, earlier] = [&overlaps[0][half], &overlaps[1][half]];
            let differ = u32x16::load_array_ref(simd, now).simd_ne(u32x16::load_array_ref(simd, earlier));
            changed.0 |= LaneMask::of(differ).0 << (half * LANES);
        }
        let [now, earlier]: &[[u32; LEAF_CAPACITY]; 2] = bytemuck::cast_ref(&overlaps);
        finds.add_each(
            changed,
            #[inline(always)]
            |lane| {
                let overlaps = Twice { now: LaneMask(now[lane]), earlier: LaneMask(earlier[lane]) };
                (leaf * LEAF_CAPACITY + lane, leaf, overlaps, !LaneMask::NONE)
            },
        )
    }

    /// Tests the moved boxes of a busy leaf against the listed leaves that they reach.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn test_neighbors<S: Simd>(
        &mut self,
        simd: S,
        own: Link,
        filter: Option<Filter>,
        finds: &mut Finds<'_, B>,
    ) -> ControlFlow<()> {
        let Self { leaves, infos, around, neighbors, tests, .. } = self;
        let (leaves, infos) = (*leaves, *infos);
        let (boxes, moved) = (leaves.get(own.position()), leaves.moved(own));
        let swept =
            OwnedBlock::<B, LEAF_CAPACITY>::swept(simd, &Block::of(boxes.now), &Block::of(boxes.earlier));
        let swept = swept.block().load(simd);
        let reach = if moved.len() == own.len() { infos[own.position()].bounds } else { swept.around(moved) };

        let near = around.near(simd, LaneMask::NONE, &Seeker { reach, filter });
        let mut count = 0;
        for link in near.room[..near.len].iter().map(|&link| Link(link)) {
            // Of two boxes that both moved, the one in the lower slot reports.
            let left_out = (leaves.marks[link.position()].moved.0 * u32::from(link.0 < own.0))
                | (u32::MAX * u32::from(link == own));
            let lanes = LaneMask::below(link.len()) & !LaneMask(left_out);
            neighbors[count % LISTED] = Neighbor { leaf: link.position() as u32, lanes };
            count += usize::from(!lanes.is_empty());
        }

        let mut next = 0;
        while next < count {
            let mut len = 0;
            while next < count
                && let Some(room) = tests[len..].first_chunk_mut()
            {
                let bounds = &infos[neighbors[next % LISTED].leaf as usize].bounds;
                let reaching = signs::overlapping(simd, &swept, bounds) & moved;
                list_lanes(simd, room, (next * LEAF_CAPACITY) as u16, reaching);
                (len, next) = (len + reaching.len(), next + 1);
            }
            self.tally.add(count, len * own.len());
            finds.add_each(
                tests[..len].iter(),
                #[inline(always)]
                |&test| {
                    let (neighbor, lane) = (
                        neighbors[usize::from(test) / LEAF_CAPACITY % LISTED],
                        usize::from(test) % LEAF_CAPACITY,
                    );
                    let overlaps =
                        Twice::<B>::in_lane(boxes, lane).overlaps(simd, leaves.get(neighbor.leaf as usize));
                    (own.position() * LEAF_CAPACITY + lane, neighbor.leaf as usize, overlaps, neighbor.lanes)
                },
            )?;
        }
        ControlFlow::Continue(())
    }
}
