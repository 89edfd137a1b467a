//! The pool that lies in a fixed array.

use crate::slot::{END, FIRST, MAX_SLOTS, Slot};
use crate::{GenericPool, Storage};

/// A pool of `N` inline slots that never touches the heap. Most of its methods are on [`GenericPool`].
///
/// ```
/// let mut voices = quadrille_pool::StaticPool::<&str, 1>::new();
/// assert!(voices.try_insert("drum").is_ok());
/// assert_eq!(voices.try_insert("horn"), Err("horn"));
/// ```
pub type StaticPool<T, const N: usize> = GenericPool<T, [Slot<T>; N]>;

impl<T, const N: usize> Storage<T> for [Slot<T>; N] {
    fn capacity(&self) -> usize {
        N
    }

    fn can_grow(&self) -> bool {
        false
    }

    fn push(&mut self, _: Slot<T>) {
        unreachable!("an array cannot grow")
    }
}

impl<T, const N: usize> StaticPool<T, N> {
    /// An empty pool. It can initialise a `static`.
    pub const fn new() -> Self {
        const { assert!(N <= MAX_SLOTS, "a pool has at most u32::MAX slots") };
        let mut slots = [const { Slot::Vacant { generation: FIRST, next: END } }; N];
        let mut index = 1;
        while index < N {
            if let Slot::Vacant { next, .. } = &mut slots[index - 1] {
                *next = index as u32;
            }
            index += 1;
        }
        Self::from_vacant(slots, if N == 0 { END } else { 0 })
    }
}

impl<T, const N: usize> Default for StaticPool<T, N> {
    fn default() -> Self {
        Self::new()
    }
}
