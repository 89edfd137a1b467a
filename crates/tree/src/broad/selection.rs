//! The proxies that a query looks at: all of them, or those of one side and some categories.

use quadrille_pool::Handle;

use crate::broad::proxy::{FIXED, FIXED_SENSORS, MOVING, Record};
use crate::broad::state::Proxies;
use crate::edit::editor::Editor;
use crate::geometry::space::Space;
use crate::query::source::{Source, WholeTree};
use crate::storage::view::View;

impl<B: Space> Source<B> for Proxies<B> {
    type Id = Handle;

    #[inline]
    fn views(&self) -> impl Iterator<Item = View<'_, B, Handle>> {
        views_of(&self.trees)
    }
}

#[inline]
fn views_of<B: Space>(trees: &[Editor<B>]) -> impl Iterator<Item = View<'_, B, Handle>> {
    trees.iter().map(WholeTree::view).filter(|view| view.geometry.len() > 0)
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
    trees: &'a [Editor<B>],
    records: &'a [Record],
    mask: u64,
}

impl<'a, B: Space> Selection<'a, B> {
    #[inline]
    pub(crate) fn new(proxies: &'a Proxies<B>, side: Side, mask: u64) -> Self {
        let trees = match side {
            Side::Both => &proxies.trees[..],
            Side::Moving => &proxies.trees[MOVING..FIXED],
            Side::Fixed => &proxies.trees[FIXED..FIXED_SENSORS + 1],
        };
        Self { trees, records: &proxies.records, mask }
    }
}

impl<B: Space> Source<B> for Selection<'_, B> {
    type Id = Handle;
    const FILTERS: bool = true;

    #[inline]
    fn views(&self) -> impl Iterator<Item = View<'_, B, Handle>> {
        views_of(self.trees).filter_map(|view| view.among(self.mask))
    }

    #[inline]
    fn admits(&self, handle: Handle) -> bool {
        // A full mask admits all, and spares a cache miss for each hit.
        self.mask == u64::MAX || self.records[handle.index() as usize].category & self.mask != 0
    }
}
