//! Splits a run of boxes down to its leaves, by the policy of `geometry::key`, sorting only as far as it must.
//!
//! The counts of a sorting pass say where each subtree within its bits begins, so nothing is searched for.

use alloc::vec::Vec;
use core::ops::Range;

use crate::build::morton::{Entry, Grid, MortonKey, Scale, levels};
use crate::build::pack::Step;
use crate::build::sort::{Digit, bucket_count};
use crate::build::survey::Survey;
use crate::geometry::bounds::Bounds;
use crate::geometry::grid;
use crate::geometry::key::{Class, Phase, Rank};
use crate::geometry::space::Space;
use crate::lanes::float::FloatExt;
use crate::storage::link::LEAF_CAPACITY;
use crate::support::buffer::{reserved, resize_with_room};
use crate::support::workers::Workers;

/// How many boxes are fetched by id at once.
const FETCHED: usize = 128;
const ENTRIES_PER_TASK: usize = 4096;
/// The most bits that one pass sorts by. Its counts then fit the first-level cache.
const WIDEST_DIGIT: u32 = 12;
/// Fewer would save less than another pass costs.
const NARROWEST_DIGIT: u32 = 6;
/// The bits by which the top of the trie is sorted, which are enough to cut millions of boxes into jobs.
const JOB_DIGIT: u32 = 9;

/// Boxes in neighbouring slots that are to become one subtree.
#[derive(Clone, Debug)]
pub(super) struct Run {
    pub slots: Range<usize>,
    /// The split that made it.
    pub rank: Rank,
    pub order: Order,
}

/// What the keys of a run hold.
#[derive(Clone, Copy, Debug)]
pub(super) enum Order {
    Morton(Keys),
    /// The classes of boxes that stop in the same cell.
    Shape,
    /// Nothing, since the boxes have the same class and centre.
    Count,
}

/// What is known of a run that has Morton keys.
#[derive(Clone, Copy, Debug)]
pub(super) struct Keys {
    scale: Scale,
    phase: Phase,
    /// Says which axes the boxes are sorted by. Once they have stopped, it is the class of them all.
    class: Class,
    /// The bits that all the keys share.
    shared: u32,
    /// How many bits after those are sorted already.
    sorted: u32,
    /// Where the run's buckets begin in the tables.
    bucket: usize,
}

impl Keys {
    pub fn new(scale: Scale, phase: Phase, class: Class) -> Self {
        Self { scale, phase, class, shared: 0, sorted: 0, bucket: 0 }
    }

    /// The keys of the boxes whose next bit is `side`.
    #[inline]
    fn half(self, side: usize) -> Self {
        let bucket = self.bucket + side * bucket_count(self.sorted - 1);
        Self { shared: self.shared + 1, sorted: self.sorted - 1, bucket, ..self }
    }
}

impl Run {
    /// The same run, for a partition that does not have the tables.
    fn unsorted(mut self) -> Self {
        if let Order::Morton(keys) = &mut self.order {
            keys.sorted = 0;
        }
        self
    }
}

/// The later half of a split, which waits while the earlier one is worked on.
#[derive(Debug)]
struct Pending {
    run: Run,
    /// The length that the tables had, and the number of joins that were owed, when it was queued.
    tables: usize,
    joins: usize,
}

/// Working memory for a partition.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    pending: Vec<Pending>,
    /// The splits whose halves are not both finished yet.
    joins: Vec<Rank>,
    /// A stack of tables, one for each sorting pass above the current run: the first slot of each bucket.
    tables: Vec<u32>,
    piece_starts: Vec<u32>,
    pub surveys: Vec<Survey>,
}

impl Scratch {
    /// Makes room for the tables that runs of this length usually need.
    pub fn reserve(&mut self, len: usize) {
        self.tables.clear();
        self.tables.reserve((4 * len).min(3 * bucket_count(WIDEST_DIGIT)));
    }

