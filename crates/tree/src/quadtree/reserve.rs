//! Spawning from worker threads: handles now, objects later.

use crate::{Aabb, Error, Handle, Quadtree, Spares};

impl<T> Quadtree<T> {
    /// Sets aside a handle through a shared reference, so that objects which are spawned in a parallel pass can
    /// refer to each other. It reaches nothing until it is [filled](Self::fill).
    ///
    /// It takes no lock. Which thread gets which handle is not deterministic.
    #[must_use = "the slot stays reserved until it is filled or cancelled"]
    pub fn reserve_handle(&self) -> Option<Handle> {
        self.objects.reserve_handle()
    }

    /// Reserves handles until `spares` holds `count`, for a pass that borrows the tree mutably to draw on.
    pub fn restock(&mut self, spares: &mut Spares, count: usize) {
        self.objects.restock(spares, count);
    }

    /// Adds an object under a [reserved](Self::reserve_handle) handle.
    ///
    /// # Errors
    ///
    /// As for [`insert`](Self::insert), or if the handle is not waiting to be filled.
    pub fn fill(&mut self, handle: Handle, aabb: Aabb, value: T) -> Result<(), Error> {
        self.check_room(aabb)?;
        self.objects.fill(handle, value).map_err(|_| Error::StaleHandle(handle))?;
        self.tree.0.insert(handle, aabb);
        Ok(())
    }

    /// Frees the handles that were reserved and not filled, and gives their number.
    pub fn cancel_reservations(&mut self) -> usize {
        self.objects.cancel_reservations()
    }
}
