//! The events of a step on their way from the search to the caller: sorted, matched with live pairs, and sifted.

use alloc::vec::Vec;

use crate::broad::live::{LivePairs, NONE, PairKey};
use crate::support::buffer::{refill, reserved, resize_with_room};
use crate::support::deal::MOST_RANGES;
use crate::support::work::Work;

/// Up to this many keys are left to an insertion sort.
const SHORT_RUN: usize = 24;

/// The events of one task. It has cache lines of its own, since tasks write theirs side by side.
#[derive(Debug, Default)]
#[repr(align(128))]
pub(super) struct Events {
    pub begins: Vec<PairKey>,
    pub ends: Vec<PairKey>,
    /// The id of each pair that ends, once [`Self::match_ends`] has found them.
    pub ended_ids: Vec<u32>,
    pub work: Work,
    spare: Vec<PairKey>,
    counts: Vec<u32>,
}

impl Events {
    /// Sorting by handle makes the events independent of the trees' shapes.
    pub fn sort(&mut self) {
        sort(&mut self.begins, &mut self.spare, &mut self.counts);
        sort(&mut self.ends, &mut self.spare, &mut self.counts);
    }

    /// Takes the events from one key up to another out of some lists that are sorted, and sorts them.
    pub fn collect(&mut self, found: &[Self], [from, to]: [PairKey; 2]) {
        let take = |keys: &mut Vec<PairKey>, list: fn(&Self) -> &[PairKey]| {
            for sorted in found.iter().map(list) {
                let rest = &sorted[sorted.partition_point(|&key| key < from)..];
                keys.extend_from_slice(&rest[..rest.partition_point(|&key| key < to)]);
            }
        };
        refill(&mut self.begins, |keys| take(keys, |events| &events.begins));
        refill(&mut self.ends, |keys| take(keys, |events| &events.ends));
        self.sort();
    }

    /// Finds the id of each pair that ends, and drops those that are not live, which a predicate had turned down.
    pub fn match_ends(&mut self, live: &LivePairs) {
        resize_with_room(&mut self.ended_ids, self.ends.len(), NONE);
        live.find_ids(&self.ends, &mut self.ended_ids);
        self.drop_ends_without_id();
    }

    /// A renewed proxy ends all its pairs, and begins those that it still has. This takes such a pair off both lists,
    /// so that it goes on under its id.
    pub fn cancel_renewals(&mut self) {
        let mut next = 0;
        self.begins.retain(|&key| {
            next += self.ends[next..].iter().take_while(|&&end| end < key).count();
            let goes_on = self.ends.get(next) == Some(&key);
            if goes_on {
                self.ended_ids[next] = NONE;
            }
            !goes_on
        });
        self.drop_ends_without_id();
    }

    fn drop_ends_without_id(&mut self) {
        if self.ended_ids.contains(&NONE) {
            let mut ids = self.ended_ids.iter();
            self.ends.retain(|_| ids.next() != Some(&NONE));
            self.ended_ids.retain(|&id| id != NONE);
        }
    }

    pub fn reserved(&self) -> usize {
        reserved(&self.begins)
            + reserved(&self.ends)
            + reserved(&self.ended_ids)
            + reserved(&self.spare)
            + reserved(&self.counts)
    }
}

/// Keys that cut some sorted lists of events into `count` ranges with about as many in each.
pub(super) fn even_cuts(found: &[Events], count: usize) -> [PairKey; MOST_RANGES + 1] {
    const SAMPLES_PER_RANGE: usize = 4;
    let lists = found.iter().flat_map(|events| [&events.begins, &events.ends]);
    let stride = lists.clone().map(Vec::len).sum::<usize>() / (SAMPLES_PER_RANGE * count) + 1;
    let mut sample = [PairKey::default(); SAMPLES_PER_RANGE * MOST_RANGES + 1];
    let (mut len, mut at) = (0, 0);
    for keys in lists {
        while let Some(&key) = keys.get(at) {
            sample[len] = key;
            (len, at) = (len + 1, at + stride);
        }
        at -= keys.len();
    }
    sample[..len].sort_unstable();
    core::array::from_fn(|range| match range {
        0 => PairKey(0),
        _ if range < count => sample[range * len / count],
        _ => PairKey(u64::MAX),
    })
}

/// Deals the keys into about as many buckets as there are keys, which leaves an insertion sort little to do.
fn sort(keys: &mut Vec<PairKey>, spare: &mut Vec<PairKey>, counts: &mut Vec<u32>) {
    /// More counts than this would not stay in the cache.
    const MOST_BUCKET_BITS: u32 = 16;
    if keys.len() > SHORT_RUN {
        // The unused bits between the two indices are left out, so that the pairs of one proxy spread over buckets too.
        let gap = keys.iter().fold(1, |bits, key| bits | key.members()[1]).leading_zeros();
        let packed =
            |key: &PairKey| u64::from((key.0 >> 32) as u32) << (32 - gap) | u64::from(key.members()[1]);
        let [least, greatest] = keys
            .iter()
            .map(packed)
            .fold([u64::MAX, 0], |[least, greatest], key| [least.min(key), greatest.max(key)]);
        let bucket_bits = (keys.len().ilog2() + 2).min(MOST_BUCKET_BITS);
        let shift = (u64::BITS - (greatest - least).leading_zeros()).saturating_sub(bucket_bits);
        let bucket = |key: &PairKey| ((packed(key) - least) >> shift) as usize;
        counts.clear();
        resize_with_room(counts, ((greatest - least) >> shift) as usize + 1, 0);
        keys.iter().for_each(|key| counts[bucket(key)] += 1);
        let has_long_runs = counts.iter().fold(0, |most, &count| most.max(count)) as usize > SHORT_RUN;
        counts.iter_mut().fold(0, |start, count| start + core::mem::replace(count, start));
        resize_with_room(spare, keys.len(), PairKey::default());
        for key in &*keys {
            let cursor = &mut counts[bucket(key)];
            spare[*cursor as usize] = *key;
            *cursor += 1;
        }
        keys.copy_from_slice(spare);
        if has_long_runs {
            let long_runs =
                keys.chunk_by_mut(|a, b| bucket(a) == bucket(b)).filter(|run| run.len() > SHORT_RUN);
            long_runs.for_each(<[PairKey]>::sort_unstable);
        }
    }
    for end in 1..keys.len() {
        let (key, mut at) = (keys[end], end);
        while at > 0 && keys[at - 1] > key {
            keys[at] = keys[at - 1];
            at -= 1;
        }
        keys[at] = key;
    }
}
