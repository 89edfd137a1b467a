//! Walking the objects of a pool in index order, whole or in chunks.

use core::iter::FusedIterator;
use core::slice;

use crate::slot::{Open, Slot};
use crate::{GenericPool, Handle, Storage};

/// The handles and objects of a pool, from [`GenericPool::iter`].
pub type Iter<'a, T> = Counted<Entries<slice::Iter<'a, Slot<T>>>>;

/// The handles and mutable objects of a pool, from [`GenericPool::iter_mut`].
pub type IterMut<'a, T> = Counted<ChunkMut<'a, T>>;

/// The handles and objects taken out of a pool with the storage `S`.
pub type IntoIter<S> = Counted<Entries<<S as IntoIterator>::IntoIter>>;

/// The handles and mutable objects in a run of slots, from [`GenericPool::chunks_mut`].
pub type ChunkMut<'a, T> = Entries<slice::IterMut<'a, Slot<T>>>;

/// The occupants of a run of slots, the next of which has the given index.
#[derive(Clone)]
#[must_use = "iterators are lazy"]
pub struct Entries<I> {
    slots: I,
    index: usize,
}

impl<I: Iterator<Item: Open>> Iterator for Entries<I> {
    type Item = (Handle, <I::Item as Open>::Value);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.slots.find_map(|slot| {
            self.index += 1;
            slot.entry(self.index - 1)
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, self.slots.size_hint().1)
    }

    #[inline]
    fn fold<B, F: FnMut(B, Self::Item) -> B>(self, init: B, f: F) -> B {
        self.slots.enumerate().filter_map(|(offset, slot)| slot.entry(self.index + offset)).fold(init, f)
    }
}

impl<I: FusedIterator<Item: Open>> FusedIterator for Entries<I> {}

/// An iterator whose length is known from elsewhere.
#[derive(Clone)]
#[must_use = "iterators are lazy"]
pub struct Counted<I> {
    entries: I,
    remaining: usize,
}

impl<I> Counted<Entries<I>> {
    fn new(remaining: usize, slots: I) -> Self {
        Self { entries: Entries { slots, index: 0 }, remaining }
    }
}

impl<I: Iterator> Iterator for Counted<I> {
    type Item = I::Item;

    #[inline]
    fn next(&mut self) -> Option<I::Item> {
        self.entries.next().inspect(|_| self.remaining -= 1)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }

    #[inline]
    fn fold<B, F: FnMut(B, I::Item) -> B>(self, init: B, f: F) -> B {
        self.entries.fold(init, f)
    }
}

impl<I: Iterator> ExactSizeIterator for Counted<I> {}

impl<I: FusedIterator> FusedIterator for Counted<I> {}

impl<T, S: Storage<T>> GenericPool<T, S> {
    /// Every handle and its object, in index order.
    pub fn iter(&self) -> Iter<'_, T> {
        Counted::new(self.len(), self.slots.as_ref().iter())
    }

    /// Every handle and its object, in index order.
    pub fn iter_mut(&mut self) -> IterMut<'_, T> {
        Counted::new(self.len(), self.slots.as_mut().iter_mut())
    }

    /// Every handle, in index order.
    pub fn handles(&self) -> impl ExactSizeIterator<Item = Handle> + FusedIterator + Clone {
        self.iter().map(|(handle, _)| handle)
    }

    /// Every object, in index order.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &T> + FusedIterator + Clone {
        self.iter().map(|(_, value)| value)
    }

    /// Every object, in index order.
    pub fn values_mut(&mut self) -> impl ExactSizeIterator<Item = &mut T> + FusedIterator {
        self.iter_mut().map(|(_, value)| value)
    }

    /// Cuts the pool into disjoint runs of slots, for any threads to work on. Chunk `k` starts at the index
    /// `k * slots_per_chunk`, and may be empty. The chunks and their iterator are `Send` if `T` is.
    ///
    /// ```
    /// let mut ages: quadrille_pool::StaticPool<u32, 100> = (0..100).collect();
    /// std::thread::scope(|scope| {
    ///     for chunk in ages.chunks_mut(50) {
    ///         scope.spawn(|| chunk.for_each(|(_, age)| *age += 1));
    ///     }
    /// });
    /// assert!(ages.values().copied().eq(1..101));
    /// ```
    ///
    /// # Panics
    /// If `slots_per_chunk` is 0.
    pub fn chunks_mut(&mut self, slots_per_chunk: usize) -> impl ExactSizeIterator<Item = ChunkMut<'_, T>> {
        let runs = self.slots.as_mut().chunks_mut(slots_per_chunk).enumerate();
        runs.map(move |(chunk, run)| Entries { slots: run.iter_mut(), index: chunk * slots_per_chunk })
    }
}

impl<T, S: Storage<T>> IntoIterator for GenericPool<T, S> {
    type Item = (Handle, T);
    type IntoIter = IntoIter<S>;

    fn into_iter(self) -> IntoIter<S> {
        Counted::new(self.len(), self.slots.into_iter())
    }
}

impl<'a, T, S: Storage<T>> IntoIterator for &'a GenericPool<T, S> {
    type Item = (Handle, &'a T);
    type IntoIter = Iter<'a, T>;

    fn into_iter(self) -> Iter<'a, T> {
        self.iter()
    }
}

impl<'a, T, S: Storage<T>> IntoIterator for &'a mut GenericPool<T, S> {
    type Item = (Handle, &'a mut T);
    type IntoIter = IterMut<'a, T>;

    fn into_iter(self) -> IterMut<'a, T> {
        self.iter_mut()
    }
}
