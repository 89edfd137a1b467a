//! Drives a build: keys the boxes, splits the top of the trie, and shares out the subtrees below it as jobs.
//!
//! It plans the shape only. Filling the leaves and fitting the nodes is the refit that every frame does.

use alloc::vec::Vec;
use core::ops::Range;

use bytemuck::Zeroable;

use crate::build::layers::Layers;
use crate::build::morton::{Entry, Grid};
use crate::build::pack::{self, LeafPlan, Packer, Step};
use crate::build::partition::{self, Keys, Order, Partition, Run};
use crate::build::survey::Survey;
use crate::geometry::bounds::Bounds;
use crate::geometry::key::{Class, Phase, Rank};
use crate::geometry::space::Space;
use crate::storage::link::Place;
use crate::storage::node::{Branch, Node};
use crate::support::buffer::{first_parts, reserved, take_front};
use crate::support::error::Error;
use crate::support::limits::MAX_OBJECTS;
use crate::support::workers::Workers;

/// Up to this many boxes are one job.
const ONE_JOB: usize = 16_384;
const KEYS_PER_TASK: usize = 8192;

/// A subtree that is split apart from the rest, and where its steps lie in its task's list.
#[derive(Debug)]
struct Job {
    run: Run,
    task: usize,
    steps: Range<usize>,
}

/// What one task works with, and the steps that it writes.
#[derive(Debug, Default)]
struct Task {
    scratch: partition::Scratch,
    steps: Vec<Step>,
}

/// Working memory for building, kept between frames.
#[derive(Debug, Default)]
pub(crate) struct Builder {
    /// Of the boxes that were last checked.
    survey: Survey,
    entries: Vec<Entry>,
    spare: Vec<Entry>,
    top: Task,
    jobs: Vec<Job>,
    tasks: Vec<Task>,
    packing: pack::Scratch,
}

impl Builder {
    /// Refuses boxes that no tree can hold.
    pub fn check<B: Space>(&mut self, workers: Workers, boxes: &[B]) -> Result<(), Error> {
        if boxes.len() > MAX_OBJECTS {
            return Err(Error::TooManyObjects);
        }
        self.survey = Survey::in_pieces(workers, boxes, &mut self.top.scratch.surveys, Survey::of);
        if self.survey.is_valid {
            return Ok(());
        }
        boxes.iter().enumerate().try_for_each(|(index, aabb)| aabb.check(Some(index)))
    }

    /// Sorts the boxes that last passed [`Self::check`] into leaves, and writes which box goes in each slot.
    /// With `layers`, each of those gets a subtree.
    #[inline(never)]
    pub fn sort<B: Space>(
        &mut self,
        workers: Workers,
        boxes: &[B],
        layers: Option<&Layers>,
        order: &mut [u32],
    ) {
        let count = boxes.len();
        self.top.steps.clear();
        self.jobs.clear();
        if count == 0 {
            return;
        }
        self.entries.resize(count, Entry::zeroed());
        self.spare.resize(count, Entry::zeroed());
        let grid = Grid::around::<B>(&self.survey);
        let piece_len = workers.grain(KEYS_PER_TASK);
        let pieces = boxes.chunks(piece_len).zip(self.entries.chunks_mut(piece_len)).enumerate();
        workers.run(pieces, |(piece, (boxes, entries))| {
            grid.write_entries(boxes, (piece * piece_len) as u32, Phase::Position, entries);
        });
        let layers = layers.filter(|layers| layers.runs().count() > 1);
        if let Some(layers) = layers {
            layers.scatter(&self.entries, &mut self.spare);
            core::mem::swap(&mut self.entries, &mut self.spare);
        }

        // The top of the trie is split here, with each pass shared out.
        let grain = if count <= ONE_JOB { count } else { (count / 16).min(2 * ONE_JOB) };
        let run_of = |slots: Range<usize>| Run {
            slots,
            rank: Rank::top::<B::Float>(),
            order: Order::Morton(Keys::new(grid.scale, Phase::Position, Class::ALL_AXES)),
        };
        let Self { entries, spare, top: Task { scratch, steps }, jobs, .. } = self;
        jobs.reserve(count / 256);
        steps.reserve(count / 128);
        let mut top = Partition { workers, boxes, first_slot: 0, entries, spare, scratch, steps, grain };
        // A task has the jobs that start in its share of the slots, so its memory serves frame after frame.
        let mut defer = |run: Run| jobs.push(Job { task: run.slots.start / grain, run, steps: 0..0 });
        for slots in layers.into_iter().flat_map(Layers::runs).chain(layers.is_none().then_some(0..count)) {
            top.run(run_of(slots.clone()), &mut defer);
            if slots.start > 0 {
                top.steps.push(Step::Join(Rank::COINCIDENT));
            }
        }
        self.run_jobs(workers, boxes, grain, order);
    }

