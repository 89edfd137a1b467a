//! Tests the boxes of neighbouring leaves against each other.
//!
//! Each leaf first lists the boxes of other leaves that reach it, its *visitors*, and then tests each against all
//! its own lanes at once. Most boxes of a neighbouring leaf are too far off, so that is far less work than leaf
//! against leaf. Whether two boxes overlap cannot be predicted, so nothing here branches on it.

use core::ops::{ControlFlow, Range};

use fearless_simd::{dispatch, prelude::*, u32x16};

use crate::geometry::block::{Boxes, Vector, splat};
use crate::geometry::space::{Space, precompiled};
use crate::lanes::float::{Float, FloatExt};
use crate::lanes::level::level;
use crate::lanes::{LANE_NUMBERS, LANES};
use crate::pairs::hits::{Emit, Hits};
use crate::pairs::packet::Packet;
use crate::pairs::sweep::Sweep;
use crate::pairs::visitors::{VISITORS, Visitors};
use crate::storage::leaf::Leaf;
use crate::storage::link::LEAF_CAPACITY;
use crate::support::work::Tally;

/// Finds the pairs of one task, and hands them to `emit` in batches: slots of the swept tree, and slots of the other.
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
    let mut hits = Hits::new(emit);
    dispatch!(level(), simd => test_leaves(simd, sweep, task, tally, &mut hits))?;
    hits.flush()
}

#[cfg_attr(not(unoptimized), inline(always))]
fn test_leaves<B: Space, S: Simd>(
    simd: S,
    sweep: &Sweep<'_, B>,
    task: Range<usize>,
    tally: &Tally,
    hits: &mut Hits<'_, '_>,
) -> ControlFlow<()> {
    let others = sweep.searched();
    let is_one_tree = sweep.others.is_none();
    let mut visitors = Visitors::new();
    sweep.run(
        simd,
        task,
        tally,
        #[inline(always)]
        |leaf, bounds, near| {
            let mut leaves = near.leaves.unwrap_or_default();
            let mut meets_itself = is_one_tree;
            loop {
                // Gathering first lets its stores land while the leaf is tested against itself.
                visitors.gather(simd, &others, &mut leaves, bounds, tally);
                tally.add(1, leaf.len * visitors.len);
                let own = leaf.load(simd);
                if core::mem::take(&mut meets_itself) {
                    tally.add(0, leaf.len * (leaf.len - 1) / 2);
                    hits.add_leaf(simd, leaf.first, leaf.len, test_within(simd, &leaf, &own))?;
                }
                if visitors.len > 0 {
                    hits.set_swapped(false)?;
                    let masks = hits.add_visitors(&visitors.slots, visitors.len, leaf.first)?;
                    for (at, mask) in masks.iter_mut().take(VISITORS).enumerate() {
                        *mask = own.overlapping(&visitors.get(&others, at)).0;
                    }
                }
                if leaves.is_empty() {
                    break;
                }
            }
            if near.leaves.is_none() {
                hits.set_swapped(!is_one_tree)?;
                let packet = Packet { leaf: &leaf, lanes: leaf.lanes(), starts: near.starts };
                packet.search(
                    simd,
                    sweep,
                    tally,
                    #[inline(always)]
                    |lane, first, found| hits.add(leaf.first + lane, first, found),
                )?;
            }
            ControlFlow::Continue(())
        },
    )
}

/// For each lane of a leaf, a bit for every later lane that overlaps it.
///
/// The bits are collected in vectors of the boxes' own type, so that the outcome of a test can select them.
#[cfg_attr(not(unoptimized), inline(always))]
fn test_within<B: Space, S: Simd>(
    simd: S,
    leaf: &Leaf<'_, B>,
    own: &Boxes<B, S, LEAF_CAPACITY>,
) -> [u32x16<S>; 2] {
    let width = Boxes::<B, S, LEAF_CAPACITY>::WIDTH;
    let parts = LEAF_CAPACITY / width;
    let mut marks = [splat::<B, S>(simd, B::Float::zero()); LEAF_CAPACITY / 8];
    // The first row needs only itself and the next lane. A fixed count unrolls, and the excess is masked below.
    for lane in 1..LANES + 1 {
        for part in 0..parts / 2 {
            mark(simd, &mut marks[part], own, part, leaf, lane);
        }
    }
    for lane in LANES + 1..leaf.len {
        for part in 0..parts {
            mark(simd, &mut marks[part], own, part, leaf, lane);
        }
    }

    let mut words = [[0; LANES]; 2];
    for lane in 0..LEAF_CAPACITY {
        words[lane / LANES][lane % LANES] = marks[lane / width][lane % width].bits() as u32;
    }
    let later = u32x16::load_array(simd, const { later_lanes() });
    let [low, high] = words;
    [
        u32x16::load_array(simd, low) & later & leaf.lanes().0,
        u32x16::load_array(simd, high) & later << LANES as u32,
    ]
}

/// Sets the bit of one lane in the marks of those boxes of a part that overlap it.
#[cfg_attr(not(unoptimized), inline(always))]
fn mark<B: Space, S: Simd>(
    simd: S,
    marks: &mut Vector<B, S>,
    own: &Boxes<B, S, LEAF_CAPACITY>,
    part: usize,
    leaf: &Leaf<'_, B>,
    lane: usize,
) {
    let bit = splat::<B, S>(simd, B::Float::with_bits(1 << lane)).to_bits();
    *marks = own
        .part_overlapping(part, &leaf.get(lane))
        .select(SimdFloat::from_bits(marks.to_bits() | bit), *marks);
}

const fn later_lanes() -> [u32; LANES] {
    let mut masks = [0; LANES];
    let mut lane = 0;
    while lane < LANES {
        masks[lane] = !1 << LANE_NUMBERS[lane];
        lane += 1;
    }
    masks
}
