//! A uniform grid, tuned for what grids do best: evenly spread boxes of about one size.
//!
//! Boxes are counting-sorted by the cell of their lower corner. A row is as tall as the tallest box and is cut
//! into narrow cells, so a box's candidates are two short runs, in its row and the next, each tested eight at
//! a time. Answers are exact for any valid boxes, but one huge box or one far outlier makes the search quadratic.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f32x8, prelude::*};

use crate::Rect;

const LANES: usize = 8;

/// How many hits are written at a time without a branch.
const BATCH: usize = 3;

/// How many columns the widest box spans.
const COLUMNS_A_BOX: f64 = 2.0;

/// The most cells there are for each box.
const CELLS_A_BOX: f64 = 2.0;

/// Added to a smaller number, this leaves the nearest integer in the low bits. Unlike a cast, that vectorises.
const ROUNDER: f32 = (1 << 23) as f32;

/// The maximum in one instruction: `b` if either is NaN.
#[inline(always)]
fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The cells along one axis.
#[derive(Clone, Copy)]
struct Axis {
    origin: f32,
    scale: f32,
    last: f32,
    cells: u32,
}

impl Axis {
    fn new(origin: f32, length: f64, cell_size: f64, max_cells: f64) -> Self {
        let last = ((length / cell_size).min(max_cells).min(ROUNDER.into()) - 1.0).max(0.0).floor();
        Self { origin, scale: (last / length) as f32, last: last as f32, cells: last as u32 + 1 }
    }

    /// Never decreases as `at` grows, however it rounds or overflows; exact answers need no more.
    #[inline(always)]
    fn cell(self, at: f32) -> u32 {
        let cell = larger((at - self.origin) * self.scale, 0.0);
        (if cell < self.last { cell } else { self.last } + ROUNDER).to_bits() - ROUNDER.to_bits()
    }
}

/// The grid, with buffers that it reuses from frame to frame.
#[derive(Default)]
pub struct Grid {
    /// The boxes in the order of the last frame, which is nearly sorted, so that sorting stays in the cache.
    staged: Vec<(Rect, u32)>,
    keys: Vec<u32>,
    /// Where each cell's boxes start, row by row.
    starts: Vec<u32>,
    /// The sorted boxes, one array a coordinate, padded for the last vector load.
    coordinates: [Vec<f32>; 4],
    ids: Vec<u32>,
    /// Longer than `found`, so that pairs are written before it is known whether they count.
    pairs: Vec<[u32; 2]>,
    found: usize,
}

impl Grid {
    /// Finds the overlapping pairs of `boxes`, which must be finite and not inverted.
    pub fn find_pairs(&mut self, boxes: &[Rect]) {
        self.found = 0;
        if !boxes.is_empty() {
            dispatch!(Level::new(), simd => {
                let (axes, widest) = self.stage(boxes);
                self.sort(axes);
                self.search(simd, axes, widest);
            });
        }
    }

    /// The pairs last found, with either id first.
    pub fn pairs(&self) -> &[[u32; 2]] {
        &self.pairs[..self.found]
    }

    /// Gathers the boxes, and returns the cells that suit them and a bound on their width.
    #[inline(always)]
    fn stage(&mut self, boxes: &[Rect]) -> ([Axis; 2], f32) {
        if self.staged.len() != boxes.len() {
            self.ids = (0..(boxes.len() + LANES) as u32).collect();
        }
        self.staged.clear();
        self.staged.extend(self.ids[..boxes.len()].iter().map(|&id| (boxes[id as usize], id)));

        let (mut bounds, mut size) = ([f32::MIN; 4], [0.0_f32; 2]);
        for &[min_x, min_y, max_x, max_y] in boxes {
            let outward = [-min_x, -min_y, max_x, max_y];
            bounds = std::array::from_fn(|side| larger(bounds[side], outward[side]));
            size = [larger(size[0], max_x - min_x), larger(size[1], max_y - min_y)];
        }
        let [width, height] = [0, 1].map(|axis| f64::from(bounds[axis]) + f64::from(bounds[axis + 2]));
        let budget = (CELLS_A_BOX * boxes.len() as f64).min(f64::from(1 << 30));
        let sparse_side = (width * height / budget).sqrt();
        let y = Axis::new(-bounds[1], height, sparse_side.max(size[1].into()), budget);
        let x = Axis::new(-bounds[0], width, f64::from(size[0]) / COLUMNS_A_BOX, budget / f64::from(y.cells));
        ([x, y], size[0].next_up())
    }

