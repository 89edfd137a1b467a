//! The standard traits of the broad phase.

use core::fmt;
use core::ops::{Deref, Index, IndexMut};

use quadrille_pool::Handle;

use super::Aabb;
use super::broad::BroadPhase;
use crate::broad::state::Proxies;
use crate::query::search::Search;

impl<T> Deref for BroadPhase<T> {
    type Target = Search<Proxies<Aabb>, Aabb>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.core.search
    }
}

/// A clone goes on as its source would: the same calls give the same handles, pair ids and events.
impl<T: Clone> Clone for BroadPhase<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::new();
        copy.clone_from(self);
        copy
    }

    /// Rolls back to `source`. It allocates nothing if this one has been as large. If a value's `clone` panics,
    /// this one is left empty.
    fn clone_from(&mut self, source: &Self) {
        self.core.copy_from(&source.core);
    }
}

impl<T> Default for BroadPhase<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for BroadPhase<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BroadPhase")
            .field("len", &self.len())
            .field("pairs", &self.pair_count())
            .finish_non_exhaustive()
    }
}

/// Panics where [`get`](BroadPhase::get) gives `None`.
impl<T> Index<Handle> for BroadPhase<T> {
    type Output = T;

    #[inline]
    fn index(&self, handle: Handle) -> &T {
        &self.core.values[handle]
    }
}

/// Panics where [`get_mut`](BroadPhase::get_mut) gives `None`.
impl<T> IndexMut<Handle> for BroadPhase<T> {
    #[inline]
    fn index_mut(&mut self, handle: Handle) -> &mut T {
        &mut self.core.values_to_change(handle)[handle]
    }
}

/// A loaded broad phase goes on with the same handles, pair ids and events, pending edits included. No nodes
/// are saved, so regions may be answered in another order.
#[cfg(feature = "serde")]
impl<T: serde::Serialize> serde::Serialize for BroadPhase<T> {
    fn serialize<W: serde::Serializer>(&self, writer: W) -> Result<W::Ok, W::Error> {
        self.core.serialize(writer)
    }
}

/// It checks the contents, and builds in bulk.
#[cfg(feature = "serde")]
impl<'de, T: serde::Deserialize<'de>> serde::Deserialize<'de> for BroadPhase<T> {
    fn deserialize<R: serde::Deserializer<'de>>(reader: R) -> Result<Self, R::Error> {
        serde::Deserialize::deserialize(reader).map(|core| Self { core })
    }
}
