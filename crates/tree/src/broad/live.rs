//! The pairs that have begun and not ended: an array by id, with a linked list through it for each proxy.

use alloc::vec::Vec;

use crate::storage::stamps::Stamps;
use crate::support::buffer::{copy_part, reserved};
use crate::support::error::{Error, ensure};
use crate::support::prefetch::prefetch;

/// The indices of two proxies, as a number that sorts as their handles do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PairKey(u64);

impl PairKey {
    #[inline(always)]
    pub fn new([a, b]: [u32; 2]) -> Self {
        Self(u64::from(a.min(b)) << 32 | u64::from(a.max(b)))
    }

    #[inline(always)]
    pub fn members(self) -> [u32; 2] {
        [(self.0 >> 32) as u32, self.0 as u32]
    }
}

/// The proxies of an id that is free. No proxy has this index.
pub(super) const FREE: [u32; 2] = [u32::MAX; 2];

/// One side of one pair: `2 * id + side + 1`. Zero ends a list, and has an element to write to in vain.
type Edge = u32;

#[derive(Debug, Default)]
pub(super) struct LivePairs {
    /// For each id, the indices of its proxies, lower first.
    pub members: Vec<[u32; 2]>,
    /// Ids to use again, the last first.
    pub free: Vec<u32>,
    /// For each edge, the ones before and after it in its proxy's list.
    chain: Vec<[Edge; 2]>,
    /// For each proxy, the start of its list.
    heads: Vec<Edge>,
    stamps: PairStamps,
}

#[derive(Debug, Default)]
struct PairStamps {
    members: Stamps<128>,
    free: Stamps<256>,
    chain: Stamps<128>,
    heads: Stamps<16>,
}

impl LivePairs {
    /// The most pairs whose edges have numbers.
    pub const MOST: usize = u32::MAX as usize / 4;

    pub fn len(&self) -> usize {
        self.members.len() - self.free.len()
    }

    /// Makes room for the list of the proxy with this index.
    #[inline]
    pub fn admit(&mut self, proxy: usize) {
        if proxy >= self.heads.len() {
            self.heads.resize(proxy + 1, 0);
        }
    }

    /// The ids of a proxy's pairs.
    #[inline]
    pub fn of(&self, proxy: u32) -> impl Iterator<Item = u32> + Clone {
        let some = |edge: Edge| (edge != 0).then_some(edge);
        let edges =
            core::iter::successors(self.heads.get(proxy as usize).copied().and_then(some), move |&edge| {
                some(self.chain[edge as usize][1])
            });
        edges.map(|edge| (edge - 1) / 2)
    }

    /// Gives the pairs of up to `N` proxies to `visit`, as each one's id and the proxy's side in it.
    ///
    /// All the lists are followed together, a step a round, so that their cache misses overlap.
    #[inline(always)]
    pub fn rounds<const N: usize>(&self, proxies: &[u32], mut visit: impl FnMut(&[u32], &[u8])) {
        let mut edges = [0; N];
        let mut ids = [0; N];
        let mut sides = [0; N];
        let mut len = 0;
        for &proxy in proxies {
            edges[len] = self.heads[proxy as usize];
            len += usize::from(edges[len] != 0);
        }
        while len > 0 {
            let count = core::mem::take(&mut len);
            for at in 0..count {
                let edge = edges[at];
                ids[at] = (edge - 1) / 2;
                sides[at] = (edge - 1) as u8 % 2;
                prefetch(&self.members, ids[at] as usize);
                edges[at] = self.chain[edge as usize][1];
            }
            for at in 0..count {
                edges[len] = edges[at];
                len += usize::from(edges[at] != 0);
            }
            visit(&ids[..count], &sides[..count]);
        }
    }

    /// Starts to fetch what a removal needs.
    #[inline]
    pub fn prefetch(&self, id: u32) {
        prefetch(&self.chain, 2 * id as usize + 1);
    }

    /// Adds a pair, and gives its id.
    #[inline]
    pub fn add(&mut self, proxies: [u32; 2]) -> u32 {
        let id = self.free.pop().unwrap_or_else(|| {
            self.members.push(FREE);
            self.free.reserve(self.members.capacity());
            self.members.len() as u32 - 1
        });
        self.link(id, proxies);
        id
    }

    /// Puts a pair under an id that is not in use.
    #[inline]
    pub fn link(&mut self, id: u32, proxies: [u32; 2]) {
        if self.chain.len() <= 2 * self.members.len() {
            self.chain.resize(2 * self.members.len() + 1, [0; 2]);
        }
        self.set_members(id, proxies);
        self.prepend(2 * id + 1, proxies[0]);
        self.prepend(2 * id + 2, proxies[1]);
    }

    #[inline(always)]
    fn prepend(&mut self, edge: Edge, proxy: u32) {
        let next = core::mem::replace(self.head_mut(proxy), edge);
        *self.chain_mut(edge) = [0, next];
        self.chain_mut(next)[0] = edge;
    }

