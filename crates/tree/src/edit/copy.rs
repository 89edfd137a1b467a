//! Copies an editable tree, skipping the nodes, leaves and handles that are the same on both sides.

use crate::edit::editor::Editor;
use crate::geometry::bounds::Bounds;
use crate::geometry::space::Space;
use crate::storage::link::{LEAF_CAPACITY, Link};
use crate::storage::stamps::Stamps;
use crate::support::buffer::copy_part;

/// The stamps of an editor's arrays, by what indexes them.
///
/// Slots and links are written without a note, which would slow down trees that are never saved. Each edit makes up
/// for that once, and so does hanging a child in a lane.
#[derive(Debug, Default)]
pub(crate) struct TreeStamps {
    pub nodes: Stamps<1>,
    pub leaves: Stamps<1>,
    pub handles: Stamps<32>,
    is_sealed: bool,
}

impl TreeStamps {
    /// Whether writes need to be noted.
    #[inline(always)]
    pub fn is_in_use(&self) -> bool {
        self.is_sealed
    }

    pub fn forget(&mut self) {
        self.is_sealed = false;
        self.nodes.forget();
        self.leaves.forget();
        self.handles.forget();
    }

    pub fn reserved(&self) -> usize {
        self.nodes.reserved() + self.leaves.reserved() + self.handles.reserved()
    }
}

impl<B: Space> Editor<B> {
    /// Notes what a box that comes or goes has written: its slot, the handle now there, and the counts above.
    pub(super) fn touch_slot(&mut self, slot: usize) {
        if self.stamps.is_in_use() {
            self.stamps.leaves.touch(slot / LEAF_CAPACITY);
            self.stamps.handles.touch(self.arena.ids[slot].index() as usize);
            let mut node = self.leaves[slot / LEAF_CAPACITY].place.node();
            while node != 0 {
                node = self.branch_mut(node).parent.node();
            }
            self.stamps.nodes.touch(0);
        }
    }

    /// Notes that any box of a leaf may have come from elsewhere.
    pub(super) fn touch_members(&mut self, leaf: Link) {
        self.stamps.leaves.touch(leaf.position());
        for handle in &self.arena.ids[self.arena.borrow().geometry.run(leaf)] {
            self.stamps.handles.touch(handle.index() as usize);
        }
    }

    /// Stamps what has changed, so that later copies can skip it for as long as it stays the same.
    pub(crate) fn seal(&mut self, stamp: u64) {
        self.stamps.is_sealed = true;
        self.stamps.nodes.seal(self.cells.len(), stamp);
        self.stamps.leaves.seal(self.leaves.len(), stamp);
        self.stamps.handles.seal(self.slots.len(), stamp);
    }

    /// Working memory is not copied.
    pub(crate) fn copy_from(&mut self, source: &Self) {
        let Self { arena, cells, leaves, slots, stamps, .. } = source;
        self.stamps.nodes.copy_from(&stamps.nodes, |part| {
            copy_part(&mut self.arena.nodes, &arena.nodes, &part, 1);
            copy_part(&mut self.arena.branches, &arena.branches, &part, 1);
            copy_part(&mut self.arena.lane_filters, &arena.lane_filters, &part, 1);
            copy_part(&mut self.cells, cells, &part, 1);
        });
        self.stamps.leaves.copy_from(&stamps.leaves, |part| {
            copy_part(&mut self.arena.coords, &arena.coords, &part, B::ROWS * LEAF_CAPACITY);
            copy_part(&mut self.arena.ids, &arena.ids, &part, LEAF_CAPACITY);
            copy_part(&mut self.leaves, leaves, &part, 1);
        });
        self.stamps.handles.copy_from(&stamps.handles, |part| {
            copy_part(&mut self.slots, slots, &part, 1);
            copy_part(&mut self.arena.filters, &arena.filters, &part, 1);
        });
        self.copy_lists_from(source);
    }

    /// Copies all but the large arrays and their stamps.
    pub(crate) fn copy_lists_from(&mut self, source: &Self) {
        self.free_nodes.clone_from(&source.free_nodes);
        self.free_leaves.clone_from(&source.free_leaves);
        self.history.copy_from(&source.history);
        self.stamps.is_sealed = source.stamps.is_sealed;
        self.edits = source.edits;
    }
}
