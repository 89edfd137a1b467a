//! A read-only look at one node or leaf, for drawing, profiling and traversals of your own.

use core::fmt;
use core::ops::Range;

use crate::geometry::bounds::Bounds;
use crate::geometry::d2::aabb::Aabb;
use crate::geometry::grid;
use crate::geometry::key::{Key, Phase};
use crate::geometry::space::{MAX_AXES, Space};
use crate::lanes::LANES;
use crate::lanes::mask::LaneMask;
use crate::storage::id::Id;
use crate::storage::link::Link;
use crate::storage::node::{Branch, Node};
use crate::storage::view::{Geometry, View};

/// A node or a leaf of a tree, from [`root`](crate::Search::root), [`walk`](crate::Search::walk) or
/// [`traced`](crate::Search::traced).
#[derive(Clone, Copy)]
pub struct Part<'a, I, B: Space = Aabb> {
    // Less than a whole view, since a traversal copies them for each child.
    nodes: &'a [Node<B>],
    branches: &'a [Branch],
    coords: &'a [B::Float],
    ids: &'a [I],
    link: Link,
    /// Its index, unless it was not reached through its parent.
    index: Option<u32>,
}

/// The children of a node have the indices from this one on. The root has 0.
#[inline]
pub(super) fn first_child_index(node: usize) -> usize {
    1 + LANES * (node - 1)
}

impl<'a, I: Id, B: Space> Part<'a, I, B> {
    #[inline]
    pub(crate) fn root(view: View<'a, B, I>) -> Option<Self> {
        let link = view.geometry.root();
        (link != Link::NONE).then_some(Self { index: Some(0), ..Self::unplaced(view, link) })
    }

    #[inline]
    pub(crate) fn unplaced(view: View<'a, B, I>, link: Link) -> Self {
        let Geometry { nodes, branches, coords, .. } = view.geometry;
        Self { nodes, branches, coords, ids: view.ids, link, index: None }
    }

    #[inline(always)]
    fn geometry(&self) -> Geometry<'a, B> {
        View::new(self.nodes, self.branches, self.coords, self.ids).geometry
    }

    /// Its position in the array that [`fold`](crate::Search::fold) fills, until the tree is next changed.
    #[inline]
    pub fn index(&self) -> usize {
        self.index.map_or_else(|| self.find_index(), |index| index as usize)
    }

    fn find_index(&self) -> usize {
        let tree = self.geometry();
        let place = tree.place_of(self.link);
        if place.is_root() {
            return 0;
        }
        let elder = tree.nodes[place.node()].children().take_while(|&(lane, _)| lane < place.lane());
        first_child_index(place.node()) + elder.count()
    }

    /// The parts that a node holds, whose indices follow each other. A leaf has none.
    #[inline]
    pub fn children(&self) -> impl Iterator<Item = Self> + Clone + use<'a, I, B> {
        let parent = *self;
        let node = self.nodes.get(self.link.index());
        let links = node.map_or(&[Link::NONE.0; LANES], Node::words);
        let used = node.map_or(LaneMask::NONE, Node::used_lanes_anywhere);
        let first = if self.is_leaf() { 0 } else { first_child_index(self.link.index()) as u32 };
        used.zip(first..).map(move |(lane, index)| Self {
            link: Link(links[lane % LANES]),
            index: Some(index),
            ..parent
        })
    }

    pub(super) fn child_indices(&self) -> Range<usize> {
        let first = self.children().next().map_or(0, |child| child.index());
        first..first + self.children().count()
    }

    /// Tells it from the other parts of its tree, until the tree is next changed.
    pub fn key(&self) -> u32 {
        self.link.0
    }

    /// Whether it holds boxes rather than other parts.
    #[inline]
    pub fn is_leaf(&self) -> bool {
        self.link.is_leaf()
    }

    /// The number of boxes in it and below it.
    #[inline]
    pub fn count(&self) -> usize {
        self.geometry().count(self.link)
    }

    /// A box around all of them.
    pub fn bounds(&self) -> B {
        self.geometry().bounds(self.link)
    }

    /// The square or cube that it divides, by halving it again and again into as many as 16 parts. For all of
    /// space that is [`Aabb::EVERYWHERE`].
    ///
    /// A leaf has none, and neither has a node of boxes that are too large for their cell's parts, or that share
    /// one centre. In a tree that was refitted, it is the cell that the node's first box is in now.
    pub fn cell(&self) -> Option<B> {
        let tree = self.geometry();
        let rank = tree.branches.get(self.link.index())?.rank;
        let first_child = |link: &Link| Some(tree.nodes.get(link.index())?.children().next()?.1);
        let leaf = core::iter::successors(Some(self.link), first_child).last()?;
        let center = Key::of(&tree.leaf(leaf).get(0)).center;
        (rank.phase() == Phase::Position)
            .then(|| B::from_intervals(|axis| grid::ends(center[axis], rank.exponent())))
    }

    /// The objects of a leaf, with their boxes. A node has none of its own.
    #[inline]
    pub fn boxes(&self) -> impl Iterator<Item = (I, B)> + use<'a, I, B> {
        let tree = self.geometry();
        let (slots, stride) =
            if self.is_leaf() { (tree.run(self.link), tree.spacing.slots(self.link)) } else { (0..0, 0) };
        let ids = &self.ids[slots.clone()];
        // Rows that are as long as the ids spare the loop its bounds checks.
        let rows: [_; 2 * MAX_AXES] = core::array::from_fn(|row| {
            &self.coords[B::ROWS * slots.start + row % B::ROWS * stride..][..ids.len()]
        });
        (0..ids.len()).map(move |lane| (ids[lane], B::from_rows(|row| rows[row][lane])))
    }
}

impl<I: Id, B: Space> fmt::Debug for Part<'_, I, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = if self.is_leaf() { "Leaf" } else { "Node" };
        f.debug_struct(name).field("count", &self.count()).field("bounds", &self.bounds()).finish()
    }
}
