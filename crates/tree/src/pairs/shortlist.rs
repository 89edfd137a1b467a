//! A few boxes from anywhere, packed side by side so that whole vectors of them can be tested.

use fearless_simd::{f32x4, f32x16, mask32x4, prelude::*, u32x4};

use crate::Aabb;
use crate::layout::LEAF_CAPACITY;
use crate::simd::{Boxes, LaneMask, WIDE, append, append_lanes, lane_slots};
use crate::view::Leaf;

/// Up to `N` boxes, each with a number. `N` is a multiple of [`WIDE`].
#[repr(C, align(64))]
pub(super) struct Shortlist<const N: usize> {
    rows: [[f32; N]; 4],
    pub tags: [u32; N],
    pub len: usize,
}

impl<const N: usize> Shortlist<N> {
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn new() -> Self {
        Self { rows: [[0.0; N]; 4], tags: [0; N], len: 0 }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn has_room_for(&self, more: usize) -> bool {
        self.len <= N - more
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn get(&self, at: usize) -> Aabb {
        let [min_x, min_y, max_x, max_y] = &self.rows;
        Aabb::new([min_x[at], min_y[at]], [max_x[at], max_y[at]])
    }

    /// The boxes from `WIDE * vector` on. Lanes past the length hold anything.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn vector<S: Simd>(&self, simd: S, vector: usize) -> Boxes<f32x16<S>> {
        Boxes::load(simd, [&self.rows[0], &self.rows[1], &self.rows[2], &self.rows[3]], vector * WIDE)
    }

    /// Makes the lanes past the length overlap nothing. It needs room for a vector.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn seal(&mut self) {
        self.rows[0][self.len..][..WIDE].fill(f32::INFINITY);
    }

    /// Adds some lanes of a node. It needs room for all four.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn add_children<S: Simd>(&mut self, boxes: Boxes<f32x4<S>>, tags: u32x4<S>, chosen: mask32x4<S>) {
        let len = self.len.min(N - 4);
        append(&mut self.rows[0], len, boxes.min_x, chosen);
        append(&mut self.rows[1], len, boxes.min_y, chosen);
        append(&mut self.rows[2], len, boxes.max_x, chosen);
        append(&mut self.rows[3], len, boxes.max_y, chosen);
        self.len = append(&mut self.tags, len, tags, chosen);
    }

    /// Adds some lanes of a leaf, each with its slot. It needs room for a full one.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn add_boxes<S: Simd>(&mut self, simd: S, leaf: &Leaf<'_>, chosen: LaneMask) {
        let len = self.len.min(N - LEAF_CAPACITY);
        for row in 0..4 {
            append_lanes(simd, &mut self.rows[row][len..], leaf.rows[row], chosen);
        }
        append_lanes(simd, &mut self.tags[len..], &lane_slots(simd, leaf.first), chosen);
        self.len = len + chosen.len();
    }
}
