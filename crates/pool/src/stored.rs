//! Saving and loading with serde. `docs/format.md` describes the format, which later releases must read.

use core::fmt;
use core::marker::PhantomData;
use core::num::NonZeroU32;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::slot::{END, MAX_INHERITED_GENERATION, Occupant, RETIRED, Slot};
use crate::{GenericPool, Handle, Storage};

/// The version of a format whose latest is `LATEST`.
///
/// It goes first in a tuple, which no format reorders, so a newer one is refused before its contents are read.
pub struct FormatVersion<const LATEST: u32>;

impl<const LATEST: u32> Serialize for FormatVersion<LATEST> {
    fn serialize<W: Serializer>(&self, writer: W) -> Result<W::Ok, W::Error> {
        LATEST.serialize(writer)
    }
}

impl<'de, const LATEST: u32> Deserialize<'de> for FormatVersion<LATEST> {
    fn deserialize<R: Deserializer<'de>>(reader: R) -> Result<Self, R::Error> {
        match u32::deserialize(reader)? {
            0 => Err(R::Error::custom("corrupt: there is no format version 0")),
            found if found > LATEST => Err(R::Error::custom(format_args!(
                "saved in the newer format version {found}; this release reads up to {LATEST}"
            ))),
            _ => Ok(Self),
        }
    }
}

/// It is saved as its [bits](Handle::to_bits), and so can be the key of a map.
impl Serialize for Handle {
    fn serialize<W: Serializer>(&self, writer: W) -> Result<W::Ok, W::Error> {
        self.to_bits().serialize(writer)
    }
}

impl<'de> Deserialize<'de> for Handle {
    fn deserialize<R: Deserializer<'de>>(reader: R) -> Result<Self, R::Error> {
        Self::from_bits(u64::deserialize(reader)?)
            .ok_or_else(|| R::Error::custom("a handle has the generation 0"))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Pool")]
struct Contents<Slots> {
    slots: Slots,
    first_free: Option<u32>,
    /// The free list is reserved from its start to this slot.
    last_reserved: Option<u32>,
    fresh_generation: NonZeroU32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Slot", rename_all = "snake_case")]
enum StoredSlot<T> {
    Used(NonZeroU32, T),
    Free(NonZeroU32, Option<u32>),
    Reserved(NonZeroU32),
    Retired,
}

fn link(index: u32) -> Option<u32> {
    (index != END).then_some(index)
}

/// The slots of a pool to be saved, with those that reservations have promised.
struct Outgoing<'a, T> {
    slots: &'a [Slot<T>],
    promised: usize,
    fresh_generation: NonZeroU32,
    all_free_are_reserved: bool,
}

impl<T: Serialize> Serialize for Outgoing<'_, T> {
    fn serialize<W: Serializer>(&self, writer: W) -> Result<W::Ok, W::Error> {
        writer.collect_seq((0..self.slots.len() + self.promised).map(|index| match self.slots.get(index) {
            Some(Slot::Used(Occupant { generation, value })) => StoredSlot::Used(*generation, value),
            Some(Slot::Vacant { generation: RETIRED, .. }) => StoredSlot::Retired,
            Some(&Slot::Vacant { generation, next })
                if next as usize == index || self.all_free_are_reserved =>
            {
                StoredSlot::Reserved(generation)
            }
            Some(&Slot::Vacant { generation, next }) => StoredSlot::Free(generation, link(next)),
            None => StoredSlot::Reserved(self.fresh_generation),
        }))
    }
}

/// A loaded pool answers to the same handles, has the same reservations, and will issue the same handles.
impl<T: Serialize, S: Storage<T>> Serialize for GenericPool<T, S> {
    fn serialize<W: Serializer>(&self, writer: W) -> Result<W::Ok, W::Error> {
        // The cursor is read once, since other threads may be reserving.
        let (slots, last, fresh_generation) =
            (self.slots.as_ref(), link(self.cursor.last()), self.ledger.fresh_generation);
        let past_the_end =
            last.and_then(|last| (last as usize + 1).checked_sub(slots.len())).filter(|&count| count > 0);
        let all_free_are_reserved = past_the_end.is_some();
        let promised = past_the_end.unwrap_or(self.ledger.promised as usize);
        let contents = Contents {
            slots: Outgoing { slots, promised, fresh_generation, all_free_are_reserved },
            first_free: link(self.ledger.free).filter(|_| !all_free_are_reserved),
            last_reserved: last.filter(|_| !all_free_are_reserved),
            fresh_generation,
        };
        (FormatVersion::<1>, contents).serialize(writer)
    }
}

