//! Splits a leaf or a node that is full at its first digit, and hands both halves to its parent, as a B-tree does.

use quadrille_pool::Handle;

use crate::edit::editor::Editor;
use crate::edit::lanes::Child;
use crate::geometry::cell::Cell;
use crate::geometry::key::{Key, Rank};
use crate::geometry::space::Space;
use crate::lanes::LANES;
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::storage::link::{LEAF_CAPACITY, Link, Place};

/// The first digit at which any of some keys parts from `first`, and those that do so there.
#[inline(always)]
fn first_split<B: Space, const N: usize>(first: &Key<B>, key: impl Fn(usize) -> Key<B>) -> (Rank, LaneMask) {
    dispatch!(_simd => {
        let ranks: [Rank; N] = first.divergences(key);
        let rank = ranks.into_iter().fold(Rank::COINCIDENT, Rank::max);
        (rank, LaneMask::from_fn(N, #[inline(always)] |at| ranks[at] == rank))
    })
}

impl<B: Space> Editor<B> {
    /// Makes two leaves of a full one and one more box.
    ///
    /// Where all the keys are the same, the new box is alone in the first. Later ones then find room there.
    #[inline(never)]
    pub(super) fn split_leaf(&mut self, place: Place, handle: Handle, aabb: B) {
        let old = self.link(place).position();
        let first = old * LEAF_CAPACITY;
        let key = Key::of(&aabb);
        let old_cell = self.leaves[old].cell;
        let full = self.geometry().leaf(self.link(place));
        let (rank, others) = first_split::<B, LEAF_CAPACITY>(
            &key,
            #[inline(always)]
            |lane| old_cell.key_of(&full.get(lane)),
        );

        // Those on the new box's side move to a new leaf with it, and the last of the rest fill their slots.
        let new = self.new_leaf();
        let leaving = !others;
        self.put(new * LEAF_CAPACITY, handle, aabb);
        for (at, lane) in leaving.enumerate() {
            self.shift(first + lane, new * LEAF_CAPACITY + 1 + at);
        }
        let kept = LaneMask::below(others.len());
        for (from, to) in (others & !kept).zip(leaving & kept) {
            self.shift(first + from, first + to);
        }

        let halves = [Link::leaf(new, 1 + leaving.len()), Link::leaf(old, others.len())].map(|link| {
            let cell = Cell::half(&old_cell.key_of(&self.read(link.position() * LEAF_CAPACITY)), rank);
            Child { link, bounds: self.leaf_bounds(link), cell }
        });
        self.grow_above(place.node(), aabb);
        if let Some(extra) = self.replace(place, halves, 0) {
            self.add_child(place.node(), extra);
        }
    }

    /// Gives a node one more child, whose boxes it has counted and holds within its bounds already.
    pub(super) fn add_child(&mut self, mut node: usize, mut child: Child<B>) {
        loop {
            let used = self.used_lanes(node);
            if used.len() < LANES {
                return self.attach(Place::new(node, (!used).lowest()), child);
            }
            let branch = self.arena.branches[node];
            let halves = self.split_node(node, child);
            let Some(extra) = self.replace(branch.parent, halves, branch.height) else { return };
            node = branch.parent.node();
            child = extra;
        }
    }

    /// Puts the halves of what was in a place, which had this height, in its stead. If they are to lie side by
    /// side, the second is returned for the place's node to take.
    fn replace(&mut self, place: Place, halves: [Child<B>; 2], height: u16) -> Option<Child<B>> {
        // Removals do not lower a node, so endless edits could raise one without end.
        let above = height.saturating_add(1);
        // A new node between costs no height if the parent is higher than it needs to be for them.
        if place.is_root() || self.arena.branches[place.node()].height > above {
            let between = self.new_parent(&halves, above);
            self.attach(place, between);
            return None;
        }
        self.attach(place, halves[0]);
        Some(halves[1])
    }

    /// Frees a full node, and deals its children and one more into two halves.
    #[inline(never)]
    fn split_node(&mut self, node: usize, extra: Child<B>) -> [Child<B>; 2] {
        let height = self.arena.branches[node].height;
        let mut children = [extra; LANES + 1];
        for (lane, child) in children[..LANES].iter_mut().enumerate() {
            *child = self.detach(Place::new(node, lane));
        }
        self.free_nodes.push(node as u32);

        let all = LaneMask::below(children.len());
        let others = match first_split::<B, { LANES + 1 }>(&children[0].cell.sample(), |at| {
            children[at].cell.sample()
        }) {
            (Rank::COINCIDENT, _) => all & !LaneMask::below(LANES / 4),
            (_, others) => others,
        };
        [all & !others, others].map(|members| {
            let mut half = children;
            half.iter_mut().zip(members).for_each(|(child, member)| *child = children[member]);
            if members.len() == 1 { half[0] } else { self.new_parent(&half[..members.len()], height) }
        })
    }
}
