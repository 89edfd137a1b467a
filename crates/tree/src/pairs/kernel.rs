//! Tests the boxes of neighbouring leaves against each other.
//!
//! Each leaf first lists the boxes of other leaves that reach it, its *visitors*, and then tests each against all
//! its own lanes at once. Most boxes of a neighbouring leaf are too far off, so that is far less work than leaf
//! against leaf. Whether two boxes overlap cannot be predicted, so nothing here branches on it.

use core::ops::{ControlFlow, Range};

use fearless_simd::prelude::*;

use crate::geometry::space::{Space, precompiled};
use crate::lanes::LANES;
use crate::lanes::float::FloatExt;
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::pairs::cutoff::Cutoff;
use crate::pairs::hits::{Emit, Hits};
use crate::pairs::overlap::{Overlap, PairTest};
use crate::pairs::packet::Packet;
use crate::pairs::signs;
use crate::pairs::sweep::Sweep;
use crate::pairs::visitors::Visits;
use crate::storage::leaf::Leaf;
use crate::support::work::Tally;

/// Finds the pairs of one task, and hands them to `emit` in batches: slots of the swept tree, and slots of the other.
///
/// A pair is two boxes that are at most the margin apart. The filters only rule out leaves, so the caller tests them.
#[inline]
pub(crate) fn find<B: Space>(
    sweep: &Sweep<'_, B>,
    task: Range<usize>,
    tally: &Tally,
    emit: &mut Emit<'_>,
) -> ControlFlow<()> {
    precompiled!(run_task as fn(&Sweep<'_, B>, Range<usize>, &Tally, &mut Emit<'_>) -> ControlFlow<()>)(
        sweep, task, tally, emit,
    )
}

fn run_task<B: Space>(
    sweep: &Sweep<'_, B>,
    task: Range<usize>,
    tally: &Tally,
    emit: &mut Emit<'_>,
) -> ControlFlow<()> {
    if sweep.others.is_none()
        && sweep.tree.root().is_leaf()
        && sweep.tree.len() <= LANES
        && sweep.margin == B::Float::zero()
    {
        return test_few(&sweep.tree.leaf(sweep.tree.root()), tally, emit);
    }
    let mut hits = Hits::new(emit);
    if sweep.margin == B::Float::zero() {
        dispatch!(simd => test_leaves(simd, &Overlap, sweep, task, tally, &mut hits))?;
    } else {
        let cutoff = Cutoff::new(sweep.margin);
        let sweep = &Sweep { margin: cutoff.reach(), ..*sweep };
        dispatch!(simd => test_leaves(simd, &cutoff, sweep, task, tally, &mut hits))?;
    }
    hits.flush()
}

/// Finds the overlaps of a tree of one row of boxes, in less time than it takes to set up the general way.
fn test_few<B: Space>(leaf: &Leaf<'_, B>, tally: &Tally, emit: &mut Emit<'_>) -> ControlFlow<()> {
    const MOST_PAIRS: usize = LANES * (LANES - 1) / 2;
    let mut firsts = [0; MOST_PAIRS];
    let mut seconds = [0; MOST_PAIRS];
    let mut count = 0;
    tally.add(1, leaf.len * (leaf.len - 1) / 2);
    dispatch!(simd => {
        let row = leaf.block.row_from(0).load(simd);
        for lane in 1..leaf.len {
            for earlier in row.overlapping(&leaf.get(lane)) & LaneMask::below(lane) {
                firsts[count] = (leaf.first + earlier) as u32;
                seconds[count] = (leaf.first + lane) as u32;
                count += 1;
            }
        }
    });
    emit(&firsts[..count], &seconds[..count])
}

#[cfg_attr(not(unoptimized), inline(always))]
fn test_leaves<B: Space, S: Simd>(
    simd: S,
    test: &impl PairTest<B>,
    sweep: &Sweep<'_, B>,
    task: Range<usize>,
    tally: &Tally,
    hits: &mut Hits<'_, '_>,
) -> ControlFlow<()> {
    let others = sweep.searched();
    let is_one_tree = sweep.others.is_none();
    let mut visits = Visits::new();
    sweep.run(
        simd,
        task,
        tally,
        #[inline(always)]
        |leaf, bounds, near| {
            let own = signs::ready_leaf(simd, &leaf);
            tally.add(1, 0);
            if is_one_tree && near.filter.is_none_or(|filter| filter.allows(&filter)) {
                tally.add(0, leaf.len * (leaf.len - 1) / 2);
                hits.add_leaf(simd, leaf.first, leaf.len, test.within(simd, &leaf, &own.block().load(simd)))?;
            }
            if let Some(leaves) = near.leaves {
                visits.add(&leaf, &own, bounds, leaves);
                if visits.is_full() {
                    visits.finish(test, &others, tally, hits)?;
                }
            } else {
                hits.set_swapped(!is_one_tree)?;
                let packet = Packet { leaf: &leaf, lanes: leaf.lanes(), near: &near };
                packet.search(
                    simd,
                    sweep,
                    tally,
                    #[inline(always)]
                    |lane, other, reached| {
                        hits.add(
                            leaf.first + lane,
                            other.first,
                            test.narrow(simd, other, reached, &leaf.get(lane)),
                        )
                    },
                )?;
            }
            ControlFlow::Continue(())
        },
    )?;
    visits.finish(test, &others, tally, hits)
}
