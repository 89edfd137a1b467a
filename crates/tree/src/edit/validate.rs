//! Checks what editing relies on, beyond what makes the arrays a tree.

use quadrille_pool::Handle;

use crate::edit::editor::Editor;
use crate::geometry::bounds::Bounds;
use crate::geometry::cell::Cell;
use crate::geometry::key::{Key, Rank};
use crate::geometry::space::Space;
use crate::lanes::LANES;
use crate::storage::link::{Link, Place};
use crate::storage::validate::validate_shape;
use crate::support::error::{Error, ensure};

impl<B: Space> Editor<B> {
    /// Checks every invariant, and that `owns` accepts each handle.
    pub(crate) fn validate(&self, owns: &dyn Fn(Handle) -> bool) -> Result<(), Error> {
        let mut leaves = 0;
        let nodes = validate_shape(self.arena.borrow(), |place, leaf| {
            leaves += 1;
            let child = self.child(place);
            let info = &self.leaves[child.link.position()];
            let agrees = info.place == place && info.cell == child.cell && info.bounds == child.bounds;
            ensure(agrees, "a leaf and its lane disagree")?;
            ensure(!place.is_root() || info.cell == Cell::everything(), "the only leaf refuses some boxes")?;
            for (lane, slot) in leaf.lanes().zip(leaf.first..) {
                let handle = self.arena.ids[slot];
                ensure(owns(handle), "a leaf has a handle that names nothing")?;
                ensure(self.slot_of(handle) == slot, "a handle does not know its slot")?;
                let aabb = leaf.get(lane);
                if self.history.is_kept {
                    let (earlier, mark) = (self.earlier(slot), self.history.marks[child.link.position()]);
                    ensure(mark.moved.0 >> lane & 1 == 1 || earlier == aabb, "a box moved unnoticed")?;
                    ensure(info.bounds.contains(&earlier), "an earlier box lies outside its leaf")?;
                }
                let key = if self.history.is_kept { info.cell.key_of(&aabb) } else { Key::of(&aabb) };
                ensure(info.cell.contains(&key), "a box is outside its cell")?;
            }
            Ok(())
        })?;
        (1..self.cells.len()).try_for_each(|node| self.check_cells(node))?;

        let is_unused = |&node: &u32| self.used_lanes(node as usize).is_empty();
        ensure(self.free_nodes.iter().all(is_unused), "a node is both used and free")?;
        ensure(nodes + self.free_nodes.len() == self.cells.len(), "a node is neither used nor free")?;
        ensure(
            self.free_leaves.iter().all(|&leaf| self.len_of(leaf as usize) == 0),
            "a leaf is both used and free",
        )?;
        ensure(leaves + self.free_leaves.len() == self.leaves.len(), "a leaf is neither used nor free")
    }

    /// Checks that the cells of a node's lanes lie within its own, and apart from each other.
    fn check_cells(&self, node: usize) -> Result<(), Error> {
        let parent = self.arena.branches[node].parent;
        for place in (0..LANES).map(|lane| Place::new(node, lane)) {
            let cell = self.cell(place);
            if self.link(place) == Link::NONE {
                ensure(cell == Cell::nothing(), "an empty lane has a cell")?;
                continue;
            }
            ensure(parent.is_root() || self.cell(parent).covers(&cell), "a cell is outside its parent")?;
            let is_by_count = cell == Cell::around(&cell.sample(), Rank::COINCIDENT);
            let others = self.used_lanes(node).filter(|&lane| lane != place.lane());
            for other in others.map(|lane| self.cell(Place::new(node, lane))) {
                ensure(!cell.contains(&other.sample()) || is_by_count && cell == other, "two cells overlap")?;
            }
        }
        Ok(())
    }
}
