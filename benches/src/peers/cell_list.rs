//! The cell list of molecular dynamics: points sorted into cells as wide as the cut-off, each tested on half of the
//! cells around it. The three cells of a row are one run, and nothing branches on a test.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::{Level, dispatch, f32x16, prelude::*, u32x16};

const LANES: usize = 16;

pub struct CellList<const D: usize> {
    cutoff: f32,
    /// The cells along each axis, with an empty one at either end.
    side: usize,
    cells: Vec<u32>,
    starts: Vec<u32>,
    coordinates: [Vec<f32>; D],
    ids: Vec<u32>,
    firsts: Vec<u32>,
    seconds: Vec<u32>,
    len: usize,
}

impl<const D: usize> CellList<D> {
    /// For points from 0 to `world` on each axis.
    pub fn new(world: f32, cutoff: f32) -> Self {
        let (cells, starts, ids, firsts, seconds) = Default::default();
        let side = (world / cutoff) as usize + 3;
        Self {
            cutoff,
            side,
            cells,
            starts,
            coordinates: from_fn(|_| Vec::new()),
            ids,
            firsts,
            seconds,
            len: 0,
        }
    }

    pub fn pairs(&self) -> impl Iterator<Item = [u32; 2]> {
        self.firsts.iter().zip(&self.seconds).take(self.len).map(|(&a, &b)| [a, b])
    }

    pub fn find(&mut self, points: &[[f32; D]]) {
        self.sort(points);
        let limit = self.cutoff * self.cutoff;
        self.for_each_run(|list, own, others| {
            let at: [f32; D] = from_fn(|axis| list.coordinates[axis][own]);
            let rows: [&[f32]; D] = from_fn(|axis| &list.coordinates[axis][others.clone()]);
            let (firsts, seconds) = (&mut list.firsts[list.len..], &mut list.seconds[list.len..]);
            let mut len = 0;
            for (other, &id) in list.ids[others].iter().enumerate() {
                let square: f32 = (0..D).map(|axis| (rows[axis][other] - at[axis]).powi(2)).sum();
                seconds[len] = id;
                len += usize::from(square <= limit);
            }
            firsts[..len].fill(list.ids[own]);
            list.len += len;
        });
    }

    /// The same, with 16 tests at once.
    pub fn find_with_vectors(&mut self, points: &[[f32; D]]) {
        self.sort(points);
        let limit = self.cutoff * self.cutoff;
        dispatch!(Level::new(), simd => self.for_each_run(#[inline(always)] |list, own, others| {
            for first in others.clone().step_by(LANES) {
                let mut square = f32x16::splat(simd, 0.0);
                for row in &list.coordinates {
                    let gap = f32x16::from_slice(simd, &row[first..][..LANES]) - row[own];
                    square += gap * gap;
                }
                let is_in_run = u32x16::load_array(simd, from_fn(|lane| lane as u32)).simd_lt((others.end - first) as u32);
                let hits = square.simd_le(limit) & is_in_run;
                let ids = u32x16::from_slice(simd, &list.ids[first..][..LANES]);
                ids.compress(hits).store_slice(&mut list.seconds[list.len..][..LANES]);
                list.firsts[list.len..][..LANES].fill(list.ids[own]);
                list.len += hits.to_bitmask().count_ones() as usize;
            }
        }));
    }

    fn sort(&mut self, points: &[[f32; D]]) {
        // The cells are a hair wider than the cut-off, so that rounding loses no pair.
        let scale = 0.9999 / self.cutoff;
        let cell_of = |point: &[f32; D]| {
            point.iter().fold(0, |cell, &at| cell * self.side as u32 + (at * scale) as u32 + 1)
        };
        self.cells.clear();
        self.cells.extend(points.iter().map(cell_of));
        self.starts.clear();
        self.starts.resize(self.side.pow(D as u32) + 2, 0);
        self.cells.iter().for_each(|&cell| self.starts[cell as usize + 2] += 1);
        (2..self.starts.len()).for_each(|cell| self.starts[cell] += self.starts[cell - 1]);
        self.ids.resize(points.len() + LANES, 0);
        self.coordinates.iter_mut().for_each(|row| row.resize(self.ids.len(), 0.0));
        for ((point, &cell), id) in points.iter().zip(&self.cells).zip(0..) {
            let slot = self.starts[cell as usize + 1] as usize;
            self.starts[cell as usize + 1] += 1;
            self.ids[slot] = id;
            self.coordinates.iter_mut().zip(point).for_each(|(row, &at)| row[slot] = at);
        }
    }

    /// Calls `test` on each point with each run of those that come after it, with room for as many pairs.
    #[inline(always)]
    fn for_each_run(&mut self, mut test: impl FnMut(&mut Self, usize, Range<usize>)) {
        self.len = 0;
        let side = self.side;
        let later_rows = [side, side * side - side, side * side, side * side + side];
        for cell in 0..side.pow(D as u32) {
            for own in self.starts[cell] as usize..self.starts[cell + 1] as usize {
                if self.firsts.len() < self.len + self.ids.len() {
                    self.firsts.resize(2 * (self.len + self.ids.len()), 0);
                    self.seconds.resize(self.firsts.len(), 0);
                }
                test(self, own, own + 1..self.starts[cell + 2] as usize);
                for &row in &later_rows[..if D == 2 { 1 } else { 4 }] {
                    test(
                        self,
                        own,
                        self.starts[cell + row - 1] as usize..self.starts[cell + row + 2] as usize,
                    );
                }
            }
        }
    }
}
