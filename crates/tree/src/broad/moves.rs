//! Checks the moves of proxies, and stores their boxes. The trees are told last, so a refused batch can be taken back.
//!
//! In parallel, tasks first deal the moves by ranges of handles. A task then owns the boxes of one range,
//! checks and applies its moves in their order, and deals the slots that changed by ranges of leaves, for the trees to write.

use alloc::vec::Vec;

use quadrille_pool::Handle;
use scopeguard::ScopeGuard;

use crate::broad::movement::Movement;
use crate::broad::proxy::{Record, find};
use crate::broad::state::Proxies;
use crate::geometry::space::Space;

use crate::support::buffer::{make_room, reserved};
use crate::support::deal::{Deal, Ranges};
use crate::support::error::Error;
use crate::support::prefetch::{is_past_cache, prefetch};
use crate::support::workers::Workers;

/// How many moves ahead their proxies are fetched.
const AHEAD: usize = 16;

/// Up to this many moves, and one more for every two leaves, are told to the trees one by one, in less time than it takes to go leaf by leaf.
const HANDFUL: usize = 16;

/// More moves than this go leaf by leaf in a world of any size, since tasks can share that work.
const MOST_ONE_BY_ONE: usize = 4096;

/// Working memory for batches.
#[derive(Debug, Default)]
pub(super) struct MoveScratch {
    /// The index of each move's proxy, and the move's position in the batch.
    moves: Deal<[u32; 2]>,
    /// The slots of the proxies whose boxes changed.
    slots: Deal<u32>,
    handles: Vec<Handle>,
}

impl MoveScratch {
    pub fn reserved(&self) -> usize {
        self.moves.reserved() + self.slots.reserved() + reserved(&self.handles)
    }
}

/// Checks a move, and gives the index of its proxy.
#[inline(always)]
fn check<B>(
    records: &[Record],
    movement: &impl Movement<B>,
    position: Option<usize>,
) -> Result<usize, Error> {
    movement.check(position)?;
    find(records, movement.handle())
}

/// The boxes of the proxies from the index `first` on, and the slots of those that a batch has changed.
struct Store<'a, B> {
    records: &'a [Record],
    slots: &'a [u32],
    first: usize,
    boxes: &'a mut [B],
    changed: &'a mut Vec<u32>,
}

impl<B> Store<'_, B> {
    #[inline(always)]
    fn apply(&mut self, movement: impl Movement<B>, position: Option<usize>) -> Result<(), Error> {
        let index = check(self.records, &movement, position)?;
        let stored = &mut self.boxes[index - self.first];
        if let Some(aabb) = movement.replacement(stored) {
            *stored = aabb;
            self.changed.push(self.slots[index]);
        }
        Ok(())
    }
}

impl<B: Space> Proxies<B> {
    /// Moves a proxy, and says whether its stored box changed.
    #[inline]
    pub(crate) fn update(&mut self, movement: impl Movement<B>) -> Result<bool, Error> {
        let index = check(&self.records, &movement, None)?;
        let Some(aabb) = movement.replacement(&self.boxes[index]) else { return Ok(false) };
        self.boxes[index] = aabb;
        self.box_stamps.touch(index);
        self.trees.update(movement.handle(), aabb);
        self.note_far_moves();
        Ok(true)
    }

    /// Moves many proxies, or none.
    #[inline]
    pub(crate) fn update_many<M: Movement<B>>(&mut self, items: &[impl Copy + Into<M>]) -> Result<(), Error> {
        // Checking as it goes spares a second pass over memory. An error, or a panic in a conversion, takes it all back.
        self.scratch.slots.start(1);
        let mut unfinished = scopeguard::guard(self, Self::take_back_moves);
        let Self { records, boxes, trees, scratch, .. } = &mut **unfinished;
        let hand = &mut scratch.slots.start(1)[0];
        let is_scattered = is_past_cache::<B>(boxes.len()) && 2 * items.len() < boxes.len();
        let mut store = Store { records, slots: &trees.slots, first: 0, boxes, changed: &mut hand.items };
        for (at, &item) in items.iter().enumerate() {
            if is_scattered && let Some(&later) = items.get(at + AHEAD) {
                let index = later.into().handle().index() as usize;
                prefetch(store.records, index);
                prefetch(store.boxes, index);
                prefetch(store.slots, index);
            }
            store.apply(item.into(), Some(at))?;
        }
        hand.sort(Ranges::ONE, |_| 0);
        ScopeGuard::into_inner(unfinished).tell_trees(Workers::Serial, Ranges::ONE);
        Ok(())
    }

