//! The pairs that have begun and not ended, by id, with linked lists through them for each proxy.
//!
//! A proxy has two lists: of the pairs in which it is the lower handle, and of those in which it is the upper. The two
//! kinds of list share no memory, so two tasks can update them at once.

use alloc::vec::Vec;
use core::hint::select_unpredictable;
use core::ops::Range;

use crate::storage::stamps::Stamps;
use crate::support::buffer::{make_room, reserved};
use crate::support::error::{Error, ensure};
use crate::support::prefetch::prefetch;

/// The indices of two proxies, as a number that sorts as their handles do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PairKey(pub u64);

impl PairKey {
    #[inline(always)]
    pub fn new([a, b]: [u32; 2]) -> Self {
        Self(u64::from(a.min(b)) << 32 | u64::from(a.max(b)))
    }

    /// The lower index, and the upper.
    #[inline(always)]
    pub fn members(self) -> [u32; 2] {
        [(self.0 >> 32) as u32, self.0 as u32]
    }
}

/// In place of the index of a proxy, or of the id of a pair.
pub(super) const NONE: u32 = u32::MAX;

/// A pair's place in one list. Pairs are numbered by their id plus one there, and 0 ends a list.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    /// The other proxy of the pair, or [`NONE`] if the id is free.
    partner: u32,
    previous: u32,
    next: u32,
}

const UNUSED: Entry = Entry { partner: NONE, previous: 0, next: 0 };

/// One list for each proxy.
#[derive(Debug, Default)]
pub(super) struct PairLists {
    /// Element 0 is a dummy, so that linking and unlinking need no branch.
    pub entries: Vec<Entry>,
    /// For each proxy, the number of its first pair.
    pub heads: Vec<u32>,
    pub entry_stamps: Stamps<64>,
    pub head_stamps: Stamps<32>,
}

impl PairLists {
    /// The id and the partner of each pair in a proxy's list.
    #[inline]
    fn of(&self, proxy: u32) -> impl Iterator<Item = (u32, u32)> + Clone {
        let mut number = self.heads.get(proxy as usize).copied().unwrap_or(0);
        core::iter::from_fn(move || {
            let id = number.checked_sub(1)?;
            let entry = &self.entries[number as usize];
            number = entry.next;
            Some((id, entry.partner))
        })
    }

    #[inline(always)]
    fn entry_mut(&mut self, number: u32) -> &mut Entry {
        self.entry_stamps.touch(number as usize);
        &mut self.entries[number as usize]
    }

    #[inline(always)]
    fn head_mut(&mut self, proxy: u32) -> &mut u32 {
        self.head_stamps.touch(proxy as usize);
        &mut self.heads[proxy as usize]
    }

    /// Starts to fetch what a change to a pair of `owner` first needs.
    #[inline(always)]
    pub fn prefetch(&self, id: u32, owner: u32) {
        prefetch(&self.entries, id as usize + 1);
        prefetch(&self.heads, owner as usize);
    }

    /// Starts to fetch what [`Self::link`] needs next, once its first needs have come.
    #[inline(always)]
    pub fn prefetch_first(&self, owner: u32) {
        prefetch(&self.entries, self.heads[owner as usize] as usize);
    }

    /// The same for [`Self::unlink`].
    #[inline(always)]
    pub fn prefetch_neighbors(&self, id: u32) {
        let Entry { previous, next, .. } = self.entries[id as usize + 1];
        prefetch(&self.entries, previous as usize);
        prefetch(&self.entries, next as usize);
    }

    /// Puts a pair at the front of its owner's list.
    #[inline(always)]
    pub fn link(&mut self, id: u32, owner: u32, partner: u32) {
        let next = core::mem::replace(self.head_mut(owner), id + 1);
        *self.entry_mut(id + 1) = Entry { partner, previous: 0, next };
        self.entry_mut(next).previous = id + 1;
    }

    #[inline(always)]
    pub fn unlink(&mut self, id: u32, owner: u32) {
        let Entry { previous, next, .. } = core::mem::replace(self.entry_mut(id + 1), UNUSED);
        self.entry_mut(previous).next = next;
        self.entry_mut(next).previous = previous;
        let head = self.head_mut(owner);
        *head = select_unpredictable(previous == 0, next, *head);
    }
}

#[derive(Debug, Default)]
pub(super) struct LivePairs {
    pub lower: PairLists,
    pub upper: PairLists,
    /// Ids to use again, the last first.
    pub free: Vec<u32>,
    pub free_stamps: Stamps<256>,
}

impl LivePairs {
    /// The most pairs. A step gives out its ids before it frees any, so there can be twice as many ids.
    pub const MOST: usize = u32::MAX as usize / 4;

    /// A number above every id.
    pub fn id_bound(&self) -> usize {
        self.lower.entries.len().saturating_sub(1)
    }

    pub fn len(&self) -> usize {
        self.id_bound() - self.free.len()
    }

    fn both(&mut self) -> [&mut PairLists; 2] {
        [&mut self.lower, &mut self.upper]
    }

    /// Makes room for the lists of this many proxies.
    #[inline]
    pub fn admit(&mut self, proxies: usize) {
        self.both().into_iter().for_each(|lists| lists.heads.resize(proxies, 0));
    }

    /// Adds ids, up to a new bound. They are neither free nor linked yet.
    pub fn raise_id_bound(&mut self, bound: usize) {
        if bound > self.id_bound() {
            for lists in self.both() {
                make_room(&mut lists.entries, bound + 1);
                lists.entries.resize(bound + 1, UNUSED);
            }
            self.free.reserve_exact(self.lower.entries.capacity().saturating_sub(self.free.len()));
        }
    }

