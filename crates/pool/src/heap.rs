//! The pool that grows on the heap.

use alloc::vec::Vec;
use core::ops::Range;

use crate::slot::{END, MAX_INHERITED_GENERATION, MAX_SLOTS, Slot};
use crate::{GenericPool, Storage};

/// A pool that grows like a `Vec`, up to `u32::MAX` slots. Most of its methods are on [`GenericPool`].
///
/// ```
/// let mut lives = quadrille_pool::Pool::new();
/// let (cat, moth) = (lives.insert(9), lives.insert(1));
/// lives.retain(|_, left| {
///     *left -= 1;
///     *left > 0
/// });
/// assert_eq!((lives.get(cat), lives.get(moth)), (Some(&8), None));
/// ```
pub type Pool<T> = GenericPool<T, Vec<Slot<T>>>;

impl<T> Storage<T> for Vec<Slot<T>> {
    fn capacity(&self) -> usize {
        Vec::capacity(self).min(MAX_SLOTS)
    }

    #[inline]
    fn can_grow(&self) -> bool {
        self.len() < MAX_SLOTS
    }

    #[inline]
    fn push(&mut self, slot: Slot<T>) {
        Vec::push(self, slot);
    }
}

impl<T> Pool<T> {
    /// The most slots, and so the most objects, that a pool can have.
    pub const MAX_SLOTS: usize = MAX_SLOTS;

    /// An empty pool. It does not allocate.
    pub const fn new() -> Self {
        Self::from_vacant(Vec::new(), END)
    }

    /// An empty pool with room for `capacity` objects.
    ///
    /// # Panics
    /// If that is more than [`MAX_SLOTS`](Self::MAX_SLOTS).
    pub fn with_capacity(capacity: usize) -> Self {
        let mut pool = Self::new();
        pool.reserve(capacity);
        pool
    }

    /// Makes room for `additional` more objects, counting free slots as room.
    ///
    /// # Panics
    /// If that takes more than [`MAX_SLOTS`](Self::MAX_SLOTS).
    pub fn reserve(&mut self, additional: usize) {
        self.settle();
        let taken = self.len() + self.ledger.reserved as usize + self.ledger.retired as usize;
        assert!(additional <= MAX_SLOTS - taken, "a pool has at most {MAX_SLOTS} slots");
        self.slots.reserve((taken + additional).saturating_sub(self.slots.len()));
    }

    /// Gives back spare capacity and the free slots after the last object or reservation. No object moves to
    /// another index, and stale handles stay stale. The remaining free slots are reused from the lowest
    /// index up.
    pub fn shrink_to_fit(&mut self) {
        self.settle();
        while let Some(slot @ &Slot::Vacant { generation, .. }) = self.slots.last()
            && slot.reservation(self.slots.len() - 1).is_none()
            && generation.get() <= MAX_INHERITED_GENERATION
        {
            self.ledger.fresh_generation = self.ledger.fresh_generation.max(generation);
            self.slots.pop();
        }
        self.relink();
        self.slots.shrink_to_fit();
    }
}

impl<T: Copy> Pool<T> {
    /// A piece of `clone_from`: it takes all that `source` knows but its slots, and of those only the ones in a range
    /// and any that this pool lacks. The pool is valid again once every slot that differs has been taken.
    #[doc(hidden)]
    pub fn copy_slots_from(&mut self, source: &Self, slots: Range<usize>) {
        let shared = self.slots.len().min(source.slots.len());
        self.slots.truncate(shared);
        self.slots.extend_from_slice(&source.slots[shared..]);
        let slots = slots.start.min(shared)..slots.end.min(shared);
        self.slots[slots.clone()].copy_from_slice(&source.slots[slots]);
        self.ledger = source.ledger;
        self.cursor.set(source.cursor.last());
    }
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self::new()
    }
}
