//! What both pools do: inserting, removing and looking up, over any storage of slots.

use core::fmt;
use core::marker::PhantomData;
use core::mem;
use core::num::NonZeroU32;
use core::ops::{Index, IndexMut};

use crate::Handle;
use crate::cursor::Cursor;
use crate::slot::{END, FIRST, Occupant, Open, RETIRED, Slot};

/// Where a pool keeps its slots: a `Vec` or an array. Name it as a bound to write code for both pools.
/// It cannot be implemented outside this crate.
pub trait Storage<T>: AsRef<[Slot<T>]> + AsMut<[Slot<T>]> + IntoIterator<Item = Slot<T>> {
    /// Slots that fit without allocating.
    #[doc(hidden)]
    fn capacity(&self) -> usize;

    /// Whether `push` may be called.
    #[doc(hidden)]
    fn can_grow(&self) -> bool;

    #[doc(hidden)]
    fn push(&mut self, slot: Slot<T>);
}

/// The type behind `Pool` and [`StaticPool`](crate::StaticPool), with the methods that they share.
///
/// The slot freed last is reused first, and the same calls always give the same handles. If a callback, a
/// `Clone` or a `Drop` panics, the pool stays valid and every object is still dropped exactly once.
pub struct GenericPool<T, S> {
    pub(crate) slots: S,
    pub(crate) ledger: Ledger,
    /// The slot reserved last, until `unlink_reserved` has dealt with it and those before it.
    pub(crate) cursor: Cursor,
    values: PhantomData<T>,
}

/// All that a pool knows besides its slots and its cursor.
#[derive(Clone, Copy)]
pub(crate) struct Ledger {
    /// The head of the free list.
    pub free: u32,
    pub used: u32,
    /// Slots that are marked as reserved.
    pub reserved: u32,
    /// Reserved slots that are yet to be made, after the last one.
    pub promised: u32,
    pub retired: u32,
    /// Where new slots start: above every generation issued from slots that were shrunk away.
    pub fresh_generation: NonZeroU32,
}

impl<T, S> GenericPool<T, S> {
    /// A pool of vacant slots, already linked from `free`.
    pub(crate) const fn from_vacant(slots: S, free: u32) -> Self {
        let ledger = Ledger { free, used: 0, reserved: 0, promised: 0, retired: 0, fresh_generation: FIRST };
        Self { slots, ledger, cursor: Cursor::new(), values: PhantomData }
    }
}

impl<T, S: Storage<T>> GenericPool<T, S> {
    /// The number of objects.
    pub fn len(&self) -> usize {
        self.ledger.used as usize
    }

    /// Whether there are no objects.
    pub fn is_empty(&self) -> bool {
        self.ledger.used == 0
    }

    /// Whether the pool is at its limit, so that an insertion or a reservation would be refused.
    pub fn is_full(&self) -> bool {
        self.index_after(self.cursor.last()).is_none()
    }

    /// The number of slots that fit without allocating.
    pub fn capacity(&self) -> usize {
        self.slots.capacity()
    }

    /// The number of slots: used, free, reserved and retired. The index of every object is below it.
    pub fn slot_count(&self) -> usize {
        self.slots.as_ref().len()
    }

    /// The bytes of all [`slot_count`](Self::slot_count) slots, without spare capacity or what objects own.
    pub fn bytes_in_use(&self) -> usize {
        size_of_val(self.slots.as_ref())
    }

    /// The bytes of all [`capacity`](Self::capacity) slots, without what objects own.
    pub fn bytes_reserved(&self) -> usize {
        self.capacity() * size_of::<Slot<T>>()
    }

    /// Adds an object.
    ///
    /// # Panics
    /// If the pool [is full](Self::is_full).
    #[inline(always)]
    #[track_caller]
    pub fn insert(&mut self, value: T) -> Handle {
        self.insert_with(|_| value)
    }