    fn run_jobs<B: Space>(&mut self, workers: Workers, boxes: &[B], grain: usize, mut order: &mut [u32]) {
        let mut entries = &mut self.entries[..];
        let mut spare = &mut self.spare[..];
        let mut jobs = &mut self.jobs[..];
        let tasks = first_parts(&mut self.tasks, boxes.len().div_ceil(grain)).iter_mut().enumerate();
        let tasks = tasks.map(|(number, task)| {
            let own = jobs.partition_point(|job| job.task == number);
            let jobs = take_front(&mut jobs, own);
            let len = jobs.iter().map(|job| job.run.slots.len()).sum();
            (
                task,
                jobs,
                take_front(&mut entries, len),
                take_front(&mut spare, len),
                take_front(&mut order, len),
            )
        });
        workers.run(tasks, |(task, jobs, entries, spare, order)| {
            // It works in a local, as it shares a cache line with other tasks.
            let mut own = core::mem::take(task);
            let Task { scratch, steps } = &mut own;
            scratch.reserve(grain);
            steps.clear();
            steps.reserve(grain / 2 + 16);
            let first_slot = jobs.first().map_or(0, |job| job.run.slots.start);
            let mut partition = Partition {
                workers: Workers::Serial,
                boxes,
                first_slot,
                entries,
                spare,
                scratch,
                steps,
                grain: 0,
            };
            for job in jobs {
                let start = partition.steps.len();
                partition.run(job.run.clone(), &mut drop);
                job.steps = start..partition.steps.len();
            }
            order.iter_mut().zip(entries).for_each(|(id, entry)| *id = entry.id);
            *task = own;
        });
    }

    /// Writes the shape of the tree that was last sorted. The lanes of its nodes get no boxes yet.
    pub fn pack<B: Space>(
        &mut self,
        nodes: &mut Vec<Node<B>>,
        branches: &mut Vec<Branch>,
        leaves: &mut Vec<LeafPlan>,
    ) {
        nodes.clear();
        branches.clear();
        leaves.clear();
        self.pack_beside(Place::ROOT, nodes, branches, leaves);
    }

    /// The same, after the trees that the arrays already hold, and with its root in another lane of their anchor.
    pub fn pack_beside<B: Space>(
        &mut self,
        root: Place,
        nodes: &mut Vec<Node<B>>,
        branches: &mut Vec<Branch>,
        leaves: &mut Vec<LeafPlan>,
    ) {
        let mut scratch = core::mem::take(&mut self.packing);
        let slots = leaves.last().map_or(0, |last| last.link.position() + last.link.len());
        let mut packer = Packer { scratch: &mut scratch, nodes, branches, leaves, slots };
        packer.begin(self.jobs.last().map_or(0, |job| job.run.slots.end));
        self.for_each_step(|step| packer.take(step));
        packer.finish(root);
        self.packing = scratch;
    }

    /// Goes through the trie that was last sorted, children before their parents.
    #[inline]
    pub fn for_each_step(&self, mut visit: impl FnMut(Step)) {
        let mut jobs = self.jobs.iter();
        for step in &self.top.steps {
            let job = matches!(step, Step::Job).then(|| jobs.next()).flatten();
            let steps =
                job.map_or(core::slice::from_ref(step), |job| &self.tasks[job.task].steps[job.steps.clone()]);
            steps.iter().copied().for_each(&mut visit);
        }
    }

    pub fn reserved(&self) -> usize {
        let tasks =
            self.tasks.iter().chain([&self.top]).map(|task| task.scratch.reserved() + reserved(&task.steps));
        let lists =
            reserved(&self.entries) + reserved(&self.spare) + reserved(&self.jobs) + reserved(&self.tasks);
        lists + tasks.sum::<usize>() + self.packing.reserved()
    }
}
