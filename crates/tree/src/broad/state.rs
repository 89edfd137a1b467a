//! The proxies and their pairs: all of a broad phase but the caller's values.

use alloc::vec::Vec;

use super::live::{FREE, LivePairs};
use super::proxy::{FIXED, FIXED_SENSORS, MOVING, Motion, Record};
use crate::buffer::{refill, reserved};
use crate::edit::Editor;
use crate::error::ensure;
use crate::view::View;
use crate::workers::Workers;
use crate::{Aabb, Error, Handle, Pair, Proxy, Source, Stats, WholeTree};

/// Every proxy of a [`BroadPhase`](crate::BroadPhase). Its arrays are indexed by the indices of handles.
#[derive(Debug, Default)]
pub struct Proxies {
    pub(super) trees: [Editor; 3],
    pub(super) records: Vec<Record>,
    pub(super) motions: Vec<Motion>,
    /// What the next step looks at.
    pub(super) changed: Vec<u32>,
    pub(super) live: LivePairs,
    /// Working memory: the moves of a batch, for each tree.
    moves: [Vec<(Handle, Aabb)>; 3],
}

impl Proxies {
    pub(super) fn len(&self) -> usize {
        self.views().map(|view| view.geometry.len()).sum()
    }

    #[inline]
    pub(super) fn contains(&self, handle: Handle) -> bool {
        self.records
            .get(handle.index() as usize)
            .is_some_and(|record| (record.handle == handle) & !record.removed)
    }

    /// The index of a proxy that is still here.
    #[inline]
    pub(super) fn find(&self, handle: Handle) -> Result<usize, Error> {
        if self.contains(handle) { Ok(handle.index() as usize) } else { Err(Error::StaleHandle(handle)) }
    }

    pub(super) fn proxy(&self, index: usize) -> Proxy {
        let record = &self.records[index];
        Proxy {
            aabb: self.motions[index].now,
            fixed: record.fixed,
            sensor: record.sensor,
            filter: record.filter(),
        }
    }

    #[inline]
    pub(super) fn pair(&self, id: u32, [a, b]: [u32; 2]) -> Pair {
        Pair { id, a: self.records[a as usize].handle, b: self.records[b as usize].handle }
    }

    pub(super) fn insert(&mut self, handle: Handle, proxy: &Proxy) {
        let (index, record) = (handle.index() as usize, Record::new(handle, proxy));
        if index >= self.records.len() {
            self.records.resize(index + 1, Record { removed: true, ..record });
            self.motions.resize(index + 1, Motion::GONE);
            self.live.admit(index);
        }
        (self.records[index], self.motions[index]) = (record, Motion { now: proxy.aabb, ..Motion::GONE });
        self.trees[record.tree()].insert(handle, proxy.aabb);
        self.mark(index);
    }

    /// Makes a proxy another, all of whose pairs are to be decided anew.
    pub(super) fn replace(&mut self, index: usize, proxy: &Proxy) {
        let old = self.records[index];
        let new = Record { changed: old.changed, ..Record::new(old.handle, proxy) };
        if old.tree() != new.tree() {
            self.trees[old.tree()].remove(old.handle);
            self.trees[new.tree()].insert(old.handle, proxy.aabb);
        } else if self.motions[index].now != proxy.aabb {
            self.trees[old.tree()].update(old.handle, proxy.aabb);
        }
        (self.records[index], self.motions[index]) = (new, Motion { now: proxy.aabb, ..Motion::GONE });
        self.mark(index);
    }

    pub(super) fn remove(&mut self, index: usize) {
        let record = &mut self.records[index];
        (record.removed, self.motions[index]) = (true, Motion::GONE);
        self.trees[record.tree()].remove(record.handle);
        self.mark(index);
    }

    #[inline]
    pub(super) fn update(&mut self, handle: Handle, aabb: Aabb) {
        if let Some(tree) = self.note_move(handle.index() as usize, aabb) {
            self.trees[tree].update(handle, aabb);
        }
    }

    /// Moves many proxies. `target` gives the handle of an item, and its new box given the stored one.
    pub(super) fn update_many<I>(
        &mut self,
        workers: Workers,
        items: &[I],
        target: impl Fn(&I, &[Motion]) -> (Handle, Aabb),
    ) {
        let mut moves = core::mem::take(&mut self.moves);
        let [moving, fixed, sensors] = &mut moves;
        fixed.clear();
        sensors.clear();
        refill(moving, |moving| {
            for item in items {
                let (handle, aabb) = target(item, &self.motions);
                match self.note_move(handle.index() as usize, aabb) {
                    None => {}
                    Some(MOVING) => moving.push((handle, aabb)),
                    Some(FIXED) => fixed.push((handle, aabb)),
                    Some(_) => sensors.push((handle, aabb)),
                }
            }
        });
        self.trees.iter_mut().zip(&moves).for_each(|(tree, moves)| tree.update_many(workers, moves));
        self.moves = moves;
    }