    /// Adds an object, or hands it back if the pool [is full](Self::is_full).
    #[inline(always)]
    pub fn try_insert(&mut self, value: T) -> Result<Handle, T> {
        self.settle();
        if self.index_after(END).is_none() { Err(value) } else { Ok(self.insert(value)) }
    }

    /// Adds an object that is made from its own handle. If `make` panics, the pool is as it was, and the
    /// next insertion gets that handle.
    ///
    /// # Panics
    /// If the pool [is full](Self::is_full).
    // Left to itself, the compiler makes this a call for larger objects, at twice the time.
    #[inline(always)]
    #[track_caller]
    pub fn insert_with(&mut self, make: impl FnOnce(Handle) -> T) -> Handle {
        self.settle();
        let index = self.ledger.free;
        let handle = if let Some(slot) = self.slots.as_mut().get_mut(index as usize) {
            let Slot::Vacant { generation, next } = *slot else {
                unreachable!("a used slot is on the free list")
            };
            let handle = Handle { generation, index };
            *slot = Slot::Used(Occupant { generation, value: make(handle) });
            self.ledger.free = next;
            handle
        } else {
            assert!(self.slots.can_grow(), "the pool is full");
            let generation = self.ledger.fresh_generation;
            let handle = Handle { generation, index: self.slot_count() as u32 };
            self.slots.push(Slot::Used(Occupant { generation, value: make(handle) }));
            // It is so already, but saying it lets a loop of insertions keep the head in a register.
            self.ledger.free = END;
            handle
        };
        self.ledger.used += 1;
        handle
    }

    /// Takes an object out, or gives `None` if the handle is stale.
    #[inline]
    pub fn remove(&mut self, handle: Handle) -> Option<T> {
        self.unlink_reserved();
        let slot = self.slots.as_mut().get_mut(handle.index as usize)?;
        slot.reach(handle)?;
        let old = if handle.generation.get() < RETIRED.get() - 1 {
            let next = mem::replace(&mut self.ledger.free, handle.index);
            mem::replace(slot, Slot::Vacant { generation: handle.generation.saturating_add(1), next })
        } else {
            self.ledger.retire();
            mem::replace(slot, Slot::Vacant { generation: RETIRED, next: END })
        };
        self.ledger.used -= 1;
        old.open().map(|(_, value)| value)
    }

    /// Whether the handle's object is still here.
    #[inline]
    pub fn contains(&self, handle: Handle) -> bool {
        self.get(handle).is_some()
    }

    /// The handle's object, or `None` if the handle is stale.
    #[inline]
    pub fn get(&self, handle: Handle) -> Option<&T> {
        self.slots.as_ref().get(handle.index as usize)?.reach(handle)
    }

    /// The handle's object, or `None` if the handle is stale.
    #[inline]
    pub fn get_mut(&mut self, handle: Handle) -> Option<&mut T> {
        self.slots.as_mut().get_mut(handle.index as usize)?.reach(handle)
    }

    /// Several objects at once, or `None` if a handle is stale or given twice.
    ///
    /// ```
    /// let mut speeds = quadrille_pool::StaticPool::<f32, 2>::new();
    /// let (a, b) = (speeds.insert(1.0), speeds.insert(-3.0));
    /// let [first, second] = speeds.get_disjoint_mut([a, b]).unwrap();
    /// std::mem::swap(first, second);
    /// assert_eq!(speeds[a], -3.0);
    /// ```
    #[inline]
    pub fn get_disjoint_mut<const K: usize>(&mut self, handles: [Handle; K]) -> Option<[&mut T; K]> {
        if !handles.iter().all(|&handle| self.contains(handle)) {
            return None;
        }
        let slots = self.slots.as_mut().get_disjoint_mut(handles.map(|handle| handle.index as usize)).ok()?;
        Some(slots.map(|slot| slot.open().expect("every handle is live").1))
    }

    /// The handle of the object in slot `index`, if there is one.
    #[inline]
    pub fn handle_at(&self, index: u32) -> Option<Handle> {
        let index = index as usize;
        self.slots.as_ref().get(index)?.entry(index).map(|(handle, _)| handle)
    }

