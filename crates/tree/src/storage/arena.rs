//! The arrays that own a tree.

use alloc::vec::Vec;

use crate::geometry::bounds::Bounds;
use crate::geometry::space::Space;
use crate::storage::filter::{LaneFilters, StoredFilter};
use crate::storage::id::Id;
use crate::storage::link::LEAF_CAPACITY;
use crate::storage::node::{Branch, Node};
use crate::storage::view::View;
use crate::support::aligned::AlignedVec;
use crate::support::buffer::{copy_part, reserved};

/// The flat arrays of a tree. A linear tree's [`Search`](crate::Search) looks in one.
#[derive(Debug)]
pub struct Arena<B: Space, I> {
    pub(crate) nodes: Vec<Node<B>>,
    pub(crate) branches: Vec<Branch>,
    pub(crate) coords: AlignedVec<B::Float>,
    pub(crate) ids: Vec<I>,
    /// For each node, and for the index of each id. Both are empty in a tree without filters.
    pub(crate) lane_filters: Vec<LaneFilters>,
    pub(crate) filters: Vec<StoredFilter>,
}

impl<B: Space, I: Id> Arena<B, I> {
    #[inline(always)]
    pub(crate) fn borrow(&self) -> View<'_, B, I> {
        View::new(&self.nodes, &self.branches, &self.coords, &self.ids)
            .with_filters(&self.lane_filters, &self.filters)
    }

    /// Makes room for exactly this many slots, and the spare ones that kernels read past the last leaf.
    pub(crate) fn resize_slots(&mut self, slots: usize) {
        self.ids.resize(slots + LEAF_CAPACITY, I::FILLER);
        self.coords.resize(B::ROWS * self.ids.len());
    }

    /// Removes everything, and keeps the memory.
    pub(crate) fn clear(&mut self) {
        self.nodes.clear();
        self.branches.clear();
        self.coords.resize(0);
        self.ids.clear();
        self.clear_filters();
    }

    pub(crate) fn clear_filters(&mut self) {
        self.lane_filters.clear();
        self.filters.clear();
    }

    pub(crate) fn copy_from(&mut self, source: &Self) {
        self.nodes.clone_from(&source.nodes);
        self.branches.clone_from(&source.branches);
        copy_part(&mut self.coords, &source.coords, &(0..usize::MAX), 1);
        self.ids.clone_from(&source.ids);
        self.lane_filters.clone_from(&source.lane_filters);
        self.filters.clone_from(&source.filters);
    }

    /// The bytes that the arrays have reserved.
    pub(crate) fn reserved(&self) -> usize {
        let filters = reserved(&self.lane_filters) + reserved(&self.filters);
        filters
            + reserved(&self.nodes)
            + reserved(&self.branches)
            + self.coords.reserved()
            + reserved(&self.ids)
    }
}

impl<B: Space, I> Default for Arena<B, I> {
    fn default() -> Self {
        Self {
            nodes: Vec::new(),
            branches: Vec::new(),
            coords: AlignedVec::default(),
            ids: Vec::new(),
            lane_filters: Vec::new(),
            filters: Vec::new(),
        }
    }
}
