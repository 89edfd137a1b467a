//! Tests the boxes of neighbouring leaves against each other, and turns the hits into pairs.
//!
//! Whether two boxes overlap cannot be predicted, so neither step branches on it.

use core::ops::{ControlFlow, Range};

use bytemuck::Zeroable;
use fearless_simd::{dispatch, prelude::*};

use super::sweep::{Near, Sweep};
use crate::layout::LEAF_CAPACITY;
use crate::simd::{LaneMask, WIDE, level};

const ROWS: usize = 256;

/// One box against one leaf.
#[derive(Clone, Copy, Zeroable)]
struct Row {
    slot: u32,
    leaf: u32,
    hits: LaneMask,
}

/// Takes pairs of slots: one in the tree that is walked, then one in the tree that is searched.
type Flush<'a> = dyn FnMut(&mut [Row; ROWS], usize) -> ControlFlow<()> + 'a;

struct Rows<'a> {
    rows: &'a mut [Row; ROWS],
    len: usize,
    flush: &'a mut Flush<'a>,
}

impl Rows<'_> {
    #[inline(always)]
    fn push(&mut self, slot: usize, leaf: usize, hits: LaneMask) {
        self.rows[self.len % ROWS] = Row { slot: slot as u32, leaf: leaf as u32, hits };
        self.len += usize::from(!hits.is_empty());
    }

    /// Makes room for a row for each box of a leaf.
    #[inline(always)]
    fn make_room(&mut self) -> ControlFlow<()> {
        if self.len >= ROWS - LEAF_CAPACITY { self.flush() } else { ControlFlow::Continue(()) }
    }

    #[inline(always)]
    fn flush(&mut self) -> ControlFlow<()> {
        (self.flush)(self.rows, core::mem::take(&mut self.len))
    }
}

/// Finds the pairs of one task, and hands them to `emit` in batches. `pair` makes one from two slots.
#[inline]
pub(super) fn find<P: Copy>(
    sweep: &Sweep<'_>,
    ranks: Range<usize>,
    pair: impl Fn(usize, usize) -> P,
    mut emit: impl FnMut(&[P]) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let mut batch = [pair(0, 0); ROWS];
    find_rows(sweep, ranks, &mut |rows, mut len| {
        // Each round takes one pair from every row, and keeps the rows that have more.
        while len > 0 {
            let mut kept = 0;
            for (index, out) in batch[..len].iter_mut().enumerate() {
                let row = rows[index % ROWS];
                *out = pair(row.slot as usize, row.leaf as usize + row.hits.lowest());
                let hits = row.hits.without_lowest();
                rows[kept % ROWS] = Row { hits, ..row };
                kept += usize::from(!hits.is_empty());
            }
            emit(&batch[..len])?;
            len = kept;
        }
        ControlFlow::Continue(())
    })
}

fn find_rows<'a>(sweep: &Sweep<'_>, ranks: Range<usize>, flush: &'a mut Flush<'a>) -> ControlFlow<()> {
    dispatch!(level(), simd => {
        let mut rows = [Row::zeroed(); ROWS];
        test_leaves(simd, sweep, ranks, Rows { rows: &mut rows, len: 0, flush: &mut |rows, len| flush(rows, len) })
    })
}

#[inline(always)]
fn test_leaves<S: Simd>(simd: S, sweep: &Sweep<'_>, ranks: Range<usize>, mut rows: Rows<'_>) -> ControlFlow<()> {
    let (others, within) = (sweep.searched(), sweep.others.is_none());
    sweep.run(simd, ranks, #[inline(always)] |leaf, bounds, near| {
        rows.make_room()?;
        let [low, high] = leaf.halves(simd);
        if within {
            for lane in 1..leaf.len.min(WIDE + 1) {
                let hits = LaneMask::of(low.overlapping(&leaf.get(lane)));
                rows.push(leaf.first + lane, leaf.first, hits & LaneMask::below(lane));
            }
            for lane in WIDE + 1..leaf.len {
                let aabb = leaf.get(lane);
                let hits = LaneMask::of_halves(low.overlapping(&aabb), high.overlapping(&aabb));
                rows.push(leaf.first + lane, leaf.first, hits & LaneMask::below(lane));
            }
        }
        match near {
            Near::Leaves(links) => {
                for &link in links {
                    rows.make_room()?;
                    let other = others.leaf(link);
                    for lane in other.overlapping(simd, bounds) {
                        let aabb = other.get(lane);
                        let hits = LaneMask::of_halves(low.overlapping(&aabb), high.overlapping(&aabb));
                        rows.push(other.first + lane, leaf.first, hits & leaf.lanes());
                    }
                }
            }
            Near::Crowd(crowd) => {
                for lane in leaf.lanes() {
                    crowd.search(simd, &leaf.get(lane), #[inline(always)] |first, hits| {
                        rows.push(leaf.first + lane, first, hits);
                        rows.make_room()
                    })?;
                }
            }
        }
        ControlFlow::Continue(())
    })?;
    rows.flush()
}
