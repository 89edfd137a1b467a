//! The proxies and their pairs: all of a broad phase but the caller's values.

use alloc::boxed::Box;
use alloc::vec::Vec;

use quadrille_pool::Handle;
use scopeguard::ScopeGuard;

use crate::broad::arrivals::Finder;
use crate::broad::changes::Pair;
use crate::broad::live::{FREE, LivePairs};
use crate::broad::movement::Movement;
use crate::broad::proxy::{FIXED, Motion, Proxy, Record, Stage, TREES};
use crate::edit::editor::Editor;
use crate::geometry::bounds::Bounds;
use crate::geometry::space::Space;
use crate::storage::stamps::Stamps;
use crate::storage::stats::Stats;
use crate::support::buffer::reserved;
use crate::support::error::{Error, ensure};
use crate::support::prefetch::prefetch;
use crate::support::workers::Workers;

/// How many moves ahead their proxies are fetched.
const AHEAD: usize = 16;

/// Every proxy of a [`BroadPhase`](crate::BroadPhase). Its [`Search`](crate::Search) looks in them.
// The arrays are indexed by the indices of handles.
#[derive(Debug, Default)]
pub struct Proxies<B: Space> {
    pub(super) trees: [Editor<B>; TREES],
    pub(super) records: Vec<Record>,
    pub(super) motions: Vec<Motion<B>>,
    /// What the next step looks at.
    pub(super) changed: Vec<u32>,
    pub(super) live: LivePairs,
    /// Of the records, the motions and the owner's values.
    pub(super) stamps: Stamps<4>,
    /// Working memory: the moves of a batch, for each tree.
    pub(super) moves: [Vec<(Handle, B)>; TREES],
    /// Working memory for steps. It is boxed so that a step can take it out while it reads the rest.
    pub(super) finder: Option<Box<Finder<B>>>,
}

impl<B: Space> Proxies<B> {
    pub(super) fn len(&self) -> usize {
        self.trees.iter().map(|tree| tree.geometry().len()).sum()
    }

    #[inline]
    pub(crate) fn contains(&self, handle: Handle) -> bool {
        self.records
            .get(handle.index() as usize)
            .is_some_and(|record| (record.handle == handle) & !record.is_removed())
    }

    /// The index of a proxy that is still here.
    #[inline]
    pub(super) fn find(&self, handle: Handle) -> Result<usize, Error> {
        if self.contains(handle) { Ok(handle.index() as usize) } else { Err(Error::StaleHandle(handle)) }
    }

    pub(crate) fn proxy(&self, handle: Handle) -> Result<Proxy<B>, Error> {
        let index = self.find(handle)?;
        let record = &self.records[index];
        Ok(Proxy {
            aabb: self.motions[index].now,
            fixed: record.fixed,
            sensor: record.sensor,
            filter: record.filter(),
        })
    }

    #[inline]
    pub(super) fn pair(&self, id: u32, [a, b]: [u32; 2]) -> Pair {
        Pair { id, a: self.records[a as usize].handle, b: self.records[b as usize].handle }
    }

    pub(crate) fn pairs(&self) -> impl Iterator<Item = Pair> + Clone {
        let live = self.live.members.iter().zip(0..).filter(|&(&members, _)| members != FREE);
        live.map(|(&members, id)| self.pair(id, members))
    }

    pub(crate) fn pairs_of(&self, handle: Handle) -> impl Iterator<Item = Pair> {
        let ids = self.contains(handle).then(|| self.live.of(handle.index())).into_iter().flatten();
        ids.map(|id| self.pair(id, self.live.members[id as usize]))
    }

    pub(crate) fn pair_count(&self) -> usize {
        self.live.len()
    }

    pub(crate) fn pair_id_bound(&self) -> usize {
        self.live.members.len()
    }

    pub(super) fn insert(&mut self, handle: Handle, proxy: &Proxy<B>) {
        let index = handle.index() as usize;
        if index >= self.records.len() {
            self.records.resize(index + 1, Record::VACANT);
            self.motions.resize(index + 1, Motion::gone());
            self.live.admit(index);
        }
        // The index is still on the list of changes if its last proxy went before a step saw it.
        self.records[index] = Record { changed: self.records[index].changed, ..Record::new(handle, proxy) };
        self.motions[index] = Motion::anew(proxy.aabb);
        self.plant(index);
        self.mark(index);
    }

