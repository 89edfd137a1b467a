//! The arrays that own a tree.

use alloc::vec::Vec;

use bytemuck::Zeroable;

use crate::buffer::reserved;
use crate::layout::{Branch, LEAF_CAPACITY, Line, Node, Spacing};
use crate::view::{Geometry, View};

#[derive(Clone, Debug)]
pub(crate) struct Arena<Id> {
    pub nodes: Vec<Node>,
    pub branches: Vec<Branch>,
    pub lines: Vec<Line>,
    pub ids: Vec<Id>,
}

impl<Id: Copy> Arena<Id> {
    pub const fn new() -> Self {
        Self { nodes: Vec::new(), branches: Vec::new(), lines: Vec::new(), ids: Vec::new() }
    }

    #[inline(always)]
    pub fn view(&self, spacing: Spacing) -> View<'_, Id> {
        let coords = bytemuck::cast_slice(&self.lines);
        View {
            geometry: Geometry { nodes: &self.nodes, branches: &self.branches, coords, spacing },
            ids: &self.ids,
        }
    }

    /// Makes room for exactly this many slots, and the spare ones that kernels read past the last leaf.
    pub fn resize_slots(&mut self, slots: usize, filler: Id) {
        self.ids.resize(slots + LEAF_CAPACITY, filler);
        self.lines.resize(self.ids.len().div_ceil(4), Line::zeroed());
    }

    /// The bytes that the arrays have reserved.
    pub fn reserved(&self) -> usize {
        reserved(&self.nodes) + reserved(&self.branches) + reserved(&self.lines) + reserved(&self.ids)
    }
}