    /// Records a new box, and gives the tree to tell, unless the box is the old one.
    #[inline(always)]
    fn note_move(&mut self, index: usize, aabb: Aabb) -> Option<usize> {
        let now = &mut self.motions[index].now;
        if now.contains(&aabb) & aabb.contains(now) {
            return None;
        }
        *now = aabb;
        self.mark(index);
        Some(self.records[index].tree())
    }

    #[inline(always)]
    pub(super) fn mark(&mut self, index: usize) {
        if !core::mem::replace(&mut self.records[index].changed, true) {
            self.changed.push(index as u32);
        }
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        let Self { trees, records, motions, changed, live, moves: _ } = source;
        self.trees.iter_mut().zip(trees).for_each(|(tree, source)| tree.clone_from(source));
        self.records.clone_from(records);
        self.motions.clone_from(motions);
        self.changed.clone_from(changed);
        self.live.copy_from(live);
    }

    /// Measures all three trees, whose owner uses and has reserved so many bytes beside this.
    pub(super) fn stats(&self, [used, held]: [usize; 2]) -> Stats {
        let Self { trees: [moving, fixed, sensors], records, motions, changed, live, moves } = self;
        let used = used
            + live.bytes()[0]
            + size_of_val(&records[..])
            + size_of_val(&motions[..])
            + size_of_val(&changed[..]);
        let arrays = reserved(records)
            + reserved(motions)
            + reserved(changed)
            + moves.iter().map(reserved).sum::<usize>();
        moving
            .stats([used, held + arrays + live.bytes()[1]])
            .and(fixed.stats([0; 2]))
            .and(sensors.stats([0; 2]))
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        for (number, tree) in self.trees.iter().enumerate() {
            tree.validate(|handle| {
                let is_here = |index: usize| {
                    self.records[index].tree() == number && tree.aabb(handle) == self.motions[index].now
                };
                self.find(handle).is_ok_and(is_here)
            })?;
        }
        let count = |test: fn(&Record) -> bool| self.records.iter().filter(|record| test(record)).count();
        ensure(count(|record| !record.removed) == self.len(), "a proxy is in no tree")?;
        let listed = self.changed.iter().all(|&index| self.records[index as usize].changed);
        ensure(
            listed && count(|record| record.changed) == self.changed.len(),
            "the list of changes is wrong",
        )?;
        let rests = |(record, motion): (&Record, &Motion)| record.changed || motion.now == motion.before;
        ensure(self.records.iter().zip(&self.motions).all(rests), "a proxy moved unnoticed")?;
        for members in self.live.members.iter().filter(|&&members| members != FREE) {
            let ([a, b], [first, second]) =
                (members.map(|at| &self.records[at as usize]), members.map(|at| &self.motions[at as usize]));
            let allowed = a.filter().allows(&b.filter()) && (a.tree() != FIXED || b.tree() != FIXED);
            let is_pending =
                first.before == Aabb::NOWHERE && a.changed || second.before == Aabb::NOWHERE && b.changed;
            let holds = is_pending || allowed && first.before.overlaps(&second.before);
            ensure(members[0] < members[1] && holds, "a live pair should not be one")?;
        }
        self.live.validate()
    }
}

impl Source for Proxies {
    type Id = Handle;

    #[inline]
    fn views(&self) -> impl Iterator<Item = View<'_, Handle>> {
        views_of(&self.trees)
    }
}

#[inline]
fn views_of(trees: &[Editor]) -> impl Iterator<Item = View<'_, Handle>> {
    trees.iter().map(WholeTree::view).filter(|view| view.geometry.len() > 0)
}

/// Which proxies a query looks at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Side {
    /// All of them.
    #[default]
    Both,
    /// Those that are not fixed.
    Moving,
    /// Those that are.
    Fixed,
}

/// The proxies of one side whose categories have a bit of a mask.
#[derive(Clone, Copy, Debug)]
pub struct Selection<'a> {
    trees: &'a [Editor],
    records: &'a [Record],
    mask: u64,
}

impl<'a> Selection<'a> {
    #[inline]
    pub(super) fn new(proxies: &'a Proxies, side: Side, mask: u64) -> Self {
        let trees = match side {
            Side::Both => &proxies.trees[..],
            Side::Moving => &proxies.trees[MOVING..FIXED],
            Side::Fixed => &proxies.trees[FIXED..FIXED_SENSORS + 1],
        };
        Self { trees, records: &proxies.records, mask }
    }
}

impl Source for Selection<'_> {
    type Id = Handle;
    const FILTERS: bool = true;

    #[inline]
    fn views(&self) -> impl Iterator<Item = View<'_, Handle>> {
        views_of(self.trees)
    }

    #[inline]
    fn admits(&self, handle: Handle) -> bool {
        // A full mask admits all, and spares a cache miss for each hit.
        self.mask == u64::MAX || self.records[handle.index() as usize].category & self.mask != 0
    }
}
