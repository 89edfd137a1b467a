//! One stable pass of a radix sort, most significant digit first.

use alloc::vec::Vec;

use crate::build::morton::Entry;
use crate::geometry::space::Space;
use crate::support::buffer::take_front;
use crate::support::workers::Workers;

const ENTRIES_PER_TASK: usize = 16_384;

/// The bits of a key that one pass sorts by. They end with a whole level.
///
/// Each cell of the last level has two buckets: first its own boxes, then those too large for it.
#[derive(Clone, Copy)]
pub(super) struct Digit {
    pub bits: u32,
    pub last_level: u32,
}

/// The buckets of a digit of this many bits.
#[inline]
pub(super) fn bucket_count(bits: u32) -> usize {
    2 << bits
}

impl Digit {
    #[inline(always)]
    fn bucket<B: Space>(self, entry: &Entry, buckets: usize) -> usize {
        (2 * entry.key.path::<B>(self.last_level) + usize::from(entry.key.stops_above::<B>(self.last_level)))
            & (buckets - 1)
    }

    /// Sorts `entries`. `starts` comes zeroed, one longer than the buckets, and leaves with their bounds.
    pub fn sort<B: Space>(
        self,
        workers: Workers,
        entries: &mut [Entry],
        spare: &mut [Entry],
        starts: &mut [u32],
        piece_starts: &mut Vec<u32>,
    ) {
        if workers.is_serial() {
            self.scatter::<B>(entries, spare, starts);
            return entries.copy_from_slice(spare);
        }

        // Each piece is sorted alone, then each run of buckets gathers from all the pieces.
        let grain = workers.grain(ENTRIES_PER_TASK);
        let width = starts.len();
        piece_starts.clear();
        piece_starts.resize(entries.len().div_ceil(grain) * width, 0);
        let pieces = entries.chunks(grain).zip(spare.chunks_mut(grain));
        workers.run(pieces.zip(piece_starts.chunks_mut(width)), |((from, to), starts)| {
            self.scatter::<B>(from, to, starts)
        });
        for piece in piece_starts.chunks(width) {
            starts.iter_mut().zip(piece).for_each(|(total, start)| *total += start);
        }

        let mut rest = entries;
        let mut next = 0;
        let runs = core::iter::from_fn(|| {
            let first = next;
            let within_task = |&start: &u32| start - starts[first] < grain as u32;
            next = (first + starts[first..].partition_point(within_task)).min(width - 1);
            (first < next)
                .then(|| (first..next, take_front(&mut rest, (starts[next] - starts[first]) as usize)))
        });
        workers.run(runs, |(buckets, mut to)| {
            for bucket in buckets.filter(|&bucket| starts[bucket] < starts[bucket + 1]) {
                for (piece, starts) in spare.chunks(grain).zip(piece_starts.chunks(width)) {
                    let from = &piece[starts[bucket] as usize..starts[bucket + 1] as usize];
                    take_front(&mut to, from.len()).copy_from_slice(from);
                }
            }
        });
    }

    fn scatter<B: Space>(self, from: &[Entry], to: &mut [Entry], starts: &mut [u32]) {
        // A bucket's cursor ends where the next bucket starts, so the cursors sit one place along.
        let buckets = bucket_count(self.bits);
        let cursors = &mut starts[1..][..buckets];
        for entry in from {
            cursors[self.bucket::<B>(entry, buckets)] += 1;
        }
        let mut total = 0;
        for cursor in cursors.iter_mut() {
            total += core::mem::replace(cursor, total);
        }
        for entry in from {
            let cursor = &mut cursors[self.bucket::<B>(entry, buckets)];
            let at = *cursor;
            *cursor = at + 1;
            to[at as usize] = *entry;
        }
    }
}
