//! The name of an object in a pool: the index of its slot, and which of the slot's occupants it is.

use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::num::NonZeroU32;

/// Names one object of one pool, and nothing once that object is removed.
///
/// A handle takes 8 bytes, also as an `Option`. Handles are ordered by index, then by generation.
/// A handle does not know its pool: given to another one, it may reach an unrelated object.
// In this field order a little-endian load of the whole handle is `to_bits`, so comparing is one instruction.
#[derive(Clone, Copy, Eq)]
#[repr(C)]
pub struct Handle {
    pub(crate) generation: NonZeroU32,
    pub(crate) index: u32,
}

const _: () = assert!(size_of::<Handle>() == 8 && size_of::<Option<Handle>>() == 8);

impl Handle {
    /// A handle that no pool issues. It reaches nothing, and sorts after every other handle.
    pub const DANGLING: Self = Self { generation: NonZeroU32::MAX, index: u32::MAX };

    /// The position of the object's slot, for use in side arrays. It is below the pool's `slot_count`, and so
    /// below its capacity, for as long as the object lives.
    #[inline]
    pub const fn index(self) -> u32 {
        self.index
    }

    /// Tells the successive occupants of a slot apart. It is never 0, and later occupants have higher ones.
    #[inline]
    pub const fn generation(self) -> u32 {
        self.generation.get()
    }

    /// The index in the high half and the generation in the low half, so never 0.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        (self.index as u64) << 32 | self.generation.get() as u64
    }

    /// Undoes [`to_bits`](Self::to_bits), or gives `None` if the generation is 0.
    ///
    /// Any bits are harmless: unless they equal those of a live object's handle, they reach nothing.
    #[inline]
    pub const fn from_bits(bits: u64) -> Option<Self> {
        match NonZeroU32::new(bits as u32) {
            Some(generation) => Some(Self { generation, index: (bits >> 32) as u32 }),
            None => None,
        }
    }
}

impl PartialEq for Handle {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.to_bits() == other.to_bits()
    }
}

impl Ord for Handle {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.to_bits().cmp(&other.to_bits())
    }
}

impl PartialOrd for Handle {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Handle {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.to_bits());
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Handle({}, generation {})", self.index, self.generation)
    }
}