    #[inline(always)]
    fn set_members(&mut self, id: u32, proxies: [u32; 2]) {
        self.stamps.members.touch(id as usize);
        self.members[id as usize] = proxies;
    }

    #[inline(always)]
    fn head_mut(&mut self, proxy: u32) -> &mut Edge {
        self.stamps.heads.touch(proxy as usize);
        &mut self.heads[proxy as usize]
    }

    #[inline(always)]
    fn chain_mut(&mut self, edge: Edge) -> &mut [Edge; 2] {
        self.stamps.chain.touch(edge as usize);
        &mut self.chain[edge as usize]
    }

    /// The pairs for which [`of`](Self::of) gives these lists, which must agree with `members`.
    #[cfg(feature = "serde")]
    pub fn from_lists<'a>(
        members: Vec<[u32; 2]>,
        free: Vec<u32>,
        proxy_count: usize,
        lists: impl Iterator<Item = (u32, &'a [u32])>,
    ) -> Self {
        let chain = alloc::vec![[0; 2]; 2 * members.len() + 1];
        let heads = alloc::vec![0; proxy_count];
        let mut live = Self { members, free, chain, heads, ..Self::default() };
        for (proxy, ids) in lists {
            for &id in ids.iter().rev() {
                live.prepend(2 * id + 1 + u32::from(live.members[id as usize][1] == proxy), proxy);
            }
        }
        live
    }

    #[inline]
    pub fn remove(&mut self, id: u32, proxies: [u32; 2]) {
        self.set_members(id, FREE);
        self.stamps.free.touch(self.free.len());
        self.free.push(id);
        for (edge, proxy) in [(2 * id + 1, proxies[0]), (2 * id + 2, proxies[1])] {
            let [previous, next] = self.chain[edge as usize];
            self.chain_mut(previous)[1] = next;
            self.chain_mut(next)[0] = previous;
            let head = self.head_mut(proxy);
            *head = core::hint::select_unpredictable(previous == 0, next, *head);
        }
    }

    pub fn clear(&mut self) {
        self.members.clear();
        self.free.clear();
        self.chain.clear();
        self.heads.clear();
        self.forget_stamps();
    }

    /// Forgets the free ids above the last that is in use, and the lists from `proxy_count` on, which are empty.
    pub fn truncate(&mut self, proxy_count: usize) {
        let id_count = self.members.iter().rposition(|&members| members != FREE).map_or(0, |last| last + 1);
        self.members.truncate(id_count);
        self.free.retain(|&id| (id as usize) < id_count);
        self.chain.truncate(2 * id_count + 1);
        self.heads.truncate(proxy_count);
        self.forget_stamps();
    }

    fn forget_stamps(&mut self) {
        self.stamps.members.forget();
        self.stamps.free.forget();
        self.stamps.chain.forget();
        self.stamps.heads.forget();
    }

    /// Stamps what has changed, so that later copies can skip it for as long as it stays the same.
    pub fn seal(&mut self, stamp: u64) {
        self.stamps.members.seal(self.members.len(), stamp);
        self.stamps.free.seal(self.free.len(), stamp);
        self.stamps.chain.seal(self.chain.len(), stamp);
        self.stamps.heads.seal(self.heads.len(), stamp);
    }

    pub fn copy_from(&mut self, source: &Self) {
        let Self { members, free, chain, heads, stamps } = source;
        self.stamps
            .members
            .copy_from(&stamps.members, |part| copy_part(&mut self.members, members, &part, 1));
        self.stamps.free.copy_from(&stamps.free, |part| copy_part(&mut self.free, free, &part, 1));
        self.stamps.chain.copy_from(&stamps.chain, |part| copy_part(&mut self.chain, chain, &part, 1));
        self.stamps.heads.copy_from(&stamps.heads, |part| copy_part(&mut self.heads, heads, &part, 1));
    }

    /// The bytes in use, and those reserved.
    pub fn bytes(&self) -> [usize; 2] {
        let Self { members, free, chain, heads, stamps } = self;
        let used = size_of_val(&members[..])
            + size_of_val(&free[..])
            + size_of_val(&chain[..])
            + size_of_val(&heads[..]);
        let stamps = stamps.members.reserved()
            + stamps.free.reserved()
            + stamps.chain.reserved()
            + stamps.heads.reserved();
        [used, stamps + reserved(members) + reserved(free) + reserved(chain) + reserved(heads)]
    }

    /// Checks that each id is free or on the lists of just its two proxies.
    pub fn validate(&self) -> Result<(), Error> {
        let mut mentions = alloc::vec![0; self.members.len()];
        for &id in &self.free {
            ensure(self.members.get(id as usize) == Some(&FREE), "a free pair id is in use")?;
            mentions[id as usize] += 2;
        }
        for proxy in 0..self.heads.len() as u32 {
            for id in self.of(proxy) {
                mentions[id as usize] += 1;
                let belongs = self.members[id as usize].contains(&proxy) && mentions[id as usize] <= 2;
                ensure(belongs, "a pair is on the wrong list")?;
            }
        }
        ensure(mentions.iter().all(|&count| count == 2), "a pair id is neither used nor free")
    }
}