    /// Removes the objects for which `keep` is false, in index order.
    pub fn retain(&mut self, mut keep: impl FnMut(Handle, &mut T) -> bool) {
        for index in 0..self.slot_count() {
            if let Some((handle, value)) = (&mut self.slots.as_mut()[index]).entry(index)
                && !keep(handle, value)
            {
                self.remove(handle);
            }
        }
    }

    /// Removes every object and cancels every reservation. The slots stay, and are reused from the lowest
    /// index up.
    pub fn clear(&mut self) {
        self.retain(|_, _| false);
        if self.cancel_reservations() == 0 {
            self.relink();
        }
    }

    /// Derives the counts and a free list in index order from the slots alone. The pool must be settled.
    pub(crate) fn relink(&mut self) {
        let mut ledger = Ledger { free: END, used: 0, reserved: 0, retired: 0, ..self.ledger };
        for (index, slot) in self.slots.as_mut().iter_mut().enumerate().rev() {
            match slot {
                Slot::Used(_) => ledger.used += 1,
                _ if slot.reservation(index).is_some() => ledger.reserved += 1,
                Slot::Vacant { generation: RETIRED, .. } => ledger.retire(),
                Slot::Vacant { next, .. } => *next = mem::replace(&mut ledger.free, index as u32),
            }
        }
        self.ledger = ledger;
    }
}

impl Ledger {
    #[cold]
    fn retire(&mut self) {
        self.retired += 1;
    }
}

/// A clone answers to the same handles as its source, has the same reservations, and will issue the same
/// handles.
impl<T, S: Storage<T> + Clone> Clone for GenericPool<T, S> {
    fn clone(&self) -> Self {
        Self {
            slots: self.slots.clone(),
            ledger: self.ledger,
            cursor: self.cursor.clone(),
            values: PhantomData,
        }
    }

    /// Allocates no slots if the capacity is at least the source's `slot_count`.
    fn clone_from(&mut self, source: &Self) {
        /// Makes a valid pool of the half-copied slots that a panic leaves.
        struct Repair<'a, T, S: Storage<T>>(&'a mut GenericPool<T, S>);

        impl<T, S: Storage<T>> Drop for Repair<'_, T, S> {
            fn drop(&mut self) {
                self.0.relink();
            }
        }

        self.cursor.set(END);
        self.ledger.promised = 0;
        let repair = Repair(self);
        repair.0.slots.clone_from(&source.slots);
        mem::forget(repair);
        self.ledger = source.ledger;
        self.cursor.set(source.cursor.last());
    }
}

impl<T: fmt::Debug, S: Storage<T>> fmt::Debug for GenericPool<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}

/// Panics if the handle is stale.
impl<T, S: Storage<T>> Index<Handle> for GenericPool<T, S> {
    type Output = T;

    #[inline]
    fn index(&self, handle: Handle) -> &T {
        let Some(value) = self.get(handle) else { stale(handle) };
        value
    }
}

/// Panics if the handle is stale.
impl<T, S: Storage<T>> IndexMut<Handle> for GenericPool<T, S> {
    #[inline]
    fn index_mut(&mut self, handle: Handle) -> &mut T {
        let Some(value) = self.get_mut(handle) else { stale(handle) };
        value
    }
}

#[cold]
#[track_caller]
fn stale(handle: Handle) -> ! {
    panic!("{handle:?} names no object in this pool")
}

/// Panics if the pool fills up.
impl<T, S: Storage<T>> Extend<T> for GenericPool<T, S> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        for value in values {
            self.insert(value);
        }
    }
}

/// The values get the indices 0, 1, 2 and so on. Panics if the pool fills up.
impl<T, S: Storage<T>> FromIterator<T> for GenericPool<T, S>
where
    Self: Default,
{
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut pool = Self::default();
        pool.extend(values);
        pool
    }
}