    /// The id and the members of each pair, in the order of the ids.
    pub fn iter(&self) -> impl Iterator<Item = (u32, [u32; 2])> + Clone {
        self.among(0..self.id_bound())
    }

    /// The same for some of the ids.
    #[inline]
    pub fn among(&self, ids: Range<usize>) -> impl Iterator<Item = (u32, [u32; 2])> + Clone {
        let [upper, lower] = [&self.upper, &self.lower]
            .map(|lists| lists.entries.get(ids.start + 1..ids.end + 1).unwrap_or_default());
        let members = upper.iter().zip(lower).map(|(a, b)| [a.partner, b.partner]);
        (ids.start as u32..).zip(members).filter(|(_, members)| members[0] != NONE)
    }

    /// The id and the partner of each of a proxy's pairs.
    #[inline]
    pub fn of(&self, proxy: u32) -> impl Iterator<Item = (u32, u32)> + Clone {
        self.lower.of(proxy).chain(self.upper.of(proxy))
    }

    /// Writes the id of each pair, or [`NONE`] if it is not live.
    ///
    /// Many lists are followed together, a step a round, so that their cache misses overlap. Most lists are short. But a
    /// floor has a long one, so after a few rounds the lists of both proxies take turns, and the shorter decides.
    pub fn find_ids(&self, keys: &[PairKey], ids: &mut [u32]) {
        const AT_ONCE: usize = 64;
        const ROUNDS_ALONE: usize = 6;
        if self.id_bound() == 0 {
            return ids.fill(NONE);
        }
        for (keys, ids) in keys.chunks(AT_ONCE).zip(ids.chunks_mut(AT_ONCE)) {
            let mut cursors = [[0; AT_ONCE]; 2];
            let mut open = [0u8; AT_ONCE];
            for (at, key) in keys.iter().enumerate() {
                (cursors[0][at], open[at]) = (self.lower.heads[key.members()[0] as usize], at as u8);
            }
            let (mut len, mut round) = (keys.len(), 0);
            while len > 0 {
                if round == ROUNDS_ALONE {
                    for at in open[..len].iter().map(|&at| usize::from(at)) {
                        cursors[1][at] = self.upper.heads[keys[at].members()[1] as usize];
                    }
                }
                let side = usize::from(round >= ROUNDS_ALONE && round % 2 == 0);
                let (entries, cursors) = (&[&self.lower, &self.upper][side].entries[..], &mut cursors[side]);
                for at in open[..len].iter().map(|&at| usize::from(at) % AT_ONCE) {
                    let (number, sought) = (cursors[at], keys[at].members()[1 - side]);
                    let entry = &entries[number as usize];
                    ids[at] = select_unpredictable(entry.partner == sought, number.wrapping_sub(1), NONE);
                    cursors[at] =
                        select_unpredictable((entry.partner == sought) | (number == 0), 0, entry.next);
                }
                // In a loop of its own: a store whose address waits for a miss would hold up the loads after it.
                for from in 0..core::mem::take(&mut len) {
                    open[len % AT_ONCE] = open[from];
                    len += usize::from(cursors[usize::from(open[from]) % AT_ONCE] != 0);
                }
                round += 1;
            }
        }
    }

    /// Forgets the free ids above the last that is in use, and the lists from `proxy_count` on, which are empty.
    pub fn truncate(&mut self, proxy_count: usize) {
        let bound = self.iter().last().map_or(0, |(id, _)| id as usize + 1);
        self.free.retain(|&id| (id as usize) < bound);
        self.cut_lists(bound + 1, proxy_count);
    }

    pub fn clear(&mut self) {
        self.free.clear();
        self.cut_lists(0, 0);
    }

    fn cut_lists(&mut self, entries: usize, heads: usize) {
        self.free_stamps.forget();
        for lists in self.both() {
            lists.entries.truncate(entries);
            lists.heads.truncate(heads);
            lists.entry_stamps.forget();
            lists.head_stamps.forget();
        }
    }

    /// The bytes in use, and those reserved.
    pub fn bytes(&self) -> [usize; 2] {
        let mut bytes = [size_of_val(&self.free[..]), reserved(&self.free) + self.free_stamps.reserved()];
        for PairLists { entries, heads, entry_stamps, head_stamps } in [&self.lower, &self.upper] {
            bytes[0] += size_of_val(&entries[..]) + size_of_val(&heads[..]);
            bytes[1] +=
                reserved(entries) + reserved(heads) + entry_stamps.reserved() + head_stamps.reserved();
        }
        bytes
    }

    /// Checks that each id is free, or is on the lists of just its two proxies.
    pub fn validate(&self) -> Result<(), Error> {
        let mut mentions = alloc::vec![0; self.id_bound()];
        for &id in &self.free {
            let entry = self.lower.entries.get(id as usize + 1);
            ensure(entry.is_some_and(|entry| entry.partner == NONE), "a free pair id is in use")?;
            mentions[id as usize] += 2;
        }
        for (lists, others) in [(&self.lower, &self.upper), (&self.upper, &self.lower)] {
            for proxy in 0..lists.heads.len() as u32 {
                for (id, _) in lists.of(proxy) {
                    mentions[id as usize] += 1;
                    let belongs =
                        others.entries[id as usize + 1].partner == proxy && mentions[id as usize] <= 2;
                    ensure(belongs, "a pair is on the wrong list")?;
                }
            }
        }
        ensure(mentions.iter().all(|&count| count == 2), "a pair id is neither used nor free")
    }
}
