//! A tree as its readers see it: borrowed slices of nodes and leaves, whoever owns them.

use core::ops::Range;

use fearless_simd::Simd;
use smallvec::{SmallVec, smallvec};

use crate::geometry::block::Block;
use crate::geometry::bounds::Bounds;
use crate::geometry::space::{Space, precompiled};
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::storage::filter::{Filter, LaneFilters, StoredFilter};
use crate::storage::id::Id;
use crate::storage::leaf::Leaf;
use crate::storage::link::{LEAF_CAPACITY, Link, Place, Spacing};
use crate::storage::node::{Branch, Node};
use crate::support::prefetch::{is_far_past_cache, prefetch, prefetch_address, prefetch_bytes};

/// The shape of a tree and its boxes, which it knows by slot.
///
/// A leaf of `n` slots keeps its coordinates together, as rows of `n`. Kernels read whole vectors and mask what
/// lies past a row, so a packed tree's arrays end in [`LEAF_CAPACITY`] spare slots.
#[derive(Clone, Copy)]
pub struct Geometry<'a, B: Space> {
    pub nodes: &'a [Node<B>],
    pub branches: &'a [Branch],
    pub coords: &'a [B::Float],
    pub spacing: Spacing,
    /// The lane of the anchor in which the root hangs.
    pub root_lane: usize,
    /// For each node, unless every box has the default filter.
    pub lane_filters: &'a [LaneFilters],
    /// A query may skip the lanes whose categories have none of these bits, unless all are set.
    wanted: u64,
    /// Where the ids are, to fetch them ahead without knowing their type.
    ids_address: usize,
    id_size: usize,
}

/// A tree's geometry, and the id in each slot.
#[derive(Clone, Copy)]
pub struct View<'a, B: Space, I> {
    pub geometry: Geometry<'a, B>,
    pub ids: &'a [I],
    /// For the index of each id, unless every box has the default filter.
    pub filters: &'a [StoredFilter],
}

impl<'a, B: Space, I: Id> View<'a, B, I> {
    #[inline(always)]
    pub fn new(nodes: &'a [Node<B>], branches: &'a [Branch], coords: &'a [B::Float], ids: &'a [I]) -> Self {
        let ids_address = ids.as_ptr().addr();
        let geometry = Geometry {
            nodes,
            branches,
            coords,
            spacing: I::SPACING,
            root_lane: 0,
            lane_filters: &[],
            wanted: u64::MAX,
            ids_address,
            id_size: size_of::<I>(),
        };
        Self { geometry, ids, filters: &[] }
    }

    #[inline(always)]
    pub fn with_filters(self, lane_filters: &'a [LaneFilters], filters: &'a [StoredFilter]) -> Self {
        Self { geometry: Geometry { lane_filters, ..self.geometry }, filters, ..self }
    }

    /// The tree that hangs in a lane of the anchor.
    #[inline(always)]
    pub fn below(self, root_lane: usize) -> Self {
        Self { geometry: Geometry { root_lane, ..self.geometry }, ..self }
    }

    #[inline(always)]
    pub fn filter(&self, id: I) -> Filter {
        self.filters.get(id.to_index()).map_or(Filter::DEFAULT, |filter| filter.get())
    }

    /// The union of the filters in a leaf, or of those of a node's lanes.
    pub fn summary(&self, link: Link) -> Filter {
        let summary = if link.is_leaf() {
            self.ids[self.geometry.run(link)].iter().map(|&id| self.filter(id)).reduce(Filter::union)
        } else {
            let filters = self.geometry.filters_of(link.index());
            self.geometry.nodes[link.index()]
                .children()
                .map(|(lane, _)| filters.get(lane))
                .reduce(Filter::union)
        };
        summary.unwrap_or_default()
    }

    /// The same tree for a query that wants only the categories of `mask`, unless it has none of those.
    #[inline]
    pub fn among(mut self, mask: u64) -> Option<Self> {
        if self.geometry.has_filters() {
            self.geometry.wanted = mask;
        }
        (mask == u64::MAX || self.geometry.filters_of(0).get(self.geometry.root_lane).category & mask != 0)
            .then_some(self)
    }
}

impl<'a, B: Space> Geometry<'a, B> {
    /// The same tree, with its spacing as a constant that the compiler can see.
    #[inline(always)]
    pub fn with_spacing(self, spacing: Spacing) -> Self {
        debug_assert_eq!(self.spacing, spacing);
        Self { spacing, ..self }
    }

    #[inline(always)]
    pub fn root(&self) -> Link {
        self.nodes.first().map_or(Link::NONE, |anchor| anchor.link(self.root_lane))
    }

    /// The lanes of the anchor in which a tree hangs.
    #[inline(always)]
    pub fn roots(&self) -> LaneMask {
        self.nodes.first().map_or(LaneMask::NONE, Node::used_lanes_anywhere)
    }

    #[inline(always)]
    pub fn has_filters(&self) -> bool {
        !self.lane_filters.is_empty()
    }

