//! Carves a run of boxes into nodes and leaves, sorting it only as far as it must.
//!
//! The counts of a sorting pass say where every cell of its levels begins, so nothing is searched for.

use alloc::vec::Vec;
use core::ops::Range;

use super::key::{Entry, Grid, LEVELS, MortonKey};
use super::sort::{Digit, bucket_count};
use super::{LeafPlan, Plan};
use crate::Aabb;
use crate::buffer::{reserved, resize_with_room};
use crate::cell::{Exponent, Kind, POINT};
use crate::layout::{Branch, LEAF_CAPACITY, Link, Place, Spacing, Split};
use crate::scan::Survey;
use crate::workers::Workers;

/// How many boxes are fetched by id at once.
const FETCHED: usize = 128;
const ENTRIES_A_TASK: usize = 4096;
/// The most levels that one pass sorts by; its counts fit the first-level cache.
const WIDEST_DIGIT: u32 = 6;

/// Boxes in neighbouring slots that are to become one subtree.
#[derive(Clone, Debug)]
pub(super) struct Run {
    pub slots: Range<usize>,
    pub place: Place,
    /// Whether the lane after its place is its own too.
    pub has_spare_lane: bool,
    pub kind: Kind,
    pub keys: Option<Keys>,
}

/// What is known of a run that has keys.
#[derive(Clone, Copy, Debug)]
pub(super) struct Keys {
    grid: Grid,
    /// The level of the cell that the run fills.
    level: u32,
    /// How many levels below that are sorted already.
    sorted: u32,
    /// Where the cell's buckets begin in the tables.
    bucket: usize,
}

impl Keys {
    pub fn new(grid: Grid) -> Self {
        Self { grid, level: 0, sorted: 0, bucket: 0 }
    }

    /// The same keys, for a carver that does not have the tables.
    pub fn unsorted(self) -> Self {
        Self { level: self.level, ..Self::new(self.grid) }
    }

    fn quadrant(self, quadrant: usize) -> Self {
        let bucket = self.bucket + quadrant * bucket_count(self.sorted - 1);
        Self { level: self.level + 1, sorted: self.sorted - 1, bucket, ..self }
    }
}

/// Working memory for carving.
#[derive(Clone, Debug, Default)]
pub(super) struct Scratch {
    /// Each with the length that `tables` had when it was queued.
    pending: Vec<(Run, usize)>,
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
            + reserved(&self.tables)
            + reserved(&self.piece_starts)
            + reserved(&self.surveys)
    }
}

pub(super) struct Carver<'a> {
    pub workers: Workers,
    pub spacing: Spacing,
    pub boxes: &'a [Aabb],
    /// The slot of the first of `entries`.
    pub first_slot: usize,
    pub entries: &'a mut [Entry],
    pub spare: &'a mut [Entry],
    pub scratch: &'a mut Scratch,
    pub plan: &'a mut Plan,
}

