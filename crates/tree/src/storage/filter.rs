//! The rule by which two objects may pair, and the summaries of it that let a search skip whole subtrees.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{prelude::*, u32x16, u64x8};

use crate::lanes::LANES;
use crate::lanes::mask::LaneMask;

/// Which objects may pair. Two do if each one's mask has a bit of the other's category, unless they share a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Filter {
    /// What it is. The default is 1.
    pub category: u64,
    /// What it pairs with. The default is everything.
    pub mask: u64,
    /// Members of one group, such as the shapes of a body, never pair. The default, 0, is no group.
    pub group: u32,
}

impl Filter {
    pub(crate) const DEFAULT: Self = Self::new(1, u64::MAX);

    /// A filter in no group.
    pub const fn new(category: u64, mask: u64) -> Self {
        Self { category, mask, group: 0 }
    }

    /// Whether objects with the two filters may pair.
    #[inline]
    pub const fn allows(&self, other: &Self) -> bool {
        let apart = (self.group != other.group) | (self.group == 0);
        (self.category & other.mask != 0) & (other.category & self.mask != 0) & apart
    }

    /// A summary of two filters: it allows whatever either of them does.
    #[inline(always)]
    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            category: self.category | other.category,
            mask: self.mask | other.mask,
            group: if self.group == other.group { self.group } else { 0 },
        }
    }

    /// Whether it is a summary of `other`, and perhaps of more.
    #[inline(always)]
    pub(crate) fn covers(self, other: Self) -> bool {
        self.union(other) == self
    }
}

impl Default for Filter {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// A [`Filter`] without padding, so that it can be saved as it lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct StoredFilter {
    category: u64,
    mask: u64,
    group: u64,
}

impl StoredFilter {
    #[inline(always)]
    pub const fn new(Filter { category, mask, group }: Filter) -> Self {
        Self { category, mask, group: group as u64 }
    }

    #[inline(always)]
    pub fn get(self) -> Filter {
        Filter { category: self.category, mask: self.mask, group: self.group as u32 }
    }
}

/// A filter for each of 16 lanes. Beside a node, each is the [union](Filter::union) of all that lie below its lane.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct LaneFilters {
    categories: [u64; LANES],
    masks: [u64; LANES],
    groups: [u32; LANES],
}

impl LaneFilters {
    /// Those of a node in a tree without filters.
    pub const DEFAULT: Self = Self {
        categories: [Filter::DEFAULT.category; LANES],
        masks: [Filter::DEFAULT.mask; LANES],
        groups: [Filter::DEFAULT.group; LANES],
    };

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Filter {
        let lane = lane % LANES;
        Filter { category: self.categories[lane], mask: self.masks[lane], group: self.groups[lane] }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, filter: Filter) {
        self.categories[lane % LANES] = filter.category;
        self.masks[lane % LANES] = filter.mask;
        self.groups[lane % LANES] = filter.group;
    }

    /// The union of some lanes, of which there is at least one.
    #[inline(always)]
    pub fn union(&self, lanes: LaneMask) -> Filter {
        lanes.map(|lane| self.get(lane)).fold(self.get(lanes.lowest()), Filter::union)
    }

    /// The lanes that may pair with `filter`.
    #[inline(always)]
    pub fn allowing<S: Simd>(&self, simd: S, filter: &Filter) -> LaneMask {
        let groups = u32x16::load_array_ref(simd, &self.groups);
        let apart = LaneMask::of(groups.simd_ne(filter.group) | groups.simd_eq(0));
        self.among(simd, filter.mask) & sharing_bits(simd, &self.masks, filter.category) & apart
    }

    /// The lanes whose categories have a bit of `mask`.
    #[inline(always)]
    pub fn among<S: Simd>(&self, simd: S, mask: u64) -> LaneMask {
        sharing_bits(simd, &self.categories, mask)
    }
}

#[cfg_attr(not(unoptimized), inline(always))]
fn sharing_bits<S: Simd>(simd: S, row: &[u64; LANES], bits: u64) -> LaneMask {
    let low = u64x8::from_slice(simd, &row[..LANES / 2]) & bits;
    let high = u64x8::from_slice(simd, &row[LANES / 2..]) & bits;
    LaneMask(LaneMask::of(low.simd_ne(0)).0 | LaneMask::of(high.simd_ne(0)).0 << (LANES / 2))
}
