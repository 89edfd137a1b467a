//! One slot of a pool: an object, or a link of the free list.

use core::num::NonZeroU32;

use crate::Handle;

/// Ends the free list. No slot has this index.
pub(crate) const END: u32 = u32::MAX;

/// The most slots a pool can have.
pub(crate) const MAX_SLOTS: usize = END as usize;

/// The generation of a slot's first occupant.
pub(crate) const FIRST: NonZeroU32 = NonZeroU32::MIN;

/// A vacant slot that reaches this generation is on no list, and is never used again.
pub(crate) const RETIRED: NonZeroU32 = NonZeroU32::MAX;

/// New slots inherit the generation of those shrunk away, so slots past this one are kept: one worn slot
/// would otherwise bring every later slot close to retirement.
#[cfg(any(feature = "alloc", feature = "serde"))]
pub(crate) const MAX_INHERITED_GENERATION: u32 = RETIRED.get() / 2;

/// There are just two variants so that the compiler needs no tag: it marks a vacant slot by a zero in place
/// of the occupant's generation, and lays the vacant fields over the value.
pub enum Slot<T> {
    Used(Occupant<T>),
    Vacant {
        /// That of the next occupant.
        generation: NonZeroU32,
        /// The next free slot. A reserved slot is on no list, and has its own index here.
        next: u32,
    },
}

/// It is a type of its own so that the compiler cannot put a tag in its padding, which a look-up would have to test.
/// With the generation first, that and the links of a vacant slot share a cache line.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Occupant<T> {
    pub(crate) generation: NonZeroU32,
    pub(crate) value: T,
}

impl<T> Slot<T> {
    /// The generation that this slot is reserved for, given that it is slot `index`.
    #[inline]
    pub(crate) fn reservation(&self, index: usize) -> Option<NonZeroU32> {
        match *self {
            Self::Vacant { generation, next } if next as usize == index => Some(generation),
            _ => None,
        }
    }
}

impl<T: Copy> Copy for Slot<T> {}

impl<T: Clone> Clone for Slot<T> {
    fn clone(&self) -> Self {
        match *self {
            Self::Used(Occupant { generation, ref value }) => {
                Self::Used(Occupant { generation, value: value.clone() })
            }
            Self::Vacant { generation, next } => Self::Vacant { generation, next },
        }
    }

    /// Lets an object reuse its own buffers.
    fn clone_from(&mut self, source: &Self) {
        match (self, source) {
            (
                Self::Used(Occupant { generation, value }),
                Self::Used(Occupant { generation: wanted, value: original }),
            ) => {
                value.clone_from(original);
                *generation = *wanted;
            }
            (slot, _) => *slot = source.clone(),
        }
    }
}

/// A slot that is owned, borrowed or mutably borrowed, so that look-ups and iterators are written once.
pub trait Open: Sized {
    /// The object, held the way the slot is.
    type Value;

    /// The occupant and its generation.
    fn open(self) -> Option<(NonZeroU32, Self::Value)>;

    /// The occupant and its handle, given that this is slot `index`.
    #[inline]
    fn entry(self, index: usize) -> Option<(Handle, Self::Value)> {
        self.open().map(|(generation, value)| (Handle { generation, index: index as u32 }, value))
    }

    /// The occupant, if it is of the handle's generation.
    #[inline]
    fn reach(self, handle: Handle) -> Option<Self::Value> {
        self.open().and_then(|(generation, value)| (generation == handle.generation).then_some(value))
    }
}

macro_rules! impl_open {
    ($slot:ty => $value:ty) => {
        impl<'a, T> Open for $slot {
            type Value = $value;

            #[inline]
            fn open(self) -> Option<(NonZeroU32, $value)> {
                match self {
                    Slot::Used(Occupant { generation, value }) => Some((generation.clone(), value)),
                    Slot::Vacant { .. } => None,
                }
            }
        }
    };
}

impl_open!(Slot<T> => T);
impl_open!(&'a Slot<T> => &'a T);
impl_open!(&'a mut Slot<T> => &'a mut T);
