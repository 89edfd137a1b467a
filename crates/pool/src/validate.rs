//! Checking a pool's invariants.

use core::fmt;

use crate::slot::{END, Occupant, RETIRED, Slot};
use crate::{GenericPool, Storage};

/// A broken invariant, found by [`GenericPool::validate`]. It is a bug in this crate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Corruption(&'static str);

impl fmt::Display for Corruption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "corrupt pool: {}", self.0)
    }
}

impl core::error::Error for Corruption {}

impl<T, S: Storage<T>> GenericPool<T, S> {
    /// Checks that the counts are right, that the free list holds each free slot once, and so that
    /// used + free + reserved + retired = slots. It takes linear time and does not allocate.
    pub fn validate(&self) -> Result<(), Corruption> {
        let slots = self.slots.as_ref();
        let (mut used, mut free, mut reserved, mut retired) = (0, 0, 0, 0);
        for (index, slot) in slots.iter().enumerate() {
            match slot {
                Slot::Used(Occupant { generation: RETIRED, .. }) => {
                    return Err(Corruption("a retired slot is in use"));
                }
                Slot::Used(_) => used += 1,
                Slot::Vacant { generation: RETIRED, .. } => retired += 1,
                _ if slot.reservation(index).is_some() => reserved += 1,
                Slot::Vacant { .. } => free += 1,
            }
        }
        if (used, reserved, retired) != (self.ledger.used, self.ledger.reserved, self.ledger.retired) {
            return Err(Corruption("the counts differ from the slots"));
        }

        // A list that ends after `free` links has no cycle, so it has met every free slot.
        let mut link = self.ledger.free;
        let last = self.cursor.last();
        let mut cursor_found = last == END || (last as usize >= slots.len() && self.slots.can_grow());
        for _ in 0..free {
            cursor_found |= link == last;
            match slots.get(link as usize) {
                Some(&Slot::Vacant { generation, next }) if generation != RETIRED => link = next,
                _ => return Err(Corruption("the free list misses a free slot")),
            }
        }
        if !cursor_found {
            return Err(Corruption("the slot reserved last is not free"));
        }
        if link == END { Ok(()) } else { Err(Corruption("the free list does not end")) }
    }
}