impl Carver<'_> {
    /// Plans the subtree of `top`, under an anchor of its own, in Morton order.
    /// Runs of at most `grain` boxes are left to `defer`.
    pub fn carve(&mut self, top: Run, grain: usize, mut defer: impl FnMut(Run)) {
        self.scratch.pending.reserve(64);
        self.scratch.pending.push((Run { place: self.plan.add_anchor(), has_spare_lane: false, ..top }, 0));
        while let Some((run, tables)) = self.scratch.pending.pop() {
            if run.slots.len() <= grain {
                defer(run);
            } else if run.slots.len() <= LEAF_CAPACITY {
                let link = Link::leaf(run.slots.start, run.slots.len());
                self.plan.attach(run.place, link);
                self.plan.leaves.push(LeafPlan { link, place: run.place });
            } else {
                self.scratch.tables.truncate(tables);
                self.divide(run, grain > 0);
            }
        }
    }

    /// Adds the node at the top of a run, and queues its children.
    fn divide(&mut self, mut run: Run, coarse: bool) {
        loop {
            let mut keys = match run.keys {
                Some(keys) if keys.level < LEVELS => keys,
                _ => self.rekey(&run),
            };
            let exponent = keys.grid.exponent_at(keys.level);
            if exponent <= POINT {
                return self.divide_by_count(run);
            }
            if keys.sorted == 0 {
                keys =
                    self.sort(run.slots.clone(), keys, levels_to_sort(&run, coarse).min(LEVELS - keys.level));
            }

            let Range { start, end } = run.slots;
            let first_large = self.set_large_aside(&run, keys);
            if first_large < end {
                return self.divide_by_size(run, keys, first_large);
            }

            let mut cuts = self.cuts(&run, keys);
            if let Some(only) = (0..4).find(|&q| cuts[q + 1] - cuts[q] == end - start) {
                run.keys = Some(keys.quadrant(only));
                continue;
            }
            for left in [0, 2] {
                let share = cuts[left + 2] - cuts[left] <= LEAF_CAPACITY;
                cuts[left + 1] = if share { cuts[left + 2] } else { cuts[left + 1] };
            }
            let mut filled = (0..4).filter(|&quadrant| cuts[quadrant] < cuts[quadrant + 1]);
            if let (Spacing::Packed, Some(first), Some(second), None) =
                (self.spacing, filled.next(), filled.next(), filled.next())
            {
                return self.divide_in_two(run, keys, [first, second], cuts[second]);
            }
            let node = self.add_node(&run, Split::QUADRANTS, exponent);
            return self.queue_children(node, cuts, |quadrant| (run.kind, Some(keys.quadrant(quadrant))));
        }
    }

    /// Divides a run that fills two quadrants, the second from the slot `cut`.
    ///
    /// Boxes along a line do that at every level. A tree that is never edited need not keep a quadrant in its
    /// own lane, so there two such levels share a node, which halves the depth.
    fn divide_in_two(&mut self, run: Run, keys: Keys, quadrants: [usize; 2], cut: usize) {
        let places = if run.has_spare_lane {
            [run.place, Place::new(run.place.node(), run.place.lane() + 1)]
        } else {
            let node = self.add_node(&run, Split::QUADRANTS, keys.grid.exponent_at(keys.level));
            [Place::new(node, 0), Place::new(node, 2)]
        };
        for (half, slots) in [(1, cut..run.slots.end), (0, run.slots.start..cut)] {
            let (place, keys) = (places[half], Some(keys.quadrant(quadrants[half])));
            let child = Run { slots, place, has_spare_lane: !run.has_spare_lane, kind: run.kind, keys };
            self.scratch.pending.push((child, self.scratch.tables.len()));
        }
    }

    /// Gives the boxes from `first_large` on a subtree for each shape, beside one for the rest.
    fn divide_by_size(&mut self, run: Run, keys: Keys, first_large: usize) {
        let node = self.add_node(&run, Split::SIZE, keys.grid.exponent_at(keys.level));
        let (large, boxes) = (first_large..run.slots.end, self.boxes);
        let (workers, range) = (self.workers.for_boxes(large.len()), self.local(&large));
        workers.run(self.entries[range].chunks_mut(ENTRIES_A_TASK), |entries| {
            for entry in entries {
                entry.key = MortonKey::of_lane(Kind::of_large(&boxes[entry.id as usize]) as usize);
            }
        });
        let shapes = self.sort(large, Keys::new(keys.grid), 1);
        let cuts = self.cuts(&run, shapes);
        self.queue_children(node, cuts, |lane| (Kind::LANES[lane], (lane == 0).then_some(keys)));
    }

    /// Where the quadrants of a sorted run begin and end.
    #[inline]
    fn cuts(&self, run: &Run, keys: Keys) -> [usize; 5] {
        let cut = |quadrant: usize| self.scratch.tables[keys.quadrant(quadrant).bucket] as usize;
        [run.slots.start, cut(1), cut(2), cut(3), run.slots.end]
    }

    /// Cuts boxes with one centre into four runs of full leaves.
    fn divide_by_count(&mut self, run: Run) {
        let node = self.add_node(&run, Split::COUNT, POINT);
        let share = run.slots.len().div_ceil(4).next_multiple_of(LEAF_CAPACITY);
        let cuts = [0, 1, 2, 3, 4].map(|lane| (run.slots.start + lane * share).min(run.slots.end));
        let point = Keys::new(Grid::around(&Aabb::default()));
        self.queue_children(node, cuts, |_| (run.kind, Some(point)));
    }

    #[inline]
    fn queue_children(
        &mut self,
        node: usize,
        cuts: [usize; 5],
        child: impl Fn(usize) -> (Kind, Option<Keys>),
    ) {
        for lane in (0..4).rev().filter(|&lane| cuts[lane] < cuts[lane + 1]) {
            let (slots, place) = (cuts[lane]..cuts[lane + 1], Place::new(node, lane));
            let (kind, keys) = child(lane);
            self.scratch
                .pending
                .push((Run { slots, place, has_spare_lane: false, kind, keys }, self.scratch.tables.len()));
        }
    }

    fn add_node(&mut self, run: &Run, split: Split, exponent: Exponent) -> usize {
        let node = self.plan.branches.len();
        let (first, count) = (run.slots.start as u32, run.slots.len() as u32);
        self.plan.branches.push(Branch { first, count, ..Branch::new(run.place, split, exponent, run.kind) });
        self.plan.attach(run.place, Link::node(node));
        node
    }

    fn local(&self, slots: &Range<usize>) -> Range<usize> {
        slots.start - self.first_slot..slots.end - self.first_slot
    }

    /// Keys a run anew within the smallest cell around it, so that no outlier or cluster outruns the keys.
    fn rekey(&mut self, run: &Run) -> Keys {
        let (workers, boxes, range) =
            (self.workers.for_boxes(run.slots.len()), self.boxes, self.local(&run.slots));
        let entries = &mut self.entries[range];
        let survey = Survey::in_pieces(workers, entries, &mut self.scratch.surveys, |entries| {
            let mut rows = [Aabb::default(); FETCHED];
            let surveys =
                entries.chunks(FETCHED).map(|entries| Survey::of(fetch(boxes, entries, run.kind, &mut rows)));
            surveys.fold(Survey::default(), Survey::and)
        });
        let grid = Grid::around(&survey.centers);
        workers.run(entries.chunks_mut(ENTRIES_A_TASK), |entries| {
            let (mut rows, mut keyed) = ([Aabb::default(); FETCHED], [entries[0]; FETCHED]);
            for entries in entries.chunks_mut(FETCHED) {
                grid.write_entries(
                    fetch(boxes, entries, run.kind, &mut rows),
                    0,
                    run.kind == Kind::Any,
                    &mut keyed[..entries.len()],
                );
                entries.iter_mut().zip(&keyed).for_each(|(entry, keyed)| entry.key = keyed.key);
            }
        });
        Keys::new(grid)
    }

    /// Sorts some slots by the next levels of their keys.
    fn sort(&mut self, slots: Range<usize>, keys: Keys, levels: u32) -> Keys {
        let (range, bucket) = (self.local(&slots), self.scratch.tables.len());
        let Scratch { tables, piece_starts, .. } = self.scratch;
        resize_with_room(tables, bucket + bucket_count(levels) + 1, 0);
        let (entries, spare) = (&mut self.entries[range.clone()], &mut self.spare[range]);
        let digit = Digit { levels, last_level: keys.level + levels };
        digit.sort(self.workers.for_boxes(slots.len()), entries, spare, &mut tables[bucket..], piece_starts);
        tables[bucket..].iter_mut().for_each(|start| *start += slots.start as u32);
        Keys { sorted: levels, bucket, ..keys }
    }

    /// Moves the boxes that are too large for a quadrant to the end of the run, and gives their first slot.
    #[inline]
    fn set_large_aside(&mut self, run: &Run, keys: Keys) -> usize {
        // They are in the cell's last bucket, among those that stop further down the same corner.
        let last_bucket = self.scratch.tables[keys.bucket + bucket_count(keys.sorted) - 1] as usize;
        let mut first_large = run.slots.end;
        for slot in (last_bucket..run.slots.end).rev() {
            if self.entries[slot - self.first_slot].key.stops_above(keys.level + 1) {
                first_large -= 1;
                self.entries.swap(slot - self.first_slot, first_large - self.first_slot);
            }
        }
        first_large
    }
}

/// A few levels if the run is only to be cut into jobs, or else enough to reach most of its leaves.
fn levels_to_sort(run: &Run, coarse: bool) -> u32 {
    let len = run.slots.len();
    if coarse { 4 + u32::from(len > 1 << 21) } else { ((len / 2).ilog2() / 2).min(WIDEST_DIGIT) }
}

fn fetch<'a>(boxes: &[Aabb], entries: &[Entry], kind: Kind, rows: &'a mut [Aabb]) -> &'a [Aabb] {
    rows.iter_mut().zip(entries).for_each(|(row, entry)| *row = kind.project(boxes[entry.id as usize]));
    &rows[..entries.len()]
}
