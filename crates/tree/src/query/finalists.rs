//! A quicker way to the few boxes nearest to a point, for a search that turns none down.
//!
//! An estimate from a point is never far from the truth, so the search can run on estimates alone. The least are
//! kept sorted in one vector, and only those that are left at the end are measured.

use core::ops::RangeInclusive;

use fearless_simd::{prelude::*, u32x16};

use crate::geometry::key::tiny;
use crate::geometry::metric::{Estimate, MISS};
use crate::geometry::point::Point;
use crate::geometry::space::{Space, precompiled};
use crate::lanes::LANES;
use crate::lanes::float::FloatExt;
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::query::descent::{Offer, descend};
use crate::query::keys::{lane_of, leaf_keys};
use crate::storage::link::{LEAF_CAPACITY, Link};
use crate::storage::view::Geometry;

/// How many boxes may be asked for. One alone gains nothing, and the last lanes are for ties.
pub(super) const WANTED: RangeInclusive<usize> = 2..=12;

/// The most leaves that finalists may come from. A key gives up more low bits to say which.
const LEAVES: usize = 16;
const TAGS: u32 = (LEAVES * LEAF_CAPACITY) as u32;

/// Offers the `wanted` nearest boxes within reach, and any that may tie with them. If those are too many, it
/// offers nothing and gives `None`.
#[inline]
pub(super) fn offer_nearest<B: Space>(
    tree: &Geometry<'_, B>,
    point: &Point<B>,
    wanted: usize,
    reach: f64,
    offer: &mut Offer<'_>,
) -> Option<()> {
    precompiled!(start as fn(&Geometry<'_, B>, &Point<B>, usize, f64, &mut Offer<'_>) -> Option<()>)(
        tree, point, wanted, reach, offer,
    )
}

fn start<B: Space>(
    tree: &Geometry<'_, B>,
    point: &Point<B>,
    wanted: usize,
    reach: f64,
    offer: &mut Offer<'_>,
) -> Option<()> {
    dispatch!(simd => {
        let point = *point;
        let bound = point.bound(reach) | (TAGS - 1);
        let mut finalists = Finalists { keys: u32x16::splat(simd, MISS), leaves: [Link::NONE; LEAVES], len: 0, bound };
        descend(simd, *tree, &point, bound, None, #[inline(always)] |link, _| {
            finalists.admit::<B>(link, leaf_keys(simd, &point, &tree.leaf(link)), wanted)
        })?;
        let within = LaneMask::of(finalists.keys.simd_le(finalists.bound)).len();
        if within == LANES {
            return None;
        }
        for &key in &finalists.keys.to_array()[..within] {
            let leaf = tree.leaf(finalists.leaves[key as usize / LEAF_CAPACITY % LEAVES]);
            offer(leaf.first + lane_of(key), point.measure(&leaf.get(lane_of(key)))?);
        }
        Some(())
    })
}

struct Finalists<S: Simd> {
    /// In rising order.
    keys: u32x16<S>,
    leaves: [Link; LEAVES],
    len: usize,
    /// No greater key can be among the answers.
    bound: u32,
}

impl<S: Simd> Finalists<S> {
    /// Sorts in the keys of a leaf, and gives the new bound unless there is no room for another leaf.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn admit<B: Space>(&mut self, link: Link, [low, high]: [u32x16<S>; 2], wanted: usize) -> Option<u32> {
        let lanes = LaneMask::of_rows(low.simd_le(self.bound), high.simd_le(self.bound));
        let keys: [u32; LEAF_CAPACITY] = bytemuck::cast([low.to_array(), high.to_array()]);
        *self.leaves.get_mut(self.len)? = link;
        for lane in lanes {
            let key = keys[lane] / TAGS * TAGS + (self.len * LEAF_CAPACITY + lane) as u32;
            // Each lane takes the new key, or the one before it, if that is less than its own.
            self.keys = self.keys.min(self.keys.shift_elements_right::<1>(0).max(key));
        }
        self.len += usize::from(!lanes.is_empty());
        self.narrow_to::<B>(self.keys.to_array()[(wanted - 1) % LANES]);
        Some(self.bound)
    }

    /// Rules out what is surely farther than a box with this key.
    #[inline(always)]
    fn narrow_to<B: Space>(&mut self, key: u32) {
        // A tiny square may have lost some of its terms to underflow.
        let sure = key.max(tiny::<B::Float>().high_bits()).saturating_add(TAGS) | (TAGS - 1);
        self.bound = self.bound.min(sure);
    }
}
