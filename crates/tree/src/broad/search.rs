//! One task of a step's search: it finds the events of some touched leaves, and of some unsettled proxies.

use alloc::vec::Vec;
use core::ops::{ControlFlow, Range};

use crate::broad::busy::BusySearch;
use crate::broad::events::Events;
use crate::broad::finds::Finds;
use crate::broad::layers::partners;
use crate::broad::live::PairKey;
use crate::broad::movers::Movers;
use crate::broad::proxy::Stage;
use crate::broad::state::Proxies;
use crate::edit::editor::Editor;
use crate::geometry::bounds::Bounds;
use crate::geometry::space::Space;
use crate::lanes::mask::LaneMask;
use crate::pairs::surroundings::NodeLanes;
use crate::storage::link::Place;
use crate::support::budget::Budget;
use crate::support::buffer::{refill, reserved};
use crate::support::work::Tally;

/// From this many moved boxes on, a leaf is searched for as a whole.
const BUSY: usize = 6;

/// Following the list of one proxy takes as long as a scan of this many pair ids.
const IDS_PER_LIST: usize = 10;

/// The leaves in which boxes moved. It is working memory.
#[derive(Debug, Default)]
pub(super) struct Touched {
    /// The busy leaves, by their nodes.
    pub busy: Vec<NodeLanes>,
    /// The other leaves, each with the lanes that moved.
    pub quiet: Vec<(u32, LaneMask)>,
    /// For each node, its busy lanes while they are gathered.
    lanes: Vec<LaneMask>,
}

impl Touched {
    /// Lists them, and counts the boxes that moved.
    pub fn gather<B: Space>(&mut self, trees: &Editor<B>) -> usize {
        let (Self { busy, quiet, lanes }, mut count) = (self, 0);
        lanes.resize(trees.arena.nodes.len(), LaneMask::NONE);
        busy.clear();
        busy.reserve(lanes.len());
        quiet.clear();
        quiet.reserve(trees.history.touched.capacity());
        for &leaf in &trees.history.touched {
            let place = trees.place_of(leaf as usize);
            let moved =
                trees.history.marks[leaf as usize].moved & LaneMask::below(trees.len_of(leaf as usize));
            count += moved.len();
            // The lanes of the anchor are separate trees, which cannot share a search.
            if moved.len() < BUSY || place.is_root() {
                quiet.push((leaf, moved));
                continue;
            }
            if lanes[place.node()].is_empty() {
                busy.push(NodeLanes { node: place.node() as u32, lanes: LaneMask::NONE });
            }
            lanes[place.node()].0 |= 1 << place.lane();
        }
        for busy in busy {
            busy.lanes = core::mem::replace(&mut lanes[busy.node as usize], LaneMask::NONE);
        }
        count
    }

    pub fn reserved(&self) -> usize {
        reserved(&self.busy) + reserved(&self.quiet) + reserved(&self.lanes)
    }
}

/// What one task is to search for.
pub(super) struct Share<'a> {
    pub busy: &'a [NodeLanes],
    pub quiet: &'a [(u32, LaneMask)],
    /// The pairs of unsettled proxies are looked over from the lists of these or, if those are many, by these ids.
    pub unsettled: &'a [u32],
    pub pair_ids: Range<usize>,
}

impl<B: Space> Proxies<B> {
    /// Replaces `events` with those of a share, sorted. The begins are charged to `budget`.
    pub(super) fn search(&self, share: &Share<'_>, budget: &Budget, events: &mut Events) {
        let tally = Tally::default();
        refill(&mut events.ends, |ends| {
            refill(&mut events.begins, |begins| {
                let _ =
                    self.search_leaves(share, &tally, &mut Finds::new(self, ends, begins, budget.account()));
            });
            self.look_over(share, ends);
        });
        events.work = tally.total();
        if budget.check().is_ok() {
            events.sort();
        }
    }

    fn search_leaves(&self, share: &Share<'_>, tally: &Tally, finds: &mut Finds<'_, B>) -> ControlFlow<()> {
        let mut movers = Movers::new(self, tally);
        if !share.busy.is_empty() {
            let mut search = BusySearch::new(self, tally);
            for &NodeLanes { node, lanes } in share.busy {
                let root = self.trees.root_above(Place::new(node as usize, 0));
                for lane in search.search(root, node as usize, lanes, finds)? {
                    let link = self.trees.arena.nodes[node as usize].link(lane);
                    let moved = self.trees.history.marks[link.position()].moved & LaneMask::below(link.len());
                    movers.add(partners(root), link.position(), moved, finds)?;
                }
            }
        }
        let is_all_alike = self.trees.roots().all(|root| partners(root) == !LaneMask::NONE);
        for &(leaf, moved) in share.quiet.iter().filter(|(_, moved)| !moved.is_empty()) {
            let root = || self.trees.root_above(self.trees.place_of(leaf as usize));
            movers.add(
                if is_all_alike { !LaneMask::NONE } else { partners(root()) },
                leaf as usize,
                moved,
                finds,
            )?;
        }
        movers.flush(finds)?;
        finds.flush()
    }

    /// Adds the pairs of some unsettled proxies that are over. Their leaves have no earlier box, so no search finds those.
    fn look_over(&self, share: &Share<'_>, ends: &mut Vec<PairKey>) {
        let record = |index: u32| &self.records[index as usize];
        let mut decide = |[a, b]: [u32; 2]| {
            let overlap = self.boxes[a as usize].overlaps(&self.boxes[b as usize]);
            if !(overlap && self.met_before_a_far_move([a, b])) {
                ends.push(PairKey::new([a, b]));
            }
        };
        if self.unsettled.len() * IDS_PER_LIST > self.live.id_bound() {
            let pairs = self.live.among(share.pair_ids.clone()).map(|(_, members)| members);
            return pairs
                .filter(|&[a, b]| !(record(a).is_settled() & record(b).is_settled()))
                .for_each(decide);
        }
        for &index in share.unsettled.iter().filter(|&&index| record(index).stage != Stage::New) {
            // A pair of two unsettled proxies is left to the lower.
            let partners = self.live.of(index).map(|(_, partner)| partner);
            partners
                .filter(|&partner| index < partner || record(partner).is_settled())
                .for_each(|partner| decide([index, partner]));
        }
    }
}