    /// Puts a proxy in its tree.
    #[inline]
    fn plant(&mut self, index: usize) {
        let record = &self.records[index];
        let tree = &mut self.trees[record.tree()];
        tree.set_filter(record.handle, record.filter());
        tree.insert(record.handle, self.motions[index].now);
    }

    /// Makes a proxy another, all of whose pairs are to be decided anew.
    pub(crate) fn replace(&mut self, handle: Handle, proxy: &Proxy<B>) -> Result<(), Error> {
        let index = self.find(handle)?;
        proxy.aabb.check(None)?;
        let old = self.records[index];
        let new = Record { changed: old.changed, stage: old.stage, ..Record::new(handle, proxy) };
        self.records[index] = new;
        let old_box = core::mem::replace(&mut self.motions[index], Motion::anew(proxy.aabb)).now;
        if old.tree() != new.tree() || old.filter() != new.filter() {
            self.trees[old.tree()].remove(handle);
            self.plant(index);
        } else if old_box != proxy.aabb {
            self.trees[old.tree()].update(handle, proxy.aabb);
        }
        self.mark(index);
        Ok(())
    }

    /// Removes a proxy, and gives the stage that it had reached.
    pub(super) fn remove(&mut self, index: usize) -> Stage {
        let record = self.records[index];
        self.trees[record.tree()].remove(record.handle);
        self.records[index].stage = Stage::Removed;
        self.motions[index] = Motion::gone();
        self.mark(index);
        record.stage
    }

    /// Moves a proxy, and says whether its stored box changed.
    #[inline]
    pub(crate) fn update(&mut self, movement: impl Movement<B>) -> Result<bool, Error> {
        let Some((handle, aabb, tree)) = self.note_move(movement, None)? else { return Ok(false) };
        self.trees[tree].update(handle, aabb);
        Ok(true)
    }

    /// Moves many proxies, or none.
    #[inline]
    pub(crate) fn update_many<M: Movement<B>>(
        &mut self,
        workers: Workers,
        items: &[impl Copy + Into<M>],
    ) -> Result<(), Error> {
        self.moves.iter_mut().for_each(Vec::clear);
        // Checking as it goes spares a second pass over memory. The trees keep the old boxes until all is well,
        // so an error, or a panic in a conversion, can take the batch back.
        let changed = self.changed.len();
        let mut unfinished = scopeguard::guard(self, |proxies| proxies.take_back_moves(changed));
        let proxies = &mut **unfinished;
        for (at, &item) in items.iter().enumerate() {
            if let Some(&later) = items.get(at + AHEAD) {
                let index = later.into().handle().index() as usize;
                prefetch(&proxies.records, index);
                prefetch(&proxies.motions, index);
            }
            if let Some((handle, aabb, tree)) = proxies.note_move(item.into(), Some(at))? {
                proxies.moves[tree].push((handle, aabb));
            }
        }
        let Self { trees, moves, .. } = ScopeGuard::into_inner(unfinished);
        trees.iter_mut().zip(moves).for_each(|(tree, moves)| tree.update_many(workers, moves));
        Ok(())
    }

    /// Undoes a batch that the trees have not been told of, and before which `changed` proxies had changed.
    fn take_back_moves(&mut self, changed: usize) {
        for (tree, moves) in self.trees.iter().zip(&self.moves) {
            for &(handle, _) in moves {
                self.motions[handle.index() as usize].now = tree.aabb(handle);
            }
        }
        self.changed.drain(changed..).for_each(|index| self.records[index as usize].changed = false);
    }

    /// Checks a move and records it. If the stored box changes, it gives that and the tree to tell.
    #[inline(always)]
    fn note_move(
        &mut self,
        movement: impl Movement<B>,
        position: Option<usize>,
    ) -> Result<Option<(Handle, B, usize)>, Error> {
        movement.check(position)?;
        let index = self.find(movement.handle())?;
        let Some(aabb) = movement.replacement(&self.motions[index].now) else { return Ok(None) };
        self.motions[index].now = aabb;
        self.mark(index);
        Ok(Some((movement.handle(), aabb, self.records[index].tree())))
    }

