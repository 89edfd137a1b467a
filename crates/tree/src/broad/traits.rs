//! The standard traits of the broad phase.

use core::fmt;
use core::ops::{Deref, Index, IndexMut};

use super::state::Proxies;
use crate::buffer::OnUnwind;
use crate::{BroadPhase, Handle, Search};

impl<T> Deref for BroadPhase<T> {
    type Target = Search<Proxies>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.proxies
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
        let unfinished = OnUnwind(self, |broad: &mut Self| {
            (broad.proxies, broad.removed, broad.reported) = Default::default();
            broad.values.clear();
        });
        unfinished.0.values.clone_from(&source.values);
        core::mem::forget(unfinished);
        self.proxies.0.copy_from(&source.proxies.0);
        self.removed.clone_from(&source.removed);
        self.reported.clone_from(&source.reported);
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
        &self.values[handle]
    }
}

/// Panics where [`get_mut`](BroadPhase::get_mut) gives `None`.
impl<T> IndexMut<Handle> for BroadPhase<T> {
    #[inline]
    fn index_mut(&mut self, handle: Handle) -> &mut T {
        &mut self.values[handle]
    }
}
