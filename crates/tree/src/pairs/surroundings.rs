//! Lists the leaves around those of one node, so that each of them can pick its neighbours with a few vector tests.

use fearless_simd::prelude::*;

use crate::geometry::space::Space;
use crate::lanes::LANES;
use crate::lanes::compress::compress_words;
use crate::lanes::mask::LaneMask;
use crate::lanes::queue::{Queue, QueueStorage};
use crate::pairs::shortlist::Shortlist;
use crate::storage::filter::{Filter, LaneFilters};
use crate::storage::view::Geometry;
use crate::support::work::Tally;

/// The room for the leaves in and around a node. If there are more, each of its leaves gets a list of its own. A
/// single leaf with more is far larger than its neighbours, and its boxes search the tree themselves.
pub(crate) const LISTED: usize = 128;

/// Some lanes of one node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NodeLanes {
    pub node: u32,
    pub lanes: LaneMask,
}

impl NodeLanes {
    /// The lane of the anchor that holds the root.
    pub const ROOT: Self = Self { node: 0, lanes: LaneMask(1) };
}

/// Links to some leaves, at the front of an array that can be read by whole vectors.
#[derive(Clone, Copy)]
pub(crate) struct Links<'a> {
    pub room: &'a [u32; LISTED],
    pub len: usize,
}

/// What one leaf, or several, look for.
pub(crate) struct Seeker<B> {
    pub reach: B,
    pub filter: Option<Filter>,
}

/// Some leaves of one node, and after them the leaves around those.
pub(crate) struct Surroundings<B: Space> {
    pub leaves: Shortlist<B, LISTED>,
    near: [u32; LISTED],
    /// Those of the leaves, if either tree has filters.
    filters: Option<[LaneFilters; LISTED / LANES]>,
}

impl<B: Space> Surroundings<B> {
    #[inline(always)]
    pub fn new(has_filters: bool) -> Self {
        let filters = if has_filters { Some([LaneFilters::DEFAULT; _]) } else { None };
        Self { leaves: Shortlist::new(), near: [0; LISTED], filters }
    }

    /// The filter of one of the leaves.
    #[inline(always)]
    pub fn filter(&self, at: usize) -> Option<Filter> {
        Some(self.filters.as_ref()?[at / LANES].get(at))
    }

    /// Adds some lanes of a node, which hold leaves.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn add<S: Simd>(&mut self, simd: S, tree: &Geometry<'_, B>, node: usize, lanes: LaneMask) {
        if let Some(filters) = &mut self.filters {
            for (lane, at) in lanes.zip(self.leaves.len..) {
                filters[at / LANES].set(at, tree.filters_of(node).get(lane));
            }
        }
        self.leaves.add(simd, &tree.nodes[node].block(), tree.nodes[node].words(), lanes);
    }

    /// Adds the leaves below `starts` that `seeker` looks for, and says whether they fit.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn list<S: Simd>(
        &mut self,
        simd: S,
        tree: &Geometry<'_, B>,
        starts: &[NodeLanes],
        seeker: &Seeker<B>,
        queue: &mut QueueStorage,
        tally: &Tally,
    ) -> bool {
        let mut starts = starts.iter().copied();
        let mut queue = Queue::new(queue);
        let all = LaneMask::below(LANES);
        while let Some(NodeLanes { node, lanes }) = starts.next().or_else(
            #[inline(always)]
            || queue.take().map(|node| NodeLanes { node, lanes: all }),
        ) {
            tally.add(1, 0);
            let index = node as usize;
            let node = &tree.nodes[index];
            let lanes = lanes & tree.lanes_allowing(simd, index, &seeker.filter);
            let hits = node.block().load(simd).overlapping(&seeker.reach) & lanes;
            let leaves = node.leaf_lanes(simd);
            queue.push(simd, node.words(), hits & !leaves);
            self.add(simd, tree, index, hits & leaves);
            if !self.leaves.has_room_for(LANES) {
                return false;
            }
        }
        self.leaves.seal();
        true
    }

    /// The listed leaves that `seeker` looks for, but for some of the first block.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn near<S: Simd>(&mut self, simd: S, mut skipped: LaneMask, seeker: &Seeker<B>) -> Links<'_> {
        let mut len = 0;
        for number in 0..self.leaves.blocks() {
            let (block, links) = self.leaves.block(number);
            let mut hits = block.load(simd).overlapping(&seeker.reach) & !skipped;
            if let (Some(filters), Some(filter)) = (&self.filters, &seeker.filter) {
                hits = hits & filters[number].allowing(simd, filter);
            }
            compress_words(simd, &mut self.near[len.min(LISTED - LANES)..], links, hits);
            len += hits.len();
            skipped = LaneMask::NONE;
        }
        Links { room: &self.near, len }
    }
}
