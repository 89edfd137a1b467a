//! The arrays that own a tree.

use alloc::vec::Vec;

use crate::buffer::reserved;
use crate::coords::{Coords, LINE};
use crate::layout::{Branch, LEAF_CAPACITY, Node};

#[derive(Debug)]
pub struct Arena<Id> {
    pub nodes: Vec<Node>,
    pub branches: Vec<Branch>,
    pub coords: Coords,
    pub ids: Vec<Id>,
}

impl<Id: Copy> Arena<Id> {
    /// Makes room for exactly this many slots, and the spare ones that kernels read past the last leaf.
    pub fn resize_slots(&mut self, slots: usize, filler: Id) {
        self.ids.resize(slots + LEAF_CAPACITY, filler);
        self.coords.resize((4 * self.ids.len()).next_multiple_of(LINE));
    }

    /// The bytes that the arrays have reserved.
    pub fn reserved(&self) -> usize {
        reserved(&self.nodes) + reserved(&self.branches) + self.coords.reserved() + reserved(&self.ids)
    }
}

impl<Id> Default for Arena<Id> {
    fn default() -> Self {
        Self { nodes: Vec::new(), branches: Vec::new(), coords: Coords::default(), ids: Vec::new() }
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
        self.coords.copy_from(&source.coords);
        self.ids.clone_from(&source.ids);
    }
}
