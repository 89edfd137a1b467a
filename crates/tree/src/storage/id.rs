//! The two kinds of id, each of which goes with one layout of leaves.

use alloc::vec::Vec;
use core::fmt::Debug;

use quadrille_pool::Handle;

use crate::storage::link::Spacing;

/// What names an object: a `u32` in the linear layout, and a [`Handle`] in the editable one.
pub trait Id: Copy + Ord + Debug + Send + Sync + 'static {
    #[doc(hidden)]
    const SPACING: Spacing;

    /// What a spare slot holds.
    #[doc(hidden)]
    const FILLER: Self;

    /// Its position in an array that has an element for each object.
    #[doc(hidden)]
    fn to_index(self) -> usize;

    /// It as a number, in the same order, and back.
    #[doc(hidden)]
    fn to_number(self) -> u64;
    #[doc(hidden)]
    fn from_number(number: u64) -> Self;

    /// A tree's ids and a list for them, if they are plain words that a kernel can copy from one to the other.
    #[doc(hidden)]
    fn as_words<'a>(ids: &'a [Self], list: &'a mut Vec<Self>) -> Option<(&'a [u32], &'a mut Vec<u32>)>;
}

impl Id for u32 {
    const SPACING: Spacing = Spacing::Packed;
    const FILLER: Self = 0;

    #[inline]
    fn to_index(self) -> usize {
        self as usize
    }

    #[inline]
    fn to_number(self) -> u64 {
        self.into()
    }

    #[inline]
    fn from_number(number: u64) -> Self {
        number as u32
    }

    #[inline]
    fn as_words<'a>(ids: &'a [Self], list: &'a mut Vec<Self>) -> Option<(&'a [u32], &'a mut Vec<u32>)> {
        Some((ids, list))
    }
}

impl Id for Handle {
    const SPACING: Spacing = Spacing::Roomy;
    const FILLER: Self = Self::DANGLING;

    #[inline]
    fn to_index(self) -> usize {
        self.index() as usize
    }

    #[inline]
    fn to_number(self) -> u64 {
        self.to_bits()
    }

    #[inline]
    fn from_number(number: u64) -> Self {
        Self::from_bits(number).unwrap_or(Self::FILLER)
    }

    #[inline]
    fn as_words<'a>(_: &'a [Self], _: &'a mut Vec<Self>) -> Option<(&'a [u32], &'a mut Vec<u32>)> {
        None
    }
}
