//! The arrays that own a tree.

use alloc::vec::Vec;

use bytemuck::Zeroable;

use crate::buffer::reserved;
use crate::layout::{Branch, LEAF_CAPACITY, Line, Node};

#[derive(Debug)]
pub struct Arena<Id> {
    pub nodes: Vec<Node>,
    pub branches: Vec<Branch>,
    pub lines: Vec<Line>,
    pub ids: Vec<Id>,
}

impl<Id: Copy> Arena<Id> {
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

impl<Id> Default for Arena<Id> {
    fn default() -> Self {
        Self { nodes: Vec::new(), branches: Vec::new(), lines: Vec::new(), ids: Vec::new() }
    }
}

impl<Id: Copy> Clone for Arena<Id> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.nodes.clone_from(&source.nodes);
        self.branches.clone_from(&source.branches);
        self.lines.clone_from(&source.lines);
        self.ids.clone_from(&source.ids);
    }
}
