//! Picks the filters that get a subtree of their own, and says which of those *layers* each box is in.
//!
//! A leaf of bullets can be skipped only if it holds nothing else, and with one target in forty, half of all leaves
//! would. But each layer is one more subtree for every query to enter. So a filter gets one only if it is common,
//! and turns down a common one. All the rest share the last layer.
//!
//! A layer is for a *kind* of filter, which is a category and a mask in any group. A group gets layers of its own only
//! if it is common too, and keeps apart boxes that their kinds would let pair.

use alloc::vec::Vec;

use core::ops::Range;

use bytemuck::{Zeroable, cast_ref, cast_slice_mut};
use fearless_simd::{prelude::*, u8x16, u32x16};
use smallvec::SmallVec;

use crate::build::morton::Entry;
use crate::build::pack::LeafPlan;
use crate::geometry::space::Space;
use crate::lanes::LANES;
use crate::lanes::compress::compress;
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::storage::arena::Arena;
use crate::storage::filter::{Filter, LaneFilters, StoredFilter};
use crate::storage::link::{LEAF_CAPACITY, Link};
use crate::support::buffer::{reserved, resize_with_room, take_front};

/// The layer of the filters that have none of their own.
const REST: usize = LANES - 1;
/// A filter is common if the sample has it this often, and it is likely to fill a few leaves.
const LEAST_SAMPLES: usize = 3;
const LEAST_BOXES: usize = 2 * LEAF_CAPACITY;

/// Working memory, which holds the layers of the filters that were last [assigned](Self::assign).
#[derive(Debug, Default)]
pub(crate) struct Layers {
    sample: Vec<StoredFilter>,
    /// The filter of each layer but the last: first the kinds, in group 0, and then those with a group.
    own: SmallVec<[Filter; REST]>,
    of_box: Vec<u8>,
    /// Whether any box is in a group.
    has_groups: bool,
    /// The first slot of each layer, and then the number of boxes.
    starts: [usize; LANES + 1],
}

impl Layers {
    pub fn assign(&mut self, filters: &[Filter]) {
        self.pick(filters);
        resize_with_room(&mut self.of_box, filters.len(), 0);
        // A short hash of each kind lets one vector test find the layers that a filter could be in.
        let mut own = [Filter::DEFAULT; LANES];
        own[..self.own.len()].copy_from_slice(&self.own);
        let (hashes, groups) = (own.map(hash_of_kind), own.map(|filter| filter.group));
        let used = LaneMask::below(self.own.len());
        let mut any_group = 0;
        dispatch!(simd => {
            let [hashes, groups] = [u32x16::load_array(simd, hashes), u32x16::load_array(simd, groups)];
            for (of_box, &filter) in self.of_box.iter_mut().zip(filters) {
                let takes_group = groups.simd_eq(filter.group) | groups.simd_eq(0);
                let alike = LaneMask::of(hashes.simd_eq(hash_of_kind(filter)) & takes_group) & used;
                // The last is the layer of the group, if there is one.
                let layer = (alike.0 | 1).ilog2() as usize % LANES;
                let is_same = !alike.is_empty() & (own[layer].category == filter.category) & (own[layer].mask == filter.mask);
                *of_box = core::hint::select_unpredictable(is_same, layer, REST) as u8;
                any_group |= filter.group;
            }
        });
        self.has_groups = any_group != 0;
        for layer in 0..REST {
            let count_in = |chunk: &[u8]| chunk.iter().map(|&own| u8::from(own == layer as u8)).sum::<u8>();
            let chunks = self.of_box.chunks(128).take_while(|_| layer < self.own.len());
            self.starts[layer + 1] =
                self.starts[layer] + chunks.map(count_in).map(usize::from).sum::<usize>();
        }
        self.starts[LANES] = filters.len();
    }

