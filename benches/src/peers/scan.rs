//! No index at all: every box is tested, one at a time or sixteen at once.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use quadrille::Aabb;

use crate::index::{Answers, Index};

const LANES: usize = 16;

impl Index<Aabb> for Vec<Aabb> {
    const NAME: &str = "scan of a Vec";

    fn build(boxes: &[Aabb]) -> Self {
        boxes.to_vec()
    }
}

impl Answers<Aabb> for Vec<Aabb> {
    type Scratch = Vec<u32>;

    fn answer(&self, window: &Aabb, hits: &mut Vec<u32>) -> impl ExactSizeIterator<Item = u32> {
        hits.clear();
        hits.extend((0..).zip(self).filter(|(_, rect)| rect.overlaps(window)).map(|(id, _)| id));
        hits.iter().copied()
    }
}

/// Sixteen boxes, a cache line for each side. Unused lanes are NaN, which overlaps nothing.
#[derive(Clone)]
#[repr(align(64))]
struct Block([[f32; LANES]; 4]);

pub struct VectorScan(Vec<Block>);

impl VectorScan {
    pub fn set(&mut self, id: usize, rect: &Aabb) {
        for (lanes, side) in self.0[id / LANES].0.iter_mut().zip(<[f32; 4]>::from(*rect)) {
            lanes[id % LANES] = side;
        }
    }

    #[inline(always)]
    fn scan<S: Simd>(&self, simd: S, window: &Aabb, hits: &mut Vec<u32>) {
        for (first, Block([min_x, min_y, max_x, max_y])) in (0..).step_by(LANES).zip(&self.0) {
            let inside = f32x16::from_slice(simd, min_x).simd_le(window.max[0])
                & f32x16::from_slice(simd, min_y).simd_le(window.max[1])
                & f32x16::from_slice(simd, max_x).simd_ge(window.min[0])
                & f32x16::from_slice(simd, max_y).simd_ge(window.min[1]);
            let mut lanes = inside.to_bitmask();
            while lanes != 0 {
                hits.push(first + lanes.trailing_zeros());
                lanes &= lanes - 1;
            }
        }
    }
}

impl Index<Aabb> for VectorScan {
    const NAME: &str = "vectorised scan";

    fn build(boxes: &[Aabb]) -> Self {
        let mut scan = Self(vec![Block([[f32::NAN; LANES]; 4]); boxes.len().div_ceil(LANES)]);
        boxes.iter().enumerate().for_each(|(id, rect)| scan.set(id, rect));
        scan
    }
}

impl Answers<Aabb> for VectorScan {
    type Scratch = Vec<u32>;

    fn answer(&self, window: &Aabb, hits: &mut Vec<u32>) -> impl ExactSizeIterator<Item = u32> {
        hits.clear();
        dispatch!(Level::new(), simd => self.scan(simd, window, hits));
        hits.iter().copied()
    }
}
