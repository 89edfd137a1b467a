//! The proxies and their pairs: all of a broad phase but the caller's values.

use alloc::vec::Vec;

use quadrille_pool::Handle;

use crate::broad::changes::Pair;
use crate::broad::layers::{LAYERS, root_for, suits};
use crate::broad::live::{LivePairs, PairKey};
use crate::broad::movement::storable;
use crate::broad::moves::MoveScratch;
use crate::broad::proxy::{Proxy, Record, Stage, find, handle_at};
use crate::edit::editor::Editor;
use crate::geometry::bounds::Bounds;
use crate::geometry::space::Space;
use crate::storage::stamps::Stamps;
use crate::storage::stats::Stats;
use crate::support::buffer::reserved;
use crate::support::error::{Error, ensure};
use crate::support::workers::Workers;

/// Every proxy of a [`BroadPhase`](crate::BroadPhase). Its [`Search`](crate::Search) looks in them.
#[derive(Debug)]
pub struct Proxies<B: Space> {
    /// They also hold the filters, and where each box was at the last step.
    pub(super) trees: Editor<B>,
    /// For the index of each handle. The box of a removed proxy is nowhere.
    pub(super) records: Vec<Record>,
    pub(super) boxes: Vec<B>,
    /// The proxies whose leaves do not know where they were at the last step: the new, the renewed, the removed, and
    /// those that moved far.
    pub(super) unsettled: Vec<u32>,
    /// Where those that moved far were.
    pub(super) far_boxes: Vec<B>,
    pub(super) live: LivePairs,
    pub(super) record_stamps: Stamps<16>,
    pub(super) box_stamps: Stamps<8>,
    pub(super) scratch: MoveScratch,
}

impl<B: Space> Default for Proxies<B> {
    fn default() -> Self {
        let (records, boxes, unsettled, far_boxes, live, record_stamps, box_stamps, scratch) =
            Default::default();
        Self {
            trees: Editor::with_history(LAYERS),
            records,
            boxes,
            unsettled,
            far_boxes,
            live,
            record_stamps,
            box_stamps,
            scratch,
        }
    }
}

impl<B: Space> Proxies<B> {
    #[inline]
    pub(crate) fn contains(&self, handle: Handle) -> bool {
        find(&self.records, handle).is_ok()
    }

    pub(crate) fn proxy(&self, handle: Handle) -> Result<Proxy<B>, Error> {
        let index = find(&self.records, handle)?;
        let Record { fixed, sensor, .. } = self.records[index];
        Ok(Proxy { aabb: self.boxes[index], fixed, sensor, filter: self.trees.arena.borrow().filter(handle) })
    }

    /// Where a proxy was at the last step, or nowhere if all its pairs are to be decided anew.
    #[inline]
    pub(super) fn earlier(&self, index: u32) -> B {
        match self.records[index as usize] {
            record if record.is_settled() => self.trees.earlier(self.trees.slots[index as usize] as usize),
            record => self.far_boxes.get(record.far_box as usize).copied().unwrap_or(B::nowhere()),
        }
    }

    /// Whether two proxies overlapped at the last step, though the leaves cannot tell, because one has moved far.
    #[inline]
    pub(super) fn met_before_a_far_move(&self, [a, b]: [u32; 2]) -> bool {
        let is_far = |index: u32| (self.records[index as usize].far_box as usize) < self.far_boxes.len();
        !self.far_boxes.is_empty() && (is_far(a) | is_far(b)) && self.earlier(a).overlaps(&self.earlier(b))
    }

    #[inline]
    fn pair(&self, id: u32, [a, b]: [u32; 2]) -> Pair {
        Pair { id, a: handle_at(&self.records, a), b: handle_at(&self.records, b) }
    }

    pub(crate) fn pairs(&self) -> impl Iterator<Item = Pair> + Clone {
        self.live.iter().map(|(id, members)| self.pair(id, members))
    }

    pub(crate) fn pairs_of(&self, handle: Handle) -> impl Iterator<Item = Pair> {
        let pairs = self.contains(handle).then(|| self.live.of(handle.index())).into_iter().flatten();
        pairs.map(move |(id, partner)| self.pair(id, PairKey::new([handle.index(), partner]).members()))
    }

    pub(crate) fn pair_count(&self) -> usize {
        self.live.len()
    }

    pub(crate) fn pair_id_bound(&self) -> usize {
        self.live.id_bound()
    }

    pub(super) fn insert(&mut self, handle: Handle, proxy: &Proxy<B>) {
        let index = handle.index() as usize;
        if index >= self.records.len() {
            self.admit(index + 1);
        }
        self.rewrite(index, handle, proxy, Stage::New);
        self.plant(handle, proxy);
    }

    /// Makes room for this many proxies.
    #[inline]
    pub(super) fn admit(&mut self, count: usize) {
        self.records.resize(count, Record::VACANT);
        if count > self.boxes.len() {
            self.boxes.resize(count.next_multiple_of(16), B::nowhere());
            self.live.admit(self.boxes.len());
        }
    }

    /// Writes the record and the box of a proxy, all of whose pairs are to be decided.
    #[inline]
    fn rewrite(&mut self, index: usize, handle: Handle, proxy: &Proxy<B>, stage: Stage) {
        self.unsettle(index, Record::NO_EARLIER_BOX);
        self.records[index] = Record { far_box: Record::NO_EARLIER_BOX, ..Record::new(handle, proxy, stage) };
        self.set_box(index, storable(proxy.aabb));
    }

    #[inline]
    fn set_box(&mut self, index: usize, aabb: B) {
        self.boxes[index] = aabb;
        self.box_stamps.touch(index);
    }

