//! The nodes' side of an edit: taking nodes from the free list, and moving children in and out of their lanes.

use bytemuck::Zeroable;

use crate::edit::editor::{Editor, LeafInfo};
use crate::edit::slots::lengthen;
use crate::geometry::bounds::Bounds;
use crate::geometry::cell::{Cell, ClassRange};
use crate::geometry::key::{Key, Rank};
use crate::geometry::space::Space;
use crate::lanes::LANES;
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::storage::link::{Link, Place};
use crate::storage::node::{Branch, Node};

/// All that a lane holds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Child<B> {
    pub link: Link,
    pub bounds: B,
    pub cell: Cell<B>,
}

impl<B: Space> Child<B> {
    pub fn none() -> Self {
        Self { link: Link::NONE, bounds: B::nowhere(), cell: Cell::nothing() }
    }
}

#[inline(always)]
fn cell_in<B: Space>(cells: &Node<B>, lane: usize) -> Cell<B> {
    Cell { centers: cells.get(lane), classes: ClassRange(cells.words()[lane]) }
}

impl<B: Space> LeafInfo<B> {
    /// The number of boxes in the leaf with this number, which is 0 if it is free.
    #[inline]
    pub fn len_in(&self, nodes: &[Node<B>], leaf: usize) -> usize {
        let link = nodes.get(self.place.node()).map(|node| node.link(self.place.lane()));
        link.filter(|link| link.is_leaf() && link.position() == leaf).map_or(0, Link::len)
    }
}

impl<B: Space> Editor<B> {
    #[inline(always)]
    pub(super) fn link(&self, place: Place) -> Link {
        self.arena.nodes[place.node()].link(place.lane())
    }

    #[inline(always)]
    pub(super) fn set_link(&mut self, place: Place, link: Link) {
        self.arena.nodes[place.node()].set_word(place.lane(), link.0);
    }

    #[inline(always)]
    pub(super) fn set_bounds(&mut self, place: Place, bounds: B) {
        self.arena.nodes[place.node()].set(place.lane(), bounds);
        self.stamps.nodes.touch(place.node());
    }

    #[inline(always)]
    pub(super) fn branch_mut(&mut self, node: usize) -> &mut Branch {
        self.stamps.nodes.touch(node);
        &mut self.arena.branches[node]
    }

    #[inline(always)]
    pub(super) fn cell(&self, place: Place) -> Cell<B> {
        cell_in(&self.cells[place.node()], place.lane())
    }

    #[inline]
    pub(super) fn child(&self, place: Place) -> Child<B> {
        let bounds = self.arena.nodes[place.node()].get(place.lane());
        Child { link: self.link(place), bounds, cell: self.cell(place) }
    }

    /// The lanes of a node that hold children.
    #[inline]
    pub(super) fn used_lanes(&self, node: usize) -> LaneMask {
        self.arena.nodes[node].used_lanes_anywhere()
    }

    /// Hangs a child in a place, in place of what was there. The boxes and counts above stay as they are.
    #[inline]
    pub(super) fn attach(&mut self, place: Place, Child { link, bounds, cell }: Child<B>) {
        self.set_link(place, link);
        self.set_bounds(place, bounds);
        self.cells[place.node()].set(place.lane(), cell.centers);
        self.cells[place.node()].set_word(place.lane(), cell.classes.0);
        if link.is_leaf() {
            self.leaves[link.position()] = LeafInfo { place, cell, bounds };
            if self.stamps.is_in_use() {
                self.touch_members(link);
            }
        } else if link.is_node() {
            self.branch_mut(link.index()).parent = place;
        }
        if self.has_filters() {
            self.summarize(place);
        }
    }

    /// Empties a place, and gives what hung there.
    #[inline]
    pub(super) fn detach(&mut self, place: Place) -> Child<B> {
        let child = self.child(place);
        self.attach(place, Child::none());
        child
    }

    /// Takes a node without children.
    pub(super) fn new_node(&mut self) -> usize {
        let node = self.free_nodes.pop().map_or(self.cells.len(), |node| node as usize);
        if node == self.cells.len() {
            lengthen(&mut self.arena.nodes, node + 1, Node::empty());
            lengthen(&mut self.arena.branches, node + 1, Branch::zeroed());
            lengthen(&mut self.cells, node + 1, Node::empty());
            self.free_nodes.reserve(self.cells.capacity());
            if self.has_filters() {
                self.make_room_for_filters();
            }
        }
        debug_assert!(self.used_lanes(node).is_empty());
        node
    }

    /// Puts two or more children in a new node, and gives that as a child.
    pub(super) fn new_parent(&mut self, children: &[Child<B>], height: u16) -> Child<B> {
        debug_assert!((2..=LANES).contains(&children.len()));
        let node = self.new_node();
        let sample = children[0].cell.sample();
        let mut branch = Branch { height, rank: Rank::COINCIDENT, ..Branch::zeroed() };
        let mut bounds = B::nowhere();
        for (lane, &child) in children.iter().enumerate() {
            self.attach(Place::new(node, lane), child);
            branch.count += self.geometry().count(child.link) as u32;
            branch.rank = branch.rank.max(sample.divergence(&child.cell.sample()));
            bounds = bounds.union(&child.bounds);
        }
        *self.branch_mut(node) = branch;
        Child { link: Link::node(node), bounds, cell: Cell::around(&sample, branch.rank) }
    }

    /// Of some lanes of a node, those whose cells share the most digits with a key outside them, and the digit at
    /// which they part from it. If there is one such lane, it is the key's sibling in the trie.
    pub(super) fn nearest_lanes(&self, node: usize, among: LaneMask, key: &Key<B>) -> (LaneMask, Rank) {
        let cells = &self.cells[node];
        dispatch!(_simd => {
            let ranks: [Rank; LANES] = key.divergences(#[inline(always)] |lane| cell_in(cells, lane).sample());
            let mut least = Rank::top::<B::Float>();
            for lane in 0..LANES {
                least = least.min(if among.0 >> lane & 1 == 1 { ranks[lane] } else { Rank::top::<B::Float>() });
            }
            (among & LaneMask::from_fn(LANES, #[inline(always)] |lane| ranks[lane] == least), least)
        })
    }

    /// Makes the cell of a place hold all the keys that first differ from its own at `rank` or later.
    pub(super) fn widen(&mut self, place: Place, rank: Rank) {
        let child = self.child(place);
        self.attach(place, Child { cell: Cell::around(&child.cell.sample(), rank), ..child });
        if child.link.is_node() {
            self.branch_mut(child.link.index()).rank = rank;
        }
    }
}