    #[inline(always)]
    pub fn filters_of(&self, node: usize) -> &'a LaneFilters {
        self.lane_filters.get(node).unwrap_or(&LaneFilters::DEFAULT)
    }

    /// Whether a query is to skip some categories.
    #[inline(always)]
    pub fn is_selective(&self) -> bool {
        self.wanted != u64::MAX
    }

    /// The lanes of a node that a query may not skip.
    #[inline(always)]
    pub fn wanted_lanes<S: Simd>(&self, simd: S, node: usize) -> LaneMask {
        if self.is_selective() { self.filters_of(node).among(simd, self.wanted) } else { !LaneMask::NONE }
    }

    /// The lanes of a node that may hold a partner for `filter`. In a search without filters, there is none to give.
    #[inline(always)]
    pub fn lanes_allowing<S: Simd>(&self, simd: S, node: usize, filter: &Option<Filter>) -> LaneMask {
        match filter {
            Some(filter) => self.filters_of(node).allowing(simd, filter),
            None => !LaneMask::NONE,
        }
    }

    /// The number of boxes.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.count(self.root())
    }

    /// About the number of boxes below all the roots, for a guess at what is in the cache.
    #[inline(always)]
    pub fn rough_len(&self) -> usize {
        let slots = self.coords.len() / B::ROWS;
        if self.spacing == Spacing::Packed { slots } else { slots / 3 * 2 }
    }

    /// The number of boxes below a link.
    #[inline(always)]
    pub fn count(&self, link: Link) -> usize {
        match link {
            Link::NONE => 0,
            _ if link.is_leaf() => link.len(),
            _ => self.branches[link.index()].count as usize,
        }
    }

    #[inline(always)]
    pub fn leaf(&self, link: Link) -> Leaf<'a, B> {
        let first = self.spacing.first_slot(link);
        let start = B::ROWS * first;
        let floats = &self.coords[start..start + B::ROWS * LEAF_CAPACITY];
        Leaf { block: Block::new(floats, self.spacing.slots(link)), first, len: link.len() }
    }

    /// The slots of a leaf, or of all below a node of a packed tree.
    #[inline(always)]
    pub fn run(&self, link: Link) -> Range<usize> {
        let first = if link.is_leaf() {
            self.spacing.first_slot(link)
        } else {
            debug_assert_eq!(self.spacing, Spacing::Packed);
            self.branches[link.index()].first as usize
        };
        first..first + self.count(link)
    }

    /// The box around what a node or leaf holds.
    #[inline]
    pub fn bounds(&self, link: Link) -> B {
        precompiled!(measure as fn(&Geometry<'_, B>, Link) -> B)(self, link)
    }

    /// Whether it is large enough for a query to gain by fetching ahead.
    #[inline(always)]
    pub fn outgrows_cache(&self) -> bool {
        is_far_past_cache::<B>(self.coords.len() / B::ROWS)
    }

    /// Starts to fetch what a copy of its [`run`](Self::run) first reads.
    #[inline(always)]
    pub fn prefetch_run(&self, link: Link) {
        if link.is_leaf() { self.prefetch_ids(link) } else { prefetch(self.branches, link.index()) }
    }

    /// Starts to fetch the boxes and ids of a leaf.
    #[inline(always)]
    pub fn prefetch_leaf(&self, leaf: Link) {
        let address = self.coords.as_ptr().addr() + size_of::<B>() * self.spacing.first_slot(leaf);
        prefetch_bytes(address, size_of::<B>() * LEAF_CAPACITY);
        self.prefetch_ids(leaf);
    }

    /// Starts to fetch the ids of a leaf, so that they arrive with its boxes.
    #[inline(always)]
    pub fn prefetch_ids(&self, leaf: Link) {
        for lane in [0, leaf.len() / 2, leaf.len() - 1] {
            prefetch_address(self.ids_address + (self.spacing.first_slot(leaf) + lane) * self.id_size);
        }
    }

    /// Where a node or a leaf hangs. A leaf does not know, so it is searched for.
    pub fn place_of(&self, link: Link) -> Place {
        if link.is_node() {
            return self.branches[link.index()].parent;
        }
        let bounds = self.bounds(link);
        let mut nodes: SmallVec<[usize; 32]> = smallvec![0];
        while let Some(node) = nodes.pop() {
            for (lane, child) in self.nodes[node].children() {
                if child == link {
                    return Place::new(node, lane);
                } else if child.is_node() && self.nodes[node].get(lane).contains(&bounds) {
                    nodes.push(child.index());
                }
            }
        }
        unreachable!("every leaf lies within the lanes above it")
    }

    /// Visits the nodes and leaves depth first, with their depths. The visitor says whether to enter a node.
    pub fn walk(&self, mut enter: impl FnMut(Link, usize) -> bool) {
        let mut stack: SmallVec<[(Link, u32); 128]> = smallvec![(self.root(), 0)];
        while let Some((link, depth)) = stack.pop() {
            if link != Link::NONE && enter(link, depth as usize) && link.is_node() {
                stack.extend(self.nodes[link.index()].children().rev().map(|(_, child)| (child, depth + 1)));
            }
        }
    }
}

fn measure<B: Space>(tree: &Geometry<'_, B>, link: Link) -> B {
    dispatch!(simd => {
        if link.is_leaf() { tree.leaf(link).bounds(simd) } else { tree.nodes[link.index()].bounds(simd) }
    })
}