    /// Puts a proxy in its tree.
    #[inline]
    pub(super) fn plant(&mut self, handle: Handle, proxy: &Proxy<B>) {
        self.trees.set_filter(handle, proxy.filter);
        self.trees.insert(root_for(&self.trees, proxy), handle, self.boxes[handle.index() as usize]);
    }

    /// Makes a proxy another, all of whose pairs are to be decided anew.
    pub(crate) fn replace(&mut self, handle: Handle, proxy: &Proxy<B>) -> Result<(), Error> {
        let (old, index) = (self.proxy(handle)?, handle.index() as usize);
        proxy.aabb.check(None)?;
        self.rewrite(index, handle, proxy, self.records[index].stage);
        if (old.fixed, old.sensor, old.filter) != (proxy.fixed, proxy.sensor, proxy.filter) {
            self.trees.remove(handle);
            self.plant(handle, proxy);
        } else {
            self.trees.set_earlier(self.trees.slots[index] as usize, B::nowhere());
            if old.aabb != proxy.aabb {
                self.trees.update(handle, self.boxes[index]);
            }
        }
        Ok(())
    }

    /// Removes a proxy, and gives the stage that it had reached.
    pub(super) fn remove(&mut self, handle: Handle) -> Result<Stage, Error> {
        let index = find(&self.records, handle)?;
        self.trees.remove(handle);
        self.unsettle(index, Record::NO_EARLIER_BOX);
        self.set_box(index, B::nowhere());
        Ok(core::mem::replace(&mut self.records[index].stage, Stage::Removed))
    }

    /// Lists a proxy as unsettled, unless it is. An index stays listed if its proxy goes before a step has seen it.
    #[inline]
    pub(super) fn unsettle(&mut self, index: usize, far_box: u32) {
        self.record_stamps.touch(index);
        if self.records[index].is_settled() {
            self.unsettled.push(index as u32);
        }
        self.records[index].far_box = far_box;
    }

    /// Takes over the earlier boxes that an edit of the trees has left behind.
    #[inline]
    pub(super) fn note_far_moves(&mut self) {
        while let Some((index, earlier)) = self.trees.history.left_behind.pop() {
            self.unsettle(index as usize, self.far_boxes.len() as u32);
            self.far_boxes.push(earlier);
        }
    }

    pub(super) fn clear(&mut self) {
        self.trees.clear();
        self.records.clear();
        self.boxes.clear();
        self.unsettled.clear();
        self.far_boxes.clear();
        self.live.clear();
        self.record_stamps.forget();
        self.box_stamps.forget();
    }

    /// Gives back spare memory. No proxy from the index `count` on is here or has pairs.
    pub(super) fn shrink_to(&mut self, count: usize) {
        self.linearize();
        self.trees.truncate(count);
        self.records.truncate(count);
        self.boxes.truncate(count);
        self.unsettled.retain(|&index| (index as usize) < count);
        self.live.truncate(count);
        self.record_stamps.forget();
        self.box_stamps.forget();
        let roomy = core::mem::take(self);
        self.copy_from(&roomy);
    }

    pub(crate) fn linearize(&mut self) {
        self.trees.linearize(Workers::Serial);
        self.note_far_moves();
    }

    /// Measures all the trees, whose owner uses and has reserved so many bytes beside this.
    pub(super) fn stats(&self, used: usize, held: usize) -> Stats {
        let Self { trees, records, boxes, unsettled, far_boxes, live, record_stamps, box_stamps, scratch } =
            self;
        let [pairs_used, pairs_held] = live.bytes();
        let pending = size_of_val(&unsettled[..]) + size_of_val(&far_boxes[..]);
        let arrays = reserved(records) + reserved(boxes) + reserved(unsettled) + reserved(far_boxes);
        let working = record_stamps.reserved() + box_stamps.reserved() + scratch.reserved();
        trees.stats(
            used + pairs_used + size_of_val(&records[..]) + size_of_val(&boxes[..]) + pending,
            held + pairs_held + arrays + working,
        )
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        self.trees.validate(&|handle| {
            let is_here = |proxy: Proxy<B>| {
                let slot = self.trees.slots[handle.index() as usize] as usize;
                let is_known = self.trees.earlier(slot).is_ordered();
                suits(self.trees.root_of(slot), &proxy)
                    && self.trees.aabb(handle) == proxy.aabb
                    && is_known == self.records[handle.index() as usize].is_settled()
            };
            self.proxy(handle).is_ok_and(is_here)
        })?;
        let count = |test: fn(&Record) -> bool| self.records.iter().filter(|record| test(record)).count();
        ensure(count(|record| !record.is_removed()) == self.trees.len(), "a proxy is in no tree")?;
        let are_listed = self.unsettled.iter().all(|&index| !self.records[index as usize].is_settled());
        ensure(
            are_listed && count(|record| !record.is_settled()) == self.unsettled.len(),
            "the list of changes is wrong",
        )?;
        ensure(
            self.live.iter().all(|(_, members)| self.may_be_live(members)),
            "a live pair should not be one",
        )?;
        self.live.validate()
    }

    fn may_be_live(&self, members: [u32; 2]) -> bool {
        let [a, b] = members.map(|index| &self.records[index as usize]);
        let is_pending = a.far_box == Record::NO_EARLIER_BOX || b.far_box == Record::NO_EARLIER_BOX;
        let is_allowed = || {
            let [first, second] =
                members.map(|index| self.trees.arena.borrow().filter(handle_at(&self.records, index)));
            !a.is_removed()
                && !b.is_removed()
                && first.allows(&second)
                && (!a.fixed || !b.fixed || a.sensor || b.sensor)
        };
        let were_seen = a.stage != Stage::New && b.stage != Stage::New;
        members[0] < members[1]
            && were_seen
            && (is_pending || is_allowed() && self.earlier(members[0]).overlaps(&self.earlier(members[1])))
    }
}
