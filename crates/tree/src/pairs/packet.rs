//! The traversal for a leaf whose boxes lie far apart, or are far larger than their neighbours.
//!
//! They search the tree together: each node is tested against those of them that reached it. Their ways down
//! part early, so their cache misses overlap.

use core::ops::ControlFlow;

use fearless_simd::{mask32x16, prelude::*, u32x16};

use crate::geometry::space::Space;
use crate::lanes::LANES;
use crate::lanes::compress::compress_words;
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::lanes::queue::{Queue, QueueStorage};
use crate::pairs::surroundings::NodeLanes;
use crate::pairs::sweep::{Near, Sweep};
use crate::storage::filter::Filter;
use crate::storage::leaf::Leaf;
use crate::storage::link::Link;
use crate::storage::view::Geometry;
use crate::support::prefetch::{is_past_cache, prefetch_bytes};
use crate::support::work::Tally;

/// How many leaves are gathered before they are opened.
const BATCH: usize = 48;

/// Takes links to some leaves, and for each the lanes of the boxes that reach it.
pub(crate) type Open<'a> = dyn FnMut(&[u32], &[u32]) -> ControlFlow<()> + 'a;

/// Some boxes of one leaf, and where they start to search.
pub(super) struct Packet<'a, B: Space> {
    pub leaf: &'a Leaf<'a, B>,
    pub lanes: LaneMask,
    pub near: &'a Near<'a>,
}

impl<B: Space> Packet<'_, B> {
    /// Reports what each box reaches, as its lane, a leaf, and lanes of that leaf.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn search<S: Simd>(
        &self,
        simd: S,
        sweep: &Sweep<'_, B>,
        tally: &Tally,
        mut report: impl FnMut(usize, &Leaf<'_, B>, LaneMask) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let tree = sweep.searched();

        let mut reaches = [B::default(); 2 * LANES];
        for lane in self.lanes {
            reaches[lane] = sweep.reach(self.leaf.get(lane));
        }
        let open = &mut |leaves: &[u32], seekers: &[u32]| {
            simd.vectorize(
                #[inline(always)]
                || {
                    for (&link, &seekers) in leaves.iter().zip(seekers) {
                        let leaf = tree.leaf(Link(link));
                        tally.add(1, leaf.len * LaneMask(seekers).len());
                        for lane in LaneMask(seekers) {
                            report(lane, &leaf, leaf.overlapping(simd, &reaches[lane]))?;
                        }
                    }
                    ControlFlow::Continue(())
                },
            )
        };
        let Near { starts, filter, .. } = *self.near;
        Seekers { reaches: &reaches, lanes: self.lanes, starts, filter, own_filters: None }
            .find_leaves(&tree, tally, open)
    }
}

/// Up to 32 boxes that search a tree together.
pub(crate) struct Seekers<'a, B> {
    pub reaches: &'a [B; 2 * LANES],
    /// Which of those take part.
    pub lanes: LaneMask,
    pub starts: &'a [NodeLanes],
    /// The union of their filters, or else the filter of each, if the search is to heed any.
    pub filter: Option<Filter>,
    pub own_filters: Option<&'a [Filter; 2 * LANES]>,
}

impl<B: Space> Seekers<'_, B> {
    /// Gives `open` the leaves that the boxes reach, in batches. Each comes with the lanes of those boxes.
    ///
    /// It is out of line so that it is compiled once, whatever is done with the leaves.
    #[inline(never)]
    pub fn find_leaves(&self, tree: &Geometry<'_, B>, tally: &Tally, open: &mut Open<'_>) -> ControlFlow<()> {
        dispatch!(simd => self.descend(simd, *tree, tally, open))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn descend<S: Simd>(
        &self,
        simd: S,
        tree: Geometry<'_, B>,
        tally: &Tally,
        open: &mut Open<'_>,
    ) -> ControlFlow<()> {
        let is_cold = is_past_cache::<B>(tree.rough_len());
        // Each link has the boxes that reached it beside it: in a second queue, and in a second list.
        let mut storage = [QueueStorage::new(), QueueStorage::new()];
        let [mut nodes, mut node_seekers] = storage.each_mut().map(Queue::new);
        let mut leaves = [0; BATCH + LANES];
        let mut leaf_seekers = [0; BATCH + LANES];
        let mut starts = self.starts.iter();
        loop {
            let mut count = 0;
            while count <= BATCH {
                let (node, lanes, seekers) = if let Some(start) = starts.next() {
                    (start.node, start.lanes, self.lanes)
                } else if let (Some(node), Some(seekers)) = (nodes.take(), node_seekers.take()) {
                    (node, LaneMask::below(LANES), LaneMask(seekers))
                } else {
                    break;
                };
                tally.add(1, 0);
                let lanes = lanes & tree.lanes_allowing(simd, node as usize, &self.filter);
                let (filters, node) = (tree.filters_of(node as usize), &tree.nodes[node as usize]);
                let boxes = node.block().load(simd);
                let mut reached = u32x16::splat(simd, 0);
                for lane in seekers {
                    let mut hits = boxes.overlapping(&self.reaches[lane]);
                    if let Some(own) = self.own_filters {
                        hits = hits & filters.allowing(simd, &own[lane]);
                    }
                    let hits: mask32x16<S> = hits.to_vector(simd, 0);
                    reached = hits.select(reached | 1 << lane, reached);
                }
                let hits = LaneMask::of(reached.simd_ne(0)) & lanes;
                // The lists read this copy by lane. If they read the vector, the loop above would keep it in memory.
                let reached = core::hint::black_box(reached.to_array());
                let to_open = hits & node.leaf_lanes(simd);
                let to_enter = hits & !to_open;
                nodes.push(simd, node.words(), to_enter);
                node_seekers.push(simd, &reached, to_enter);
                compress_words(simd, &mut leaves[count..], node.words(), to_open);
                compress_words(simd, &mut leaf_seekers[count..], &reached, to_open);
                count += to_open.len();
                if is_cold {
                    for lane in to_enter {
                        let child = tree.nodes.as_ptr().wrapping_add(node.link(lane).index());
                        prefetch_bytes(child.addr(), size_of_val(node));
                    }
                }
            }
            if is_cold {
                leaves[..count].iter().for_each(|&link| tree.prefetch_leaf(Link(link)));
            }
            open(&leaves[..count], &leaf_seekers)?;
            if count <= BATCH {
                return ControlFlow::Continue(());
            }
        }
    }
}