    /// The sample grows as the root of the count, so a crowd that it misses can cost only a linear time.
    fn pick(&mut self, filters: &[Filter]) {
        let samples = filters.len().min(2 * filters.len().isqrt());
        // Steps of the golden ratio fall evenly, and in step with no pattern in the slice.
        let position = |number: usize| (number as u64).wrapping_mul(GOLDEN) >> 32;
        let sampled = |number: usize| filters[((position(number) * filters.len() as u64) >> 32) as usize];
        self.sample.clear();
        self.sample.extend((0..samples).map(|number| StoredFilter::new(sampled(number))));
        self.sample.sort_unstable();

        let is_common = |run: &[StoredFilter]| {
            run.len() >= LEAST_SAMPLES && run.len() * filters.len() >= LEAST_BOXES * samples
        };
        let kind = |filter: &StoredFilter| Filter { group: 0, ..filter.get() };
        let of_one_kind = self.sample.chunk_by(|a, b| kind(a) == kind(b)).filter(|run| is_common(run));
        let kinds = commonest(&mut of_one_kind.map(|run| (run.len(), kind(&run[0]))));
        let alike =
            self.sample.chunk_by(|a, b| a == b).filter(|run| is_common(run) && run[0].get().group != 0);
        let grouped = commonest(&mut alike.map(|run| (run.len(), run[0].get())));

        let turns_down_a_kind = |filter: &&Filter| kinds.iter().any(|other| !filter.allows(other));
        let is_parted_by_group = |filter: &&Filter| {
            grouped
                .iter()
                .any(|other| other.group == filter.group && Filter { group: 0, ..*other }.allows(filter))
        };
        let layers = kinds.iter().filter(turns_down_a_kind).chain(grouped.iter().filter(is_parted_by_group));
        self.own = layers.take(REST).copied().collect();
    }

    /// The slots of each layer that has boxes.
    pub(super) fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        self.starts.windows(2).map(|ends| ends[0]..ends[1]).filter(|slots| !slots.is_empty())
    }

    /// Puts the entry of each box among those of its layer.
    ///
    /// It makes a pass for each layer. With a cursor for each in one pass, neighbours in the same layer would wait
    /// for each other's stores.
    pub(super) fn scatter(&self, from: &[Entry], to: &mut Vec<Entry>) {
        to.resize(from.len() + LANES, Entry::zeroed());
        let (rows, last_entries) = from.as_chunks::<LANES>();
        let (layers, last_layers) = self.of_box.as_chunks::<LANES>();
        for layer in (0..LANES).filter(|&layer| self.starts[layer] < self.starts[layer + 1]) {
            let mut room = &mut to[self.starts[layer]..];
            dispatch!(simd => for (row, layers) in rows.iter().zip(layers) {
                let chosen = LaneMask::of(u8x16::load_array_ref(simd, layers).simd_eq(layer as u8));
                take_entries(simd, row, chosen, &mut room);
            });
            let last = last_entries.iter().zip(last_layers).filter(|&(_, &own)| own == layer as u8);
            room.iter_mut().zip(last).for_each(|(to, (from, _))| *to = *from);
        }
        to.truncate(from.len());
    }

    /// Writes the filters of all the lanes of a tree that has just been built in these layers.
    pub fn summarize<B: Space>(&self, arena: &mut Arena<B, u32>, leaves: &[LeafPlan]) {
        arena.lane_filters.clear();
        arena.lane_filters.reserve(arena.nodes.capacity());
        arena.lane_filters.resize(arena.nodes.len(), LaneFilters::DEFAULT);
        let mut layer = 0;
        for &LeafPlan { link, place } in leaves {
            while link.position() >= self.starts[layer + 1] {
                layer += 1;
            }
            let known = self.own.get(layer).filter(|filter| filter.group != 0 || !self.has_groups);
            let filter = known.copied().unwrap_or_else(|| arena.borrow().summary(link));
            arena.lane_filters[place.node()].set(place.lane(), filter);
        }
        for node in 1..arena.nodes.len() {
            let filter = arena.borrow().summary(Link::node(node));
            let place = arena.branches[node].parent;
            arena.lane_filters[place.node()].set(place.lane(), filter);
        }
    }

    pub fn reserved(&self) -> usize {
        reserved(&self.sample) + reserved(&self.of_box)
    }
}

/// The filters with the highest counts, in falling order.
fn commonest(counted: &mut dyn Iterator<Item = (usize, Filter)>) -> SmallVec<[Filter; REST]> {
    let mut common = SmallVec::<[(usize, Filter); LANES]>::new();
    for (count, filter) in counted {
        common.insert(common.partition_point(|&(other, _)| other >= count), (count, filter));
        common.truncate(REST);
    }
    common.into_iter().map(|(_, filter)| filter).collect()
}

/// Writes the chosen entries of a row at the start of `room`, and leaves that with the rest.
#[cfg_attr(not(unoptimized), inline(always))]
fn take_entries<S: Simd>(simd: S, row: &[Entry; LANES], chosen: LaneMask, room: &mut &mut [Entry]) {
    compress::<S, S::u64s, LANES>(simd, cast_slice_mut(room), cast_ref(row), chosen);
    take_front(room, chosen.len());
}

/// The fraction of the golden ratio, in 64 bits.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

#[inline(always)]
fn hash_of_kind(filter: Filter) -> u32 {
    let bits = filter.category.wrapping_mul(GOLDEN).rotate_left(32) ^ filter.mask;
    (bits.wrapping_mul(GOLDEN) >> 32) as u32
}