    /// [`Self::update_many`] in parallel.
    #[cfg(feature = "parallel")]
    pub(crate) fn par_update_many<M: Movement<B>>(
        &mut self,
        items: &[impl Copy + Sync + Into<M>],
    ) -> Result<(), Error> {
        use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

        use crate::storage::link::LEAF_CAPACITY;
        use crate::support::deal::MOST_RANGES;
        const MOVES_PER_TASK: usize = 512;
        const SAMPLES: usize = 32;

        let workers = Workers::Parallel.for_boxes(items.len());
        if workers.is_serial() || items.is_empty() || items.len() > u32::MAX as usize {
            return self.update_many(items);
        }
        let tasks = items.len().div_ceil(workers.grain(MOVES_PER_TASK)).min(MOST_RANGES);
        let sample =
            (0..SAMPLES).map(|number| items[number * (items.len() - 1) / (SAMPLES - 1)].into().handle());
        let sample = sample.filter_map(|handle| find(&self.records, handle).ok());
        let handle_ranges = Ranges::around(&mut sample.clone(), tasks);
        let leaf_ranges =
            Ranges::around(&mut sample.map(|index| self.trees.slots[index] as usize / LEAF_CAPACITY), tasks);

        let grain = items.len().div_ceil(tasks);
        let chunks = items.chunks(grain).zip((0..).step_by(grain));
        workers.run(
            chunks.zip(self.scratch.moves.start(items.len().div_ceil(grain))),
            |((items, first), hand)| {
                hand.items.extend(
                    items
                        .iter()
                        .enumerate()
                        .map(|(at, &item)| [item.into().handle().index(), (first + at) as u32]),
                );
                hand.sort(handle_ranges, |&[index, _]| index as usize);
            },
        );

        self.scratch.slots.start(handle_ranges.count);
        let mut unfinished = scopeguard::guard(&mut *self, Self::take_back_moves);
        let Self { records, boxes, trees, scratch: MoveScratch { moves, slots, .. }, .. } = &mut **unfinished;
        let is_refused = AtomicBool::new(false);
        let ranges = handle_ranges.split(boxes).zip(slots.start(handle_ranges.count)).enumerate();
        workers.run(ranges, |(range, (boxes, hand))| {
            let first = handle_ranges.first_key(range);
            let mut store = Store { records, slots: &trees.slots, first, boxes, changed: &mut hand.items };
            for moves in moves.range(range) {
                for &[_, at] in moves {
                    if store.apply(items[at as usize].into(), None).is_err() {
                        return is_refused.store(true, Relaxed);
                    }
                }
            }
            hand.sort(leaf_ranges, |&slot| slot as usize / LEAF_CAPACITY);
        });
        if is_refused.into_inner() {
            // The serial call names the first move that is refused.
            drop(unfinished);
            return self.update_many(items);
        }
        ScopeGuard::into_inner(unfinished).tell_trees(workers, leaf_ranges);
        Ok(())
    }

    /// Undoes a batch that the trees have not been told of.
    fn take_back_moves(&mut self) {
        for &slot in self.scratch.slots.all().flatten() {
            let handle = self.trees.arena.ids[slot as usize];
            self.boxes[handle.index() as usize] = self.trees.aabb(handle);
        }
    }

    fn tell_trees(&mut self, workers: Workers, ranges: Ranges) {
        let Self { trees, boxes, box_stamps, scratch: MoveScratch { slots, handles, .. }, .. } = self;
        let count: usize = slots.all().map(<[u32]>::len).sum();
        let is_sparse = count <= (HANDFUL + trees.leaves.len() / 2).min(MOST_ONE_BY_ONE);
        handles.clear();
        if is_sparse || box_stamps.is_in_use() {
            // A relocation may shift the others to new slots, so the handles are all read first.
            make_room(handles, count);
            slots
                .all()
                .for_each(|slots| handles.extend(slots.iter().map(|&slot| trees.arena.ids[slot as usize])));
            handles.iter().for_each(|handle| box_stamps.touch(handle.index() as usize));
        }
        if is_sparse {
            trees.update_each(handles, boxes);
        } else {
            trees.write_moves(workers, slots, ranges, boxes);
        }
        self.note_far_moves();
    }
}
