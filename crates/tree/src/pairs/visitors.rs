//! Tests some leaves against their *visitors*: the boxes of other leaves that reach them.
//!
//! How many neighbours a leaf has, and how many visitors, cannot be predicted. A loop over either for each leaf would
//! end in a mispredicted branch each time. So several leaves share two flat lists, and one loop over each.

use core::ops::ControlFlow;

use fearless_simd::Simd;

use crate::geometry::block::{OwnedBlock, chunk_at};
use crate::geometry::space::Space;
use crate::lanes::LANES;
use crate::lanes::compress::list_lanes;
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::pairs::hits::Hits;
use crate::pairs::overlap::PairTest;
use crate::pairs::signs;
use crate::pairs::surroundings::{LISTED, Links};
use crate::storage::leaf::Leaf;
use crate::storage::link::{LEAF_CAPACITY, Link};
use crate::storage::view::Geometry;
use crate::support::work::Tally;

/// How many leaves share the lists.
const HOSTS: usize = 8;
/// The room for their neighbours.
const NEIGHBORS: usize = LISTED + 64;
/// How many visitors are gathered before they are tested.
const VISITORS: usize = 160;

/// Leaves that wait for their visitors, which are called their *hosts* here.
#[repr(C, align(64))]
pub(super) struct Visits<B: Space> {
    /// Aligned copies of the hosts' boxes, with outward zeros.
    boxes: [OwnedBlock<B, LEAF_CAPACITY>; HOSTS],
    reaches: [B; HOSTS],
    firsts: [u32; HOSTS],
    lens: [u8; HOSTS],
    hosts: usize,
    /// The leaves near the hosts. Each has a link, a host, and the lanes that reach that.
    links: [u32; NEIGHBORS],
    host_of: [u8; NEIGHBORS],
    reaching: [LaneMask; NEIGHBORS],
    neighbors: usize,
    /// Each is the number of a neighbour, times the lanes of a leaf, plus a lane.
    visitors: [u16; VISITORS],
}

impl<B: Space> Visits<B> {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            boxes: [OwnedBlock::zeroed(); HOSTS],
            reaches: [B::zeroed(); HOSTS],
            firsts: [0; HOSTS],
            lens: [0; HOSTS],
            hosts: 0,
            links: [0; _],
            host_of: [0; _],
            reaching: [LaneMask::NONE; _],
            neighbors: 0,
            visitors: [0; _],
        }
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.hosts == HOSTS || self.neighbors > NEIGHBORS - LISTED
    }

    /// Adds a leaf, its boxes with outward zeros, and the leaves that overlap its reach. It must not be full.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn add(
        &mut self,
        leaf: &Leaf<'_, B>,
        boxes: &OwnedBlock<B, LEAF_CAPACITY>,
        reach: &B,
        near: Links<'_>,
    ) {
        debug_assert!(!self.is_full());
        let host = self.hosts % HOSTS;
        self.boxes[host] = *boxes;
        self.reaches[host] = signs::ready_box(reach);
        self.firsts[host] = leaf.first as u32;
        self.lens[host] = leaf.len as u8;
        self.hosts = host + 1;
        let mut copied = 0;
        loop {
            let at = self.neighbors + copied;
            self.links[at..][..LANES].copy_from_slice(chunk_at::<_, LANES>(near.room, copied));
            self.host_of[at..][..LANES].fill(host as u8);
            copied += LANES;
            if copied >= near.len {
                break;
            }
        }
        self.neighbors += near.len;
    }

    /// Tests all the hosts against their visitors, which are in `tree`, and forgets them.
    #[inline(never)]
    pub fn finish(
        &mut self,
        test: &impl PairTest<B>,
        tree: &Geometry<'_, B>,
        tally: &Tally,
        hits: &mut Hits<'_, '_>,
    ) -> ControlFlow<()> {
        dispatch!(simd => self.test_visitors(simd, test, &{ *tree }, tally, hits))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn test_visitors<S: Simd>(
        &mut self,
        simd: S,
        test: &impl PairTest<B>,
        tree: &Geometry<'_, B>,
        tally: &Tally,
        hits: &mut Hits<'_, '_>,
    ) -> ControlFlow<()> {
        self.open_neighbors(simd, tree, tally);
        let mut listed = 0;
        while listed < self.neighbors {
            let count = self.list_visitors(simd, &mut listed);
            let mut tests = 0;
            hits.set_swapped(false)?;
            hits.add_each::<VISITORS>(
                count,
                #[inline(always)]
                |at| {
                    let neighbor = usize::from(self.visitors[at]) / LEAF_CAPACITY;
                    let lane = usize::from(self.visitors[at]) % LEAF_CAPACITY;
                    let host = self.host(self.host_of[neighbor]);
                    let leaf = tree.leaf(Link(self.links[neighbor]));
                    tests += host.len;
                    (leaf.first + lane, host.first, test.against(simd, &host, &leaf.get(lane)))
                },
            )?;
            tally.add(0, tests);
        }
        self.hosts = 0;
        self.neighbors = 0;
        ControlFlow::Continue(())
    }

    /// Finds the lanes of each neighbour that reach its host.
    ///
    /// It is a loop of its own because a store whose address waits for a test can hold up the loads of the next test.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn open_neighbors<S: Simd>(&mut self, simd: S, tree: &Geometry<'_, B>, tally: &Tally) {
        let mut tests = 0;
        for at in 0..self.neighbors.min(NEIGHBORS) {
            let leaf = tree.leaf(Link(self.links[at]));
            let reach = &self.reaches[usize::from(self.host_of[at]) % HOSTS];
            self.reaching[at] = signs::overlapping(simd, &leaf.block.load(simd), reach) & leaf.lanes();
            tests += leaf.len;
        }
        tally.add(self.neighbors, tests);
    }

    /// Lists the visitors of the neighbours from `next` on, as far as there is room, and counts them.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn list_visitors<S: Simd>(&mut self, simd: S, next: &mut usize) -> usize {
        let mut count = 0;
        while *next < self.neighbors.min(NEIGHBORS)
            && let Some(room) = self.visitors[count..].first_chunk_mut()
        {
            let lanes = self.reaching[*next];
            list_lanes(simd, room, (*next * LEAF_CAPACITY) as u16, lanes);
            count += lanes.len();
            *next += 1;
        }
        count
    }

    #[inline(always)]
    fn host(&self, host: u8) -> Leaf<'_, B> {
        let host = usize::from(host) % HOSTS;
        let block = self.boxes[host].block();
        Leaf { block, first: self.firsts[host] as usize, len: self.lens[host].into() }
    }
}
