//! Reserving handles through a shared reference, and filling their slots later.
//!
//! A reservation only moves the pool's cursor: down the free list, then on through slots that do not exist yet.
//! Whatever next changes the free list first takes the slots that the cursor has passed off it, and marks each by
//! linking it to itself. Whatever next adds a slot first makes those that were promised.

use core::mem;

use crate::pool::Ledger;
use crate::slot::{END, Occupant, Slot};
use crate::{GenericPool, Handle, Storage};

impl<T, S: Storage<T>> GenericPool<T, S> {
    /// Sets aside the handle that the next insertion would get, or gives `None` if the pool
    /// [is full](Self::is_full). It reaches nothing until it is [filled](Self::fill).
    ///
    /// Any number of threads may call this at once. It takes no lock and does not allocate. **Which thread gets
    /// which handle is not deterministic.** It exists on targets that have 32-bit compare-and-swap.
    ///
    /// ```
    /// let mut partners = quadrille_pool::StaticPool::<_, 2>::new();
    /// let [a, b] = std::thread::scope(|scope| {
    ///     let workers = [(); 2].map(|()| scope.spawn(|| partners.reserve_handle().unwrap()));
    ///     workers.map(|worker| worker.join().unwrap())
    /// });
    /// partners.fill(a, b).unwrap();
    /// partners.fill(b, a).unwrap();
    /// assert_eq!(partners[partners[a]], a);
    /// ```
    #[cfg(target_has_atomic = "32")]
    #[inline]
    #[must_use = "the slot stays reserved until it is filled or cancelled"]
    pub fn reserve_handle(&self) -> Option<Handle> {
        let index = self.cursor.claim(|last| self.index_after(last))?;
        let generation = match self.slots.as_ref().get(index as usize) {
            Some(&(Slot::Vacant { generation, .. } | Slot::Used(Occupant { generation, .. }))) => generation,
            None => self.ledger.fresh_generation,
        };
        Some(Handle { generation, index })
    }

    /// Whether the handle is reserved, and neither filled nor cancelled. If so, its index is now below
    /// [`slot_count`](Self::slot_count).
    ///
    /// It takes `&mut` to record the latest reservations in their slots, which keeps it constant in time, amortised.
    #[inline]
    pub fn can_fill(&mut self, handle: Handle) -> bool {
        self.settle();
        let slot = self.slots.as_ref().get(handle.index as usize);
        slot.and_then(|slot| slot.reservation(handle.index as usize)) == Some(handle.generation)
    }

    /// Gives a reserved handle its object, or hands the object back unless the pool [can fill](Self::can_fill) it.
    #[inline]
    pub fn fill(&mut self, handle: Handle, value: T) -> Result<(), T> {
        if !self.can_fill(handle) {
            return Err(value);
        }
        self.slots.as_mut()[handle.index as usize] =
            Slot::Used(Occupant { generation: handle.generation, value });
        self.ledger.reserved -= 1;
        self.ledger.used += 1;
        Ok(())
    }

    /// Frees every slot that is reserved and not filled, and gives their number. Their handles go stale.
    ///
    /// With none it does nothing. Otherwise it takes linear time, and free slots are then reused from the lowest
    /// index up.
    pub fn cancel_reservations(&mut self) -> usize {
        self.settle();
        let cancelled = self.ledger.reserved as usize;
        if cancelled > 0 {
            for (index, slot) in self.slots.as_mut().iter_mut().enumerate() {
                if let Some(generation) = slot.reservation(index) {
                    *slot = Slot::Vacant { generation: generation.saturating_add(1), next: END };
                }
            }
            self.relink();
        }
        cancelled
    }

    /// The slot to reserve after `last`, or first if that is `END`.
    #[inline]
    pub(crate) fn index_after(&self, last: u32) -> Option<u32> {
        let slots = self.slots.as_ref();
        let first_fresh = slots.len() as u32 + self.ledger.promised;
        let (link, fresh) = match slots.get(last as usize) {
            Some(&Slot::Vacant { next, .. }) => (next, first_fresh),
            Some(Slot::Used(_)) => unreachable!("a used slot is on the free list"),
            None if last == END => (self.ledger.free, first_fresh),
            None => (END, last + 1),
        };
        if link != END { Some(link) } else { (self.slots.can_grow() && fresh != END).then_some(fresh) }
    }

    /// Records every reservation in its slot. It must come before any change to the number of slots.
    #[inline]
    pub(crate) fn settle(&mut self) {
        if self.cursor.get() != END || self.ledger.promised > 0 {
            self.settle_now();
        }
    }

    #[cold]
    #[inline(never)]
    fn settle_now(&mut self) {
        self.unlink_reserved();
        while self.ledger.promised > 0 {
            let next = self.slot_count() as u32;
            self.slots.push(Slot::Vacant { generation: self.ledger.fresh_generation, next });
            self.ledger.promised -= 1;
            self.ledger.reserved += 1;
        }
    }

    /// The part of `settle` that never allocates. It must come before any change to the free list.
    #[inline]
    pub(crate) fn unlink_reserved(&mut self) {
        let last = self.cursor.get();
        if last != END {
            self.ledger = self.ledger.unlink_through(last, self.slots.as_mut());
            self.cursor.set(END);
        }
    }
}

impl Ledger {
    /// Marks the free slots up to `last`, and counts the rest as promised. It is not given the pool, so that a loop
    /// of removals can keep the pool's fields in registers.
    #[cold]
    fn unlink_through<T>(mut self, last: u32, slots: &mut [Slot<T>]) -> Self {
        while let Some(Slot::Vacant { next, .. }) = slots.get_mut(self.free as usize) {
            let index = self.free;
            self.free = mem::replace(next, index);
            self.reserved += 1;
            if index == last {
                return self;
            }
        }
        Self { promised: last + 1 - slots.len() as u32, ..self }
    }
}