/// A pool with its slots and counts loaded, and its free list yet to be set and checked.
struct Incoming<P>(P);

impl<'de, P: Default> Deserialize<'de> for Incoming<P>
where
    SlotReader<P>: Visitor<'de, Value = P>,
{
    fn deserialize<R: Deserializer<'de>>(reader: R) -> Result<Self, R::Error> {
        reader.deserialize_seq(SlotReader(PhantomData)).map(Self)
    }
}

struct SlotReader<P>(PhantomData<P>);

impl<'de, T: Deserialize<'de>, S: Storage<T>> Visitor<'de> for SlotReader<GenericPool<T, S>>
where
    GenericPool<T, S>: Default,
{
    type Value = GenericPool<T, S>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the slots of a pool")
    }

    /// Memory grows with the slots that arrive, never with a length that the input claims.
    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Self::Value, A::Error> {
        let (mut pool, mut index) = (GenericPool::<T, S>::default(), 0);
        while let Some(stored) = input.next_element()? {
            if index as usize == pool.slot_count() && !pool.slots.can_grow() {
                return Err(A::Error::custom(format_args!(
                    "more slots were saved than the {index} that fit"
                )));
            }
            let slot = match stored {
                StoredSlot::Used(generation, value) => {
                    pool.ledger.used += 1;
                    Slot::Used(Occupant { generation, value })
                }
                StoredSlot::Free(generation, next) if generation != RETIRED && next != Some(index) => {
                    Slot::Vacant { generation, next: next.unwrap_or(END) }
                }
                StoredSlot::Reserved(generation) if generation != RETIRED => {
                    pool.ledger.reserved += 1;
                    Slot::Vacant { generation, next: index }
                }
                StoredSlot::Retired => {
                    pool.ledger.retired += 1;
                    Slot::Vacant { generation: RETIRED, next: END }
                }
                _ => return Err(A::Error::custom(format_args!("corrupt pool: slot {index} cannot be used"))),
            };
            match pool.slots.as_mut().get_mut(index as usize) {
                Some(place) => *place = slot,
                None => pool.slots.push(slot),
            }
            index += 1;
        }
        match pool.slot_count() {
            count if count == index as usize => Ok(pool),
            count => {
                Err(A::Error::custom(format_args!("{index} slots were saved, and this pool has {count}")))
            }
        }
    }
}

/// It checks every invariant, in linear time. A `StaticPool` must have as many slots as were saved.
impl<'de, T: Deserialize<'de>, S: Storage<T>> Deserialize<'de> for GenericPool<T, S>
where
    Self: Default,
{
    fn deserialize<R: Deserializer<'de>>(reader: R) -> Result<Self, R::Error> {
        let (
            FormatVersion::<1>,
            Contents { slots: Incoming::<Self>(mut pool), first_free, last_reserved, fresh_generation },
        ) = Deserialize::deserialize(reader)?;
        if fresh_generation.get() > MAX_INHERITED_GENERATION {
            return Err(R::Error::custom("corrupt pool: new slots would start worn out"));
        }
        if last_reserved.is_some_and(|last| last as usize >= pool.slot_count()) {
            return Err(R::Error::custom("corrupt pool: the slot reserved last does not exist"));
        }
        (pool.ledger.free, pool.ledger.fresh_generation) = (first_free.unwrap_or(END), fresh_generation);
        pool.cursor.set(last_reserved.unwrap_or(END));
        pool.validate().map_err(R::Error::custom)?;
        Ok(pool)
    }
}
