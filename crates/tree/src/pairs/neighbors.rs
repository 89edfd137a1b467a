//! The per-entity pass: the list of each box's neighbours, built a leaf at a time.
//!
//! The boxes near a leaf are packed once into a few vectors, and each of the leaf's own is tested on those.

use alloc::vec::Vec;
use core::ops::{ControlFlow, Range};

use fearless_simd::{prelude::*, u32x16};

use crate::geometry::space::{Space, precompiled};
use crate::lanes::LANES;
use crate::lanes::compress::{compress_words, count_from};
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::pairs::packet::Packet;
use crate::pairs::shortlist::Shortlist;
use crate::pairs::sweep::{Near, Sweep, check_margin};
use crate::storage::filter::Filter;
use crate::storage::id::Id;
use crate::storage::leaf::Leaf;
use crate::storage::link::LEAF_CAPACITY;
use crate::storage::view::View;
use crate::support::buffer::reserved;
use crate::support::error::Error;
use crate::support::limits::DEFAULT_LIMIT;
use crate::support::lists::{Lists, Writer};
use crate::support::work::Tally;
use crate::support::workers::Workers;

/// How many entities one task calls back for.
#[cfg(feature = "parallel")]
pub(crate) const ENTITIES_PER_TASK: usize = 1024;
/// How many of their lists are fetched at once.
const ENTITIES_PER_FETCH: usize = 32;
/// The most boxes around a leaf that are packed. Where there are more, each box searches for itself.
/// Rows of a power of two would share the same few sets of the cache.
const NEARBY: usize = 496;

/// Reusable working memory for the per-entity pass.
///
/// Keep it between frames: once it has grown, the pass allocates nothing.
#[derive(Debug)]
pub struct Neighbors<Id = u32> {
    /// One for each slot.
    lists: Lists<Id>,
    /// For a linear tree, the slot of each id.
    pub(crate) slots: Vec<u32>,
}

impl<Id> Neighbors<Id> {
    /// Room for up to [`DEFAULT_LIMIT`] neighbours, summed over all entities.
    pub const fn new() -> Self {
        Self::with_limit(DEFAULT_LIMIT)
    }

    /// Room for up to `limit` neighbours, and never more than `u32::MAX`. A pass that finds more stops early
    /// with an error, before it calls back for any entity.
    pub const fn with_limit(limit: usize) -> Self {
        Self { lists: Lists::new(limit), slots: Vec::new() }
    }

    /// Changes the limit.
    pub fn set_limit(&mut self, limit: usize) {
        self.lists.limit = limit;
    }

    /// Forgets the last pass, and keeps the memory.
    pub fn clear(&mut self) {
        self.slots.clear();
    }

    /// Gives back all its memory, since it holds nothing between passes.
    pub fn shrink_to_fit(&mut self) {
        *self = Self::with_limit(self.lists.limit);
    }

    /// The bytes that it holds.
    pub fn bytes(&self) -> usize {
        self.lists.reserved() + reserved(&self.slots)
    }
}

impl<Id> Default for Neighbors<Id> {
    fn default() -> Self {
        Self::new()
    }
}

impl<I: Id> Neighbors<I> {
    /// Lists the neighbours of every box in the tree.
    pub(crate) fn find<B: Space>(
        &mut self,
        workers: Workers,
        view: View<'_, B, I>,
        margin: B::Float,
    ) -> Result<(), Error> {
        check_margin(margin)?;
        let sweep = Sweep { tree: view.geometry, others: Some(view.geometry), margin };
        let run_task =
            precompiled!(run_task as fn(&Sweep<'_, B>, Range<usize>, &mut Emit<'_>) -> ControlFlow<()>);
        self.lists.fill(workers, view.ids.len(), sweep.tasks(), |task, mut writer| {
            run_task(&sweep, task, &mut |slots, first, ends| {
                if sweep.has_filters() {
                    return write_allowed(&view, slots, first, ends, &mut writer);
                }
                let start = writer.items.len();
                writer.items.extend(slots.iter().map(move |&slot| view.ids[slot as usize]));
                ends.iter()
                    .zip(first..)
                    .try_for_each(|(&end, slot)| writer.finish(slot, start + end as usize))
            })
        })
    }

