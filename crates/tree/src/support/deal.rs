//! Deals items out by ranges of a key, so that one task can own all that belongs to a range.
//!
//! In one round, each task fills a *hand* and sorts it by range. In the next, each task takes its range from every hand.

use alloc::vec::Vec;

use crate::support::buffer::{first_parts, reserved, resize_with_room, take_front};

/// The most ranges, and so the most tasks in a round.
pub(crate) const MOST_RANGES: usize = 64;

/// Cuts the numbers into ranges of one width. The first range and the last are open.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ranges {
    start: usize,
    /// The width, as a power of two.
    shift: u32,
    pub count: usize,
}

impl Ranges {
    pub const ONE: Self = Self { start: 0, shift: 0, count: 1 };

    /// Up to `most` ranges, which span a sample of the keys.
    #[cfg(feature = "parallel")]
    pub fn around(sample: &mut dyn Iterator<Item = usize>, most: usize) -> Self {
        let [least, greatest] =
            sample.fold([usize::MAX, 0], |[least, greatest], key| [least.min(key), greatest.max(key)]);
        let span = greatest.saturating_sub(least);
        let shift = (span / most.min(MOST_RANGES) + 1).next_power_of_two().ilog2();
        Self { start: least.min(greatest), shift, count: (span >> shift) + 1 }
    }

    #[inline(always)]
    fn of(&self, key: usize) -> usize {
        (key.saturating_sub(self.start) >> self.shift).min(self.count - 1)
    }

    /// The least key of a range.
    #[inline]
    pub fn first_key(&self, range: usize) -> usize {
        if range == 0 { 0 } else { self.start + (range << self.shift) }
    }

    /// Cuts an array that is indexed by the keys.
    pub fn split<T>(self, mut items: &mut [T]) -> impl ExactSizeIterator<Item = &mut [T]> {
        (0..self.count).map(move |range| {
            let width = self.first_key(range + 1) - self.first_key(range);
            let len = if range + 1 == self.count { items.len() } else { width.min(items.len()) };
            take_front(&mut items, len)
        })
    }
}

/// The items of one task. It has cache lines of its own, since tasks write their hands side by side.
#[derive(Debug)]
#[repr(align(128))]
pub(crate) struct Hand<T> {
    pub items: Vec<T>,
    spare: Vec<T>,
    /// Where the items of each range end, once they are sorted.
    ends: [u32; MOST_RANGES],
}

impl<T> Default for Hand<T> {
    fn default() -> Self {
        Self { items: Vec::new(), spare: Vec::new(), ends: [0; MOST_RANGES] }
    }
}

impl<T: Copy> Hand<T> {
    /// Sorts the items by range. Within a range they keep their order.
    #[inline]
    pub fn sort(&mut self, ranges: Ranges, key: impl Fn(&T) -> usize) {
        let Self { items, spare, ends } = self;
        if ranges.count == 1 {
            ends[0] = items.len() as u32;
            return;
        }
        let range_of = |item: &T| ranges.of(key(item)) % MOST_RANGES;
        if items.is_sorted_by_key(&key) {
            for (range, end) in ends[..ranges.count].iter_mut().enumerate() {
                *end = items.partition_point(|item| range_of(item) <= range) as u32;
            }
            return;
        }
        ends.fill(0);
        items.iter().for_each(|item| ends[range_of(item)] += 1);
        // Each count becomes a cursor at the start of its range, which the items then move on to its end.
        ends.iter_mut().fold(0, |start, count| start + core::mem::replace(count, start));
        resize_with_room(spare, items.len(), items[0]);
        for item in &*items {
            let cursor = &mut ends[range_of(item)];
            spare[*cursor as usize] = *item;
            *cursor += 1;
        }
        core::mem::swap(items, spare);
    }
}

/// The hands of one round. It keeps their memory for the next.
#[derive(Debug)]
pub(crate) struct Deal<T> {
    hands: Vec<Hand<T>>,
    in_use: usize,
}

impl<T> Default for Deal<T> {
    fn default() -> Self {
        Self { hands: Vec::new(), in_use: 0 }
    }
}

impl<T> Deal<T> {
    /// Starts a round with so many empty hands.
    #[inline]
    pub fn start(&mut self, count: usize) -> &mut [Hand<T>] {
        self.in_use = count;
        let hands = first_parts(&mut self.hands, count);
        hands.iter_mut().for_each(|hand| hand.items.clear());
        hands
    }

    /// The items of each hand.
    pub fn all(&self) -> impl Iterator<Item = &[T]> {
        self.hands[..self.in_use].iter().map(|hand| &hand.items[..])
    }

    /// The items of one range in each hand. The hands must be sorted.
    #[inline]
    pub fn range(&self, range: usize) -> impl Iterator<Item = &[T]> + Clone {
        self.hands[..self.in_use].iter().map(move |hand| {
            let start = range.checked_sub(1).map_or(0, |earlier| hand.ends[earlier]);
            &hand.items[start as usize..hand.ends[range] as usize]
        })
    }

    pub fn reserved(&self) -> usize {
        reserved(&self.hands)
            + self.hands.iter().map(|hand| reserved(&hand.items) + reserved(&hand.spare)).sum::<usize>()
    }
}
