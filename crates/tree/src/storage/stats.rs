//! The size and shape of a tree.

use crate::geometry::space::Space;
use crate::storage::id::Id;
use crate::storage::link::LEAF_CAPACITY;
use crate::storage::view::View;

/// The size and shape of a tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The boxes stored.
    pub objects: usize,
    /// The inner nodes.
    pub nodes: usize,
    /// The leaves.
    pub leaves: usize,
    /// The most nodes above any leaf.
    pub depth: usize,
    /// The bytes in use by the tree.
    pub bytes: usize,
    /// The other bytes that it holds: spare capacity, and working memory kept between frames.
    pub scratch_bytes: usize,
}

impl Stats {
    /// How full the average leaf is, from 0 to 1.
    pub fn leaf_fill(&self) -> f64 {
        self.objects as f64 / (self.leaves.max(1) * LEAF_CAPACITY) as f64
    }

    /// Measures a tree whose owner uses `side_bytes` beside its arrays, and has `reserved` bytes in all.
    pub(crate) fn of<B: Space, I: Id>(view: View<'_, B, I>, side_bytes: usize, reserved: usize) -> Self {
        let tree = view.geometry;
        let arrays = size_of_val(tree.nodes) + size_of_val(tree.branches) + size_of_val(tree.coords);
        let filters = size_of_val(tree.lane_filters) + size_of_val(view.filters);
        let bytes = arrays + size_of_val(view.ids) + filters + side_bytes;
        let scratch_bytes = reserved.saturating_sub(bytes);
        let mut stats = Self { bytes, scratch_bytes, ..Self::default() };
        for tree in tree.roots().map(|root_lane| view.below(root_lane).geometry) {
            stats.objects += tree.len();
            tree.walk(|link, depth| {
                *if link.is_leaf() { &mut stats.leaves } else { &mut stats.nodes } += 1;
                stats.depth = stats.depth.max(depth);
                true
            });
        }
        stats
    }
}
