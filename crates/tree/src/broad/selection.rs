//! The proxies that a query looks at: all of them, or those of one side and some categories.

use quadrille_pool::Handle;

use crate::broad::layers::FIXED_ROOTS;
use crate::broad::state::Proxies;
use crate::edit::editor::Editor;
use crate::geometry::space::Space;
use crate::lanes::mask::LaneMask;
use crate::query::source::{Source, WholeTree};
use crate::storage::view::View;

impl<B: Space> Source<B> for Proxies<B> {
    type Id = Handle;

    #[inline]
    fn views(&self) -> impl Iterator<Item = View<'_, B, Handle>> {
        views_of(&self.trees, self.trees.roots())
    }
}

#[inline]
fn views_of<B: Space>(trees: &Editor<B>, roots: LaneMask) -> impl Iterator<Item = View<'_, B, Handle>> {
    roots.map(|root| trees.view().below(root))
}

/// Which proxies a query looks at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Side {
    /// All of them.
    #[default]
    Both,
    /// Those that are not fixed.
    Moving,
    /// Those that are.
    Fixed,
}

/// The proxies of one side whose categories have a bit of a mask, from [`among`](crate::BroadPhase::among).
#[derive(Clone, Copy, Debug)]
pub struct Selection<'a, B: Space> {
    trees: &'a Editor<B>,
    roots: LaneMask,
    mask: u64,
}

impl<'a, B: Space> Selection<'a, B> {
    #[inline]
    pub(crate) fn new(proxies: &'a Proxies<B>, side: Side, mask: u64) -> Self {
        let roots = match side {
            Side::Both => !LaneMask::NONE,
            Side::Moving => !FIXED_ROOTS,
            Side::Fixed => FIXED_ROOTS,
        };
        Self { trees: &proxies.trees, roots: roots & proxies.trees.roots(), mask }
    }
}

impl<B: Space> Source<B> for Selection<'_, B> {
    type Id = Handle;
    const FILTERS: bool = true;

    #[inline]
    fn views(&self) -> impl Iterator<Item = View<'_, B, Handle>> {
        views_of(self.trees, self.roots).filter_map(|view| view.among(self.mask))
    }

    #[inline]
    fn admits(&self, handle: Handle) -> bool {
        // A full mask admits all, and spares a cache miss for each hit.
        self.mask == u64::MAX || self.trees.view().filter(handle).category & self.mask != 0
    }
}
