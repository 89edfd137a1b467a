//! Copies an editable tree, skipping the nodes, leaves and handles that are the same on both sides.

use crate::edit::editor::Editor;
use crate::geometry::bounds::Bounds;
use crate::geometry::space::Space;
use crate::storage::link::LEAF_CAPACITY;
use crate::storage::stamps::Stamps;
use crate::support::buffer::copy_part;

/// The stamps of an editor's arrays, by what indexes them.
#[derive(Debug, Default)]
pub(super) struct TreeStamps {
    pub nodes: Stamps<1>,
    pub leaves: Stamps<1>,
    pub handles: Stamps<32>,
}

impl TreeStamps {
    pub fn forget(&mut self) {
        self.nodes.forget();
        self.leaves.forget();
        self.handles.forget();
    }

    pub fn reserved(&self) -> usize {
        self.nodes.reserved() + self.leaves.reserved() + self.handles.reserved()
    }
}

impl<B: Space> Editor<B> {
    /// Notes that the nodes above a leaf are written, as they are when they count a box.
    #[inline(never)]
    pub(super) fn touch_path(&mut self, leaf: usize) {
        let mut node = self.leaves[leaf].place.node();
        while node != 0 {
            node = self.branch_mut(node).parent.node();
        }
    }

    /// Stamps what has changed, so that later copies can skip it for as long as it stays the same.
    pub(crate) fn seal(&mut self, stamp: u64) {
        self.stamps.nodes.seal(self.cells.len(), stamp);
        self.stamps.leaves.seal(self.leaves.len(), stamp);
        self.stamps.handles.seal(self.slots.len(), stamp);
    }

    /// Working memory is not copied.
    pub(crate) fn copy_from(&mut self, source: &Self) {
        let Self { arena, cells, leaves, slots, free_nodes, free_leaves, edits, stamps, scratch: _ } = source;
        self.stamps.nodes.copy_from(&stamps.nodes, |part| {
            copy_part(&mut self.arena.nodes, &arena.nodes, &part, 1);
            copy_part(&mut self.arena.branches, &arena.branches, &part, 1);
            copy_part(&mut self.arena.lane_filters, &arena.lane_filters, &part, 1);
            copy_part(&mut self.cells, cells, &part, 1);
        });
        self.stamps.leaves.copy_from(&stamps.leaves, |part| {
            self.arena.coords.copy_part(&arena.coords, &part, B::ROWS * LEAF_CAPACITY);
            copy_part(&mut self.arena.ids, &arena.ids, &part, LEAF_CAPACITY);
            copy_part(&mut self.leaves, leaves, &part, 1);
        });
        self.stamps.handles.copy_from(&stamps.handles, |part| {
            copy_part(&mut self.slots, slots, &part, 1);
            copy_part(&mut self.arena.filters, &arena.filters, &part, 1);
        });
        self.free_nodes.clone_from(free_nodes);
        self.free_leaves.clone_from(free_leaves);
        self.edits = *edits;
    }
}