    /// Gives each of some entities, which come in the order of their ids, its neighbours. `slots` has the slot for
    /// the index of each id.
    #[inline]
    pub(crate) fn call_back<'a, T: 'a>(
        &self,
        slots: &[u32],
        entities: impl Iterator<Item = (I, &'a mut T)>,
        mut visit: impl FnMut(I, &mut T, &[I]),
    ) {
        let mut fetched = 0;
        for (id, entity) in entities {
            let index = id.to_index();
            if index >= fetched {
                fetched = slots.len().min(index + ENTITIES_PER_FETCH);
                self.lists.prefetch(&slots[index..fetched]);
            }
            visit(id, entity, self.lists.get(slots[index] as usize));
        }
    }
}

/// Writes what an [`Emit`] is given, without the neighbours that the filters turn down.
fn write_allowed<B: Space, I: Id>(
    view: &View<'_, B, I>,
    slots: &[u32],
    first: usize,
    ends: &[u32],
    writer: &mut Writer<'_, I>,
) -> ControlFlow<()> {
    let mut start = 0;
    // What follows the last end is the beginning of the next list.
    for (end, slot) in ends.iter().map(|&end| end as usize).chain([slots.len()]).zip(first..) {
        let own = view.ids.get(slot).map_or(Filter::DEFAULT, |&id| view.filter(id));
        let ids = slots[start..end].iter().map(|&other| view.ids[other as usize]);
        writer.items.extend(ids.filter(|&other| own.allows(&view.filter(other))));
        if slot < first + ends.len() {
            writer.finish(slot, writer.items.len())?;
        }
        start = end;
    }
    ControlFlow::Continue(())
}

/// Takes the slots of some neighbours, the slot whose list they continue, and where each finished list ends.
type Emit<'a> = dyn FnMut(&[u32], usize, &[u32]) -> ControlFlow<()> + 'a;

/// The lists of one leaf's boxes, on their way out.
struct Staged<'a, 'b> {
    slots: [u32; 3 * NEARBY],
    ends: [u32; LEAF_CAPACITY],
    emit: &'a mut Emit<'b>,
}

fn run_task<B: Space>(sweep: &Sweep<'_, B>, task: Range<usize>, emit: &mut Emit<'_>) -> ControlFlow<()> {
    let tally = &Tally::default();
    let mut nearby = Shortlist::<B, NEARBY>::new();
    let mut staged = Staged { slots: [0; 3 * NEARBY], ends: [0; LEAF_CAPACITY], emit };
    dispatch!(simd => sweep.run(simd, task, tally, #[inline(always)] |leaf, reach, near| {
        if let Some(leaves) = near.leaves {
            nearby.gather(simd, &sweep.tree, &leaves.room[..leaves.len], reach, tally);
            if nearby.has_room_for(LEAF_CAPACITY) {
                nearby.seal();
                return staged.pick_all(simd, sweep, &leaf, &nearby);
            }
        }
        staged.search_all(simd, sweep, &leaf, &near)
    }))
}

impl Staged<'_, '_> {
    /// Tests each box of a leaf on the packed ones.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn pick_all<B: Space, S: Simd>(
        &mut self,
        simd: S,
        sweep: &Sweep<'_, B>,
        leaf: &Leaf<'_, B>,
        nearby: &Shortlist<B, NEARBY>,
    ) -> ControlFlow<()> {
        let Self { slots, ends, emit } = self;
        // As copies, these stay in registers while the lists are written.
        let sweep = *sweep;
        let blocks = nearby.blocks();
        let mut len = 0;
        let mut first_lane = 0;
        for (lane, own) in (0..leaf.len).zip(leaf.first as u32..) {
            if len > slots.len() - NEARBY {
                emit(&slots[..len], leaf.first + first_lane, &ends[first_lane..lane])?;
                len = 0;
                first_lane = lane;
            }
            let reach = sweep.reach(leaf.get(lane));
            for number in 0..blocks {
                let (block, tags) = nearby.block(number);
                let others = LaneMask::of(u32x16::load_array_ref(simd, tags).simd_ne(own));
                let hits = block.load(simd).overlapping(&reach) & others;
                compress_words::<S, LANES>(simd, &mut slots[len..], tags, hits);
                len += hits.len();
            }
            ends[lane] = len as u32;
        }
        emit(&slots[..len], leaf.first + first_lane, &ends[first_lane..leaf.len])
    }

    /// Lets each box of a leaf search the tree.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn search_all<B: Space, S: Simd>(
        &mut self,
        simd: S,
        sweep: &Sweep<'_, B>,
        leaf: &Leaf<'_, B>,
        near: &Near<'_>,
    ) -> ControlFlow<()> {
        let Self { slots, emit, .. } = self;
        for (lane, own) in (0..leaf.len).zip(leaf.first..) {
            let mut len = 0;
            let packet = Packet { leaf, lanes: LaneMask::only(lane), near };
            packet.search(
                simd,
                sweep,
                &Tally::default(),
                #[inline(always)]
                |_, &Leaf { first, .. }, hits| {
                    if len > slots.len() - LEAF_CAPACITY {
                        emit(&slots[..core::mem::take(&mut len)], own, &[])?;
                    }
                    let others = if first == leaf.first { hits & !packet.lanes } else { hits };
                    compress_words(simd, &mut slots[len..], &count_from(simd, first), others);
                    len += others.len();
                    ControlFlow::Continue(())
                },
            )?;
            emit(&slots[..len], own, &[len as u32])?;
        }
        ControlFlow::Continue(())
    }
}