    #[inline(always)]
    fn sort(&mut self, [x, y]: [Axis; 2]) {
        self.keys.clear();
        self.keys.extend(self.staged.iter().map(|(rect, _)| y.cell(rect[1]) * x.cells + x.cell(rect[0])));

        // Counts go two places up and cursors one, which leaves each start in its own place. The spare row
        // at the end is the empty one after the last.
        self.starts.clear();
        self.starts.resize((y.cells as usize + 1) * x.cells as usize + 2, 0);
        let starts = &mut self.starts[..];
        self.keys.iter().for_each(|&key| starts[key as usize + 2] += 1);
        let mut total = 0;
        for start in &mut *starts {
            total += *start;
            *start = total;
        }

        let ids = &mut self.ids[..];
        let mut coordinates = self.coordinates.each_mut().map(|values| {
            values.resize(ids.len(), 0.0);
            &mut values[..ids.len()]
        });
        for (&key, &(rect, id)) in self.keys.iter().zip(&self.staged) {
            let cursor = &mut starts[key as usize + 1];
            let slot = *cursor as usize;
            *cursor += 1;
            ids[slot] = id;
            coordinates.iter_mut().zip(rect).for_each(|(values, value)| values[slot] = value);
        }
    }

    /// Tests each box against the later ones that it could reach.
    #[inline(always)]
    fn search<S: Simd>(&mut self, simd: S, [x, y]: [Axis; 2], widest: f32) {
        let (ids, starts) = (&self.ids[..], &self.starts[..]);
        let [min_x, min_y, max_x, max_y] = self.coordinates.each_ref().map(|values| &values[..ids.len()]);
        let sorted = Sorted { coordinates: [min_x, min_y, max_x, max_y], ids };
        let mut found = 0;
        for slot in 0..self.staged.len() {
            let rect = [min_x[slot], min_y[slot], max_x[slot], max_y[slot]];
            let start = |row: u32, column: u32| starts[(row * x.cells + column) as usize] as usize;
            let (left, right) = (x.cell(rect[0] - widest), x.cell(rect[2]) + 1);
            let (mut row, last_row) = (y.cell(rect[1]), y.cell(rect[3]));
            let run = slot + 1..start(row, right);
            found = sorted.scan(simd, rect, ids[slot], run, &mut self.pairs, found);
            // Scanning the next row in vain costs less than mispredicting whether the box reaches it.
            loop {
                row += 1;
                let run = start(row, left)..start(row, right);
                found = sorted.scan(simd, rect, ids[slot], run, &mut self.pairs, found);
                if row >= last_row {
                    break;
                }
            }
        }
        self.found = found;
    }
}

/// The boxes in cell order.
struct Sorted<'a> {
    coordinates: [&'a [f32]; 4],
    ids: &'a [u32],
}

impl Sorted<'_> {
    /// Appends to the first `found` of `pairs` those of `rect` with the boxes of `run`, and returns the new count.
    #[inline(always)]
    fn scan<S: Simd>(
        &self,
        simd: S,
        rect: Rect,
        id: u32,
        mut run: Range<usize>,
        pairs: &mut Vec<[u32; 2]>,
        mut found: usize,
    ) -> usize {
        loop {
            let lanes = run.start..run.start + LANES;
            let [min_x, min_y, max_x, max_y] = self.coordinates;
            let in_x = f32x8::from_slice(simd, &min_x[lanes.clone()]).simd_le(rect[2])
                & f32x8::from_slice(simd, &max_x[lanes.clone()]).simd_ge(rect[0]);
            let in_y = f32x8::from_slice(simd, &min_y[lanes.clone()]).simd_le(rect[3])
                & f32x8::from_slice(simd, &max_y[lanes.clone()]).simd_ge(rect[1]);
            let mut hits = (in_x & in_y).to_bitmask() as u32 & ((1 << (run.end - run.start).min(LANES)) - 1);

            if pairs.len() < found + 2 * LANES {
                pairs.resize(2 * (found + LANES), [0; 2]);
            }
            let others = &self.ids[lanes];
            let mut next = found;
            found += hits.count_ones() as usize;
            loop {
                for pair in &mut pairs[next..next + BATCH] {
                    *pair = [id, others[hits.trailing_zeros() as usize % LANES]];
                    hits &= hits.wrapping_sub(1);
                }
                next += BATCH;
                if hits == 0 {
                    break;
                }
            }
            run.start += LANES;
            if run.is_empty() {
                return found;
            }
        }
    }
}