    /// Notes that a proxy has been edited.
    #[inline(always)]
    pub(super) fn mark(&mut self, index: usize) {
        self.stamps.touch(index);
        if !core::mem::replace(&mut self.records[index].changed, true) {
            self.changed.push(index as u32);
        }
    }

    pub(super) fn clear(&mut self) {
        self.trees.iter_mut().for_each(Editor::clear);
        self.records.clear();
        self.motions.clear();
        self.changed.clear();
        self.live.clear();
        self.stamps.forget();
    }

    /// Gives back spare memory. No proxy from the index `count` on is here or has pairs.
    pub(super) fn shrink_to(&mut self, count: usize) {
        self.trees.iter_mut().for_each(|tree| tree.shrink_to_fit(count));
        self.records.truncate(count);
        self.motions.truncate(count);
        self.changed.retain(|&index| (index as usize) < count);
        self.live.truncate(count);
        self.stamps.forget();
        let roomy = core::mem::take(self);
        self.copy_from(&roomy, drop);
    }

    pub(crate) fn linearize(&mut self) {
        self.trees.iter_mut().for_each(|tree| tree.linearize(Workers::Serial));
    }

    /// Measures all the trees, whose owner uses and has reserved so many bytes beside this.
    pub(super) fn stats(&self, used: usize, held: usize) -> Stats {
        let Self { trees: [moving, fixed, sensors], records, motions, changed, live, stamps, moves, finder } =
            self;
        let [pairs_used, pairs_held] = live.bytes();
        let used = used
            + pairs_used
            + size_of_val(&records[..])
            + size_of_val(&motions[..])
            + size_of_val(&changed[..]);
        let scratch =
            moves.iter().map(reserved).sum::<usize>() + finder.as_ref().map_or(0, |finder| finder.reserved());
        let held = held
            + pairs_held
            + reserved(records)
            + reserved(motions)
            + reserved(changed)
            + stamps.reserved()
            + scratch;
        moving.stats(used, held).and(fixed.stats(0, 0)).and(sensors.stats(0, 0))
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        for (number, tree) in self.trees.iter().enumerate() {
            tree.validate(&|handle| {
                let is_here = |index: usize| {
                    self.records[index].tree() == number
                        && tree.arena.borrow().filter(handle) == self.records[index].filter()
                        && tree.aabb(handle) == self.motions[index].now
                };
                self.find(handle).is_ok_and(is_here)
            })?;
        }
        let count = |test: fn(&Record) -> bool| self.records.iter().filter(|record| test(record)).count();
        ensure(count(|record| !record.is_removed()) == self.len(), "a proxy is in no tree")?;
        let listed = self.changed.iter().all(|&index| self.records[index as usize].changed);
        ensure(
            listed && count(|record| record.changed) == self.changed.len(),
            "the list of changes is wrong",
        )?;
        let rests = |(record, motion): (&Record, &Motion<B>)| record.changed || motion.now == motion.before;
        ensure(self.records.iter().zip(&self.motions).all(rests), "a proxy moved unnoticed")?;
        let mut live = self.live.members.iter().filter(|&&members| members != FREE);
        ensure(live.all(|&members| self.may_be_live(members)), "a live pair should not be one")?;
        self.live.validate()
    }

    fn may_be_live(&self, members: [u32; 2]) -> bool {
        let [a, b] = members.map(|index| &self.records[index as usize]);
        let [first, second] = members.map(|index| &self.motions[index as usize]);
        let is_pending =
            first.before == B::nowhere() && a.changed || second.before == B::nowhere() && b.changed;
        let is_allowed = a.filter().allows(&b.filter()) && (a.tree() != FIXED || b.tree() != FIXED);
        let were_seen = a.stage != Stage::New && b.stage != Stage::New;
        members[0] < members[1] && were_seen && (is_pending || is_allowed && first.has_met(second))
    }
}
