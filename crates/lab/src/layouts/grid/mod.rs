//! A uniform grid, tuned for what grids do best: evenly spread boxes of about one size.
//!
//! Boxes are counting-sorted by the cell of their lower corner. A row is as tall as the tallest box and is cut
//! into narrow cells, so a box's candidates are short runs, each tested eight at a time: in its row and the next,
//! and in 3D in three rows of the next layer. Answers are exact for any valid boxes, but one huge box or one far
//! outlier makes the search quadratic.

mod cells;

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use quadrille::Aabb;

use self::cells::Cells;
use super::textbook::{Meter, check_boxes, check_room, is_window};
use super::{Error, Layout, Work};
use crate::face::Face;

const LANES: usize = 8;

/// How many hits are written at a time without a branch.
const BATCH: usize = 3;

/// The grid, with buffers that it reuses from frame to frame.
#[derive(Default)]
pub struct Grid<B: Face = Aabb> {
    cells: Cells<B>,
    /// The boxes in the order of the last frame, which is nearly sorted, so that sorting stays in the cache.
    staged: Vec<(B, u32)>,
    keys: Vec<u32>,
    /// Where each cell's boxes start.
    starts: Vec<u32>,
    /// The sorted boxes, one array a coordinate, padded for the last vector load.
    coordinates: [Vec<B::Float>; 6],
    ids: Vec<u32>,
    /// Longer than `found`, so that pairs are written before it is known whether they count.
    pairs: Vec<[u32; 2]>,
    found: usize,
}

impl<B: Face> Grid<B> {
    /// A frame without checks or limits: finds the pairs of `boxes`, which must be finite and not inverted.
    pub fn find_pairs(&mut self, boxes: &[B]) {
        self.fill(boxes);
        self.search_all(usize::MAX);
    }

    /// The pairs last found, with either id first.
    pub fn found(&self) -> &[[u32; 2]] {
        &self.pairs[..self.found]
    }

    /// About how many box tests the pair search makes, judged by a sample of the boxes.
    pub(super) fn rough_pair_tests(&self) -> f64 {
        let step = self.staged.len() / 1000 + 1;
        let runs = self.staged.iter().step_by(step).flat_map(|&(aabb, _)| self.runs(aabb));
        // A window also looks back, where the pair search does not.
        runs.map(|run| (run.len() + 1) as f64).sum::<f64>() * step as f64 / 2.0
    }

    fn fill(&mut self, boxes: &[B]) {
        if self.staged.len() != boxes.len() {
            self.ids = (0..(boxes.len() + LANES) as u32).collect();
        }
        self.staged.clear();
        if !boxes.is_empty() {
            dispatch!(Level::new(), _simd => {
                self.staged.extend(self.ids[..boxes.len()].iter().map(|&id| (boxes[id as usize], id)));
                self.cells = Cells::around(boxes);
                self.sort(self.cells);
            });
        }
    }

    fn search_all(&mut self, limit: usize) {
        dispatch!(Level::new(), simd => self.search(simd, limit));
    }

    /// The boxes that could overlap a window, one run a row.
    fn runs(&self, window: B) -> impl Iterator<Item = Range<usize>> {
        let (cells @ Cells { x, y, z }, [min, max]) = (self.cells, window.corners());
        let columns = [x.first_reaching(min[0]), x.cell(max[0]) + 1];
        let rows = y.first_reaching(min[1])..y.cell(max[1]) + 1;
        let can_find = !self.staged.is_empty() && is_window(window);
        let first_layer = if B::AXES == 3 { z.first_reaching(min[2]) } else { 0 };
        (first_layer..if can_find { cells.layer(max) + 1 } else { 0 }).flat_map(move |layer| {
            rows.clone().map(move |row| {
                let [start, end] =
                    columns.map(|column| self.starts[cells.number(column, row, layer) as usize]);
                start as usize..end as usize
            })
        })
    }

    #[inline(always)]
    fn sort(&mut self, cells: Cells<B>) {
        let key = |min: B::Point| cells.number(cells.x.cell(min[0]), cells.y.cell(min[1]), cells.layer(min));
        self.keys.clear();
        self.keys.extend(self.staged.iter().map(|(aabb, _)| key(aabb.corners()[0])));

        // Counts go two places up and cursors one, which leaves each start in its own place.
        self.starts.clear();
        self.starts.resize(cells.number(0, 0, cells.z.cells) as usize + 2, 0);
        let starts = &mut self.starts[..];
        self.keys.iter().for_each(|&key| starts[key as usize + 2] += 1);
        let mut total = 0;
        for start in &mut *starts {
            total += *start;
            *start = total;
        }

        let ids = &mut self.ids[..];
        self.coordinates[..2 * B::AXES].iter_mut().for_each(|values| values.resize(ids.len(), B::round(0.0)));
        let mut coordinates = self.coordinates.each_mut().map(|values| &mut values[..]);
        for (&key, (aabb, id)) in self.keys.iter().zip(&self.staged) {
            let cursor = &mut starts[key as usize + 1];
            let slot = *cursor as usize;
            *cursor += 1;
            ids[slot] = *id;
            coordinates.iter_mut().zip(aabb.row()).for_each(|(values, &value)| values[slot] = value);
        }
    }