    pub fn reserved(&self) -> usize {
        reserved(&self.pending)
            + reserved(&self.joins)
            + reserved(&self.tables)
            + reserved(&self.piece_starts)
            + reserved(&self.surveys)
    }
}

pub(super) struct Partition<'a, B> {
    pub workers: Workers,
    pub boxes: &'a [B],
    /// The slot of the first of `entries`.
    pub first_slot: usize,
    pub entries: &'a mut [Entry],
    pub spare: &'a mut [Entry],
    pub scratch: &'a mut Scratch,
    pub steps: &'a mut Vec<Step>,
    /// Runs of up to this many boxes are left for later, as jobs. It is 0 within a job.
    pub grain: usize,
}

impl<B: Space> Partition<'_, B> {
    /// Writes the steps of a run's subtree, and gives the runs that it leaves for later to `defer`.
    pub fn run(&mut self, mut run: Run, defer: &mut dyn FnMut(Run)) {
        self.scratch.pending.reserve(32);
        self.scratch.joins.reserve(64);
        self.scratch.tables.clear();
        loop {
            while run.slots.len() > self.grain.max(LEAF_CAPACITY) {
                match run.order {
                    Order::Morton(keys) => run = self.split_by_position(run, keys),
                    Order::Shape => run = self.split_by_shape(run),
                    Order::Count => {
                        let cut = run.slots.start + (run.slots.len() / 2).next_multiple_of(LEAF_CAPACITY);
                        run = self.split(run, cut, Rank::COINCIDENT, Order::Count);
                    }
                }
            }
            if self.grain > 0 {
                self.steps.push(Step::Job);
                defer(run.clone().unsorted());
            } else {
                self.steps.push(Step::Leaf { len: run.slots.len() as u8, split: run.rank });
            }
            let Scratch { pending, joins, tables, .. } = self.scratch;
            let next = pending.pop();
            let still_owed = next.as_ref().map_or(0, |next| next.joins);
            while joins.len() > still_owed {
                self.steps.extend(joins.pop().map(Step::Join));
            }
            let Some(next) = next else { return };
            tables.truncate(next.tables);
            run = next.run;
        }
    }

    /// Queues the slots of a run from `cut` on, whose keys hold `order`, and gives those before.
    #[inline(always)]
    fn split(&mut self, run: Run, cut: usize, rank: Rank, order: Order) -> Run {
        debug_assert!(run.slots.start < cut && cut < run.slots.end);
        self.queue(Run { slots: cut..run.slots.end, rank, order });
        Run { slots: run.slots.start..cut, rank, ..run }
    }

    #[inline(always)]
    fn queue(&mut self, later: Run) {
        let Scratch { pending, joins, tables, .. } = self.scratch;
        joins.push(later.rank);
        pending.push(Pending { run: later, tables: tables.len(), joins: joins.len() });
    }

    /// Goes down through the bits that are sorted, or as far as a cell that has large boxes.
    #[inline(always)]
    fn split_by_position(&mut self, run: Run, mut keys: Keys) -> Run {
        if keys.sorted == 0 {
            let level = keys.shared / B::AXES as u32;
            if keys.scale.exponent_at::<B>(level) <= grid::finest::<B::Float>() {
                return match keys.phase {
                    Phase::Position => self.split_by_size(run.slots.start, run),
                    _ => Run { order: Order::Count, ..run },
                };
            }
            if level == levels::<B>() {
                return Run {
                    order: Order::Morton(self.rekey(run.slots.clone(), keys.phase, keys.class)),
                    ..run
                };
            }
            keys = self.sort(run.slots.clone(), keys);
        }
        let (Range { mut start, mut end }, mut made_by) = (run.slots, run.rank);
        while keys.sorted > 0 && end - start > self.grain.max(LEAF_CAPACITY) {
            if keys.phase == Phase::Position && keys.shared.is_multiple_of(B::AXES as u32) {
                let first_large = self.set_large_aside(start..end, keys);
                if first_large < end {
                    return self.split_by_size(
                        first_large,
                        Run { slots: start..end, rank: made_by, order: Order::Morton(keys) },
                    );
                }
            }
            let cut = self.scratch.tables[keys.half(1).bucket] as usize;
            if start < cut && cut < end {
                made_by = keys.scale.rank_at::<B>(keys.phase, keys.shared);
                if self.grain == 0 && cut - start <= LEAF_CAPACITY {
                    // A leaf is finished at once, so the other half need not wait.
                    self.steps.push(Step::Leaf { len: (cut - start) as u8, split: made_by });
                    self.scratch.joins.push(made_by);
                    start = cut;
                } else {
                    self.queue(Run { slots: cut..end, rank: made_by, order: Order::Morton(keys.half(1)) });
                    end = cut;
                }
            }
            keys = keys.half(usize::from(cut == start));
        }
        Run { slots: start..end, rank: made_by, order: Order::Morton(keys) }
    }

    /// Splits off the boxes from `first_large` on, those that stop highest first.
    #[inline(never)]
    fn split_by_size(&mut self, first_large: usize, mut run: Run) -> Run {
        let boxes = self.boxes;
        let workers = self.workers.for_boxes(run.slots.end - first_large);
        workers.run(
            self.entries_in(&(first_large..run.slots.end)).chunks_mut(workers.grain(ENTRIES_PER_TASK)),
            |entries| {
                entries
                    .iter_mut()
                    .for_each(|entry| entry.key = MortonKey::of_class(Class::of(&boxes[entry.id as usize])));
            },
        );
        while first_large < run.slots.end && run.slots.len() > LEAF_CAPACITY {
            let large = first_large..run.slots.end;
            let stop = self.class_range(&large)[1].stop();
            let cut = self.move_to_end(&large, Class::stopping_at(stop));
            if cut == run.slots.start {
                return Run { order: Order::Shape, ..run };
            }
            run = self.split(run, cut, Rank::new(Phase::Position, stop, Rank::SIZE), Order::Shape);
        }
        run
    }

    #[inline(never)]
    fn split_by_shape(&mut self, run: Run) -> Run {
        let [least, greatest] = self.class_range(&run.slots);
        match least.divergence(greatest) {
            None => Run { order: Order::Morton(self.rekey(run.slots.clone(), Phase::Within, least)), ..run },
            Some(rank) => {
                let cut = self.move_to_end(&run.slots, Class(greatest.0 >> rank.axis() << rank.axis()));
                self.split(run, cut, rank, Order::Shape)
            }
        }
    }

    fn local(&self, slots: &Range<usize>) -> Range<usize> {
        slots.start - self.first_slot..slots.end - self.first_slot
    }

    fn entries_in(&mut self, slots: &Range<usize>) -> &mut [Entry] {
        let range = self.local(slots);
        &mut self.entries[range]
    }

    /// The least and the greatest class in some slots.
    fn class_range(&mut self, slots: &Range<usize>) -> [Class; 2] {
        let classes = self.entries_in(slots).iter().map(|entry| entry.key.class());
        classes.fold([Class(u32::MAX), Class(0)], |[least, greatest], class| {
            [least.min(class), greatest.max(class)]
        })
    }

    /// Moves the entries from a class up to the end of some slots, and gives their first slot.
    fn move_to_end(&mut self, slots: &Range<usize>, least: Class) -> usize {
        let entries = self.entries_in(slots);
        let mut kept = 0;
        for at in 0..entries.len() {
            let stays = entries[at].key.class() < least;
            entries.swap(kept, at);
            kept += usize::from(stays);
        }
        slots.start + kept
    }

    /// Keys a run anew within the smallest cell around it, so that no outlier or cluster outruns the keys.
    #[inline(never)]
    fn rekey(&mut self, slots: Range<usize>, phase: Phase, class: Class) -> Keys {
        let workers = self.workers.for_boxes(slots.len());
        let boxes = self.boxes;
        let range = self.local(&slots);
        let entries = &mut self.entries[range];
        let survey = Survey::in_pieces(workers, entries, &mut self.scratch.surveys, |entries| {
            let mut fetched = [B::default(); FETCHED];
            let surveys =
                entries.chunks(FETCHED).map(|entries| Survey::of(fetch(boxes, entries, class, &mut fetched)));
            surveys.fold(Survey::default(), Survey::and)
        });
        let grid = Grid::around::<B>(&survey);
        let keys = Keys::new(grid.scale, phase, class);
        workers.run(entries.chunks_mut(workers.grain(ENTRIES_PER_TASK)), |entries| {
            let mut fetched = [B::default(); FETCHED];
            let mut keyed = [entries[0]; FETCHED];
            for entries in entries.chunks_mut(FETCHED) {
                let boxes = fetch(boxes, entries, class, &mut fetched);
                grid.write_entries(boxes, 0, keys.phase, &mut keyed[..entries.len()]);
                entries.iter_mut().zip(&keyed).for_each(|(entry, keyed)| entry.key = keyed.key);
            }
        });
        keys
    }

    /// Sorts some slots by the next bits of their keys: a few if they are only to be cut into jobs, or else
    /// enough to reach most of their leaves.
    #[inline(never)]
    fn sort(&mut self, slots: Range<usize>, keys: Keys) -> Keys {
        let axes = B::AXES as u32;
        let wanted = if self.grain > 0 {
            JOB_DIGIT + u32::from(slots.len() > 1 << 21)
        } else {
            (slots.len() / 2).ilog2().clamp(NARROWEST_DIGIT, WIDEST_DIGIT)
        };
        let last_level = ((keys.shared + wanted) / axes).min(keys.scale.useful_levels::<B>());
        let digit = Digit { bits: last_level * axes - keys.shared, last_level };

        let range = self.local(&slots);
        let Scratch { tables, piece_starts, .. } = self.scratch;
        let bucket = tables.len();
        resize_with_room(tables, bucket + bucket_count(digit.bits) + 1, 0);
        let workers = self.workers.for_boxes(slots.len());
        digit.sort::<B>(
            workers,
            &mut self.entries[range.clone()],
            &mut self.spare[range],
            &mut tables[bucket..],
            piece_starts,
        );
        tables[bucket..].iter_mut().for_each(|start| *start += slots.start as u32);
        Keys { sorted: digit.bits, bucket, ..keys }
    }

    /// Moves the boxes that stop in a cell to the end of its slots, and gives their first slot.
    #[inline(always)]
    fn set_large_aside(&mut self, slots: Range<usize>, keys: Keys) -> usize {
        let level = keys.shared / B::AXES as u32;
        // They are in the cell's last bucket, among those that stop further down the same corner.
        let last_bucket = self.scratch.tables[keys.bucket + bucket_count(keys.sorted) - 1] as usize;
        let mut first_large = slots.end;
        for slot in (last_bucket..slots.end).rev() {
            if self.entries[slot - self.first_slot].key.stops_above::<B>(level + 1) {
                first_large -= 1;
                self.entries.swap(slot - self.first_slot, first_large - self.first_slot);
            }
        }
        first_large
    }
}

/// Copies the boxes of some entries, without the axes that their class is not sorted by.
fn fetch<'a, B: Space>(boxes: &[B], entries: &[Entry], class: Class, out: &'a mut [B]) -> &'a [B] {
    for (copy, entry) in out.iter_mut().zip(entries) {
        let aabb = boxes[entry.id as usize];
        *copy = B::from_intervals(|axis| {
            if class.sorts_by(axis) { [aabb.min(axis), aabb.max(axis)] } else { [B::Float::zero(); 2] }
        });
    }
    &out[..entries.len()]
}