    /// Tests each box against the later ones that it could reach, until there are more than `limit` pairs.
    #[inline(always)]
    fn search<S: Simd>(&mut self, simd: S, limit: usize) {
        let (cells, starts) = (self.cells, &self.starts[..]);
        let sorted = Sorted::<B>::new(&self.coordinates, &self.ids);
        let mut found = 0;
        for slot in 0..self.staged.len() {
            let aabb = sorted.get(slot);
            later_runs(
                cells,
                starts,
                slot,
                aabb,
                #[inline(always)]
                |run| {
                    found = sorted.scan(simd, aabb, sorted.ids[slot], run, &mut self.pairs, found);
                },
            );
            if found > limit {
                break;
            }
        }
        self.found = found;
    }
}

/// Gives `scan` the runs of later boxes that the box in a slot could reach.
#[inline(always)]
fn later_runs<B: Face>(
    cells: Cells<B>,
    starts: &[u32],
    slot: usize,
    aabb: B,
    mut scan: impl FnMut(Range<usize>),
) {
    let (Cells { x, y, .. }, [min, max]) = (cells, aabb.corners());
    let start =
        |column: u32, row: u32, layer: u32| starts[cells.number(column, row, layer) as usize] as usize;
    let (left, right) = (x.first_reaching(min[0]), x.cell(max[0]) + 1);
    let (mut row, last_row) = (y.cell(min[1]), y.cell(max[1]));
    let layer = cells.layer(min);
    scan(slot + 1..start(right, row, layer));
    // Scanning the next row in vain costs less than mispredicting whether the box reaches it.
    loop {
        row += 1;
        scan(start(left, row, layer)..start(right, row, layer));
        if row >= last_row {
            break;
        }
    }
    for layer in layer + 1..cells.layer(max) + 1 {
        for row in y.first_reaching(min[1])..last_row + 1 {
            scan(start(left, row, layer)..start(right, row, layer));
        }
    }
}

impl<B: Face> Layout<B> for Grid<B> {
    fn build(&mut self, boxes: &[B]) -> Result<(), Error> {
        check_boxes(boxes)?;
        self.fill(boxes);
        Ok(())
    }

    fn query(&mut self, window: B, hits: &mut Vec<u32>) {
        let sorted = Sorted::<B>::new(&self.coordinates, &self.ids);
        hits.clear();
        dispatch!(Level::new(), simd => for run in self.runs(window) {
            for first in run.clone().step_by(LANES) {
                let mut lanes = sorted.test(simd, window, first..run.end);
                while lanes != 0 {
                    hits.push(sorted.ids[first + lanes.trailing_zeros() as usize]);
                    lanes &= lanes - 1;
                }
            }
        });
    }

    fn pairs(&mut self) -> Result<usize, Error> {
        self.search_all(quadrille::DEFAULT_LIMIT);
        check_room(self.found).inspect_err(|_| self.found = 0)?;
        Ok(self.found)
    }

    fn found_pairs(&self) -> Vec<[u32; 2]> {
        self.found().to_vec()
    }

    fn query_work(&mut self, window: B) -> Work {
        let mut work = Work::default();
        self.runs(window).for_each(|run| work.count(1, run.len()));
        work
    }

    fn pair_work(&mut self) -> Work {
        let mut work = Work::default();
        let sorted = Sorted::<B>::new(&self.coordinates, &self.ids);
        for slot in 0..self.staged.len() {
            later_runs(self.cells, &self.starts, slot, sorted.get(slot), |run| work.count(1, run.len()));
        }
        work
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.starts[..]) + self.ids.len() * (size_of::<B>() + size_of::<u32>())
    }
}

/// The boxes in cell order.
struct Sorted<'a, B: Face> {
    coordinates: [&'a [B::Float]; 6],
    ids: &'a [u32],
}

impl<'a, B: Face> Sorted<'a, B> {
    /// The rows are cut to one length, so that one check of an index serves them all.
    #[inline(always)]
    fn new(coordinates: &'a [Vec<B::Float>; 6], ids: &'a [u32]) -> Self {
        let len = ids.len().min(coordinates[0].len());
        let coordinates = std::array::from_fn(|row| &coordinates[row % (2 * B::AXES)][..len]);
        Self { coordinates, ids: &ids[..len] }
    }

    #[inline(always)]
    fn get(&self, slot: usize) -> B {
        let min = B::point(|axis| self.coordinates[axis][slot]);
        B::from_corners([min, B::point(|axis| self.coordinates[B::AXES + axis][slot])])
    }

    /// Which of the first eight boxes of `run` overlap `aabb`, one bit each.
    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, aabb: B, run: Range<usize>) -> u32 {
        let [min, max] = aabb.corners();
        let mut hits = SimdMask::splat(simd, true);
        for axis in 0..B::AXES {
            let low = B::Lanes::<S>::from_slice(simd, &self.coordinates[axis][run.start..run.start + LANES]);
            let high = B::Lanes::<S>::from_slice(
                simd,
                &self.coordinates[B::AXES + axis][run.start..run.start + LANES],
            );
            hits = low.simd_le(max[axis]) & high.simd_ge(min[axis]) & hits;
        }
        hits.to_bitmask() as u32 & ((1 << (run.end - run.start).min(LANES)) - 1)
    }

    /// Appends to the first `found` of `pairs` those of `aabb` with the boxes of `run`, and returns the new count.
    #[inline(always)]
    fn scan<S: Simd>(
        &self,
        simd: S,
        aabb: B,
        id: u32,
        mut run: Range<usize>,
        pairs: &mut Vec<[u32; 2]>,
        mut found: usize,
    ) -> usize {
        loop {
            let mut hits = self.test(simd, aabb, run.clone());
            if pairs.len() < found + 2 * LANES {
                pairs.resize(2 * (found + LANES), [0; 2]);
            }
            let others = &self.ids[run.start..run.start + LANES];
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
