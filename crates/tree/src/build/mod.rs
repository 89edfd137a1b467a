//! The builder: decides which boxes share a leaf, and how the leaves hang together.
//!
//! It plans the shape only. Filling the leaves and fitting the nodes is the refit that every frame does.

mod carve;
mod key;
mod refit;
mod sort;

use alloc::vec::Vec;
use core::ops::Range;

use bytemuck::Zeroable;

use self::carve::{Carver, Keys, Run, Scratch};
use self::key::{Entry, Grid};
pub(crate) use self::refit::refit;
use crate::buffer::{first_parts, reserved, take_front};
use crate::cell::Kind;
use crate::layout::{Branch, Link, Place, Spacing};
use crate::workers::Workers;
use crate::{Aabb, Error, scan};

/// Up to this many boxes are carved as one job.
const ONE_JOB: usize = 16_384;
const KEYS_A_TASK: usize = 8192;

/// A leaf, and where it hangs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LeafPlan {
    pub link: Link,
    pub place: Place,
}

/// The shape of a packed tree. Every node comes after its parent, and the leaves are in slot order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    pub branches: Vec<Branch>,
    pub leaves: Vec<LeafPlan>,
}

impl Plan {
    pub fn reserved(&self) -> usize {
        reserved(&self.branches) + reserved(&self.leaves)
    }

    /// Empties it, with room for whatever shape this many boxes are likely to take.
    fn reset(&mut self, boxes: usize) {
        self.branches.clear();
        self.branches.reserve(boxes / 20 + 8);
        self.leaves.clear();
        self.leaves.reserve(boxes / 8 + 16);
    }

    /// Adds a node to hang a subtree on, and gives the place for it.
    fn add_anchor(&mut self) -> Place {
        self.branches.push(Branch::ANCHOR);
        Place::new(self.branches.len() - 1, 0)
    }

    #[inline]
    fn attach(&mut self, place: Place, link: Link) {
        self.branches[place.node()].links[place.lane()] = link;
    }

    /// Hangs a job's subtree in its place, without the anchor that it was planned under.
    fn graft(&mut self, job: &Job, part: &Self) {
        let (anchor, place) = (job.branches.start, job.run.place);
        let shift = (self.branches.len() - 1).wrapping_sub(anchor);
        let moved_link =
            |link: Link| if link.is_node() { Link::node(link.index().wrapping_add(shift)) } else { link };
        let moved_place = |at: Place| {
            if at.node() == anchor { place } else { Place::new(at.node().wrapping_add(shift), at.lane()) }
        };
        self.attach(place, moved_link(part.branches[anchor].links[0]));
        self.branches.extend(part.branches[anchor + 1..job.branches.end].iter().map(|branch| Branch {
            links: branch.links.map(moved_link),
            parent: moved_place(branch.parent),
            ..*branch
        }));
        let leaves = part.leaves[job.leaves.clone()].iter();
        self.leaves.extend(leaves.map(|leaf| LeafPlan { place: moved_place(leaf.place), ..*leaf }));
    }
}

/// A subtree that is planned apart, and where it lies in its task's plan.
#[derive(Clone, Debug)]
struct Job {
    run: Run,
    branches: Range<usize>,
    leaves: Range<usize>,
}

/// Working memory for building, kept between frames.
#[derive(Clone, Debug, Default)]
pub(crate) struct Builder {
    entries: Vec<Entry>,
    spare: Vec<Entry>,
    top: Scratch,
    jobs: Vec<Job>,
    parts: Vec<(Scratch, Plan)>,
}

impl Builder {
    /// Refuses boxes that no tree can hold, and otherwise gives the box around their centres.
    pub fn check(&mut self, workers: Workers, boxes: &[Aabb]) -> Result<Aabb, Error> {
        scan::check(workers, boxes, &mut self.top.surveys)
    }

    /// Plans a tree over boxes that passed [`Self::check`], and writes which box goes in each slot.
    pub fn plan(
        &mut self,
        workers: Workers,
        spacing: Spacing,
        (boxes, centers): (&[Aabb], &Aabb),
        plan: &mut Plan,
        order: &mut [u32],
    ) {
        let count = boxes.len();
        plan.reset(count);
        if count == 0 {
            return;
        }
        self.entries.resize(count, Entry::zeroed());
        self.spare.resize(count, Entry::zeroed());
        let (mut entries, mut spare, mut order) = (&mut self.entries[..], &mut self.spare[..], order);

        let grid = Grid::around(centers);
        let pieces = boxes.chunks(KEYS_A_TASK).zip(entries.chunks_mut(KEYS_A_TASK)).enumerate();
        workers.run(pieces, |(piece, (boxes, entries))| {
            grid.write_entries(boxes, (piece * KEYS_A_TASK) as u32, true, entries);
        });

        // The top of the tree is carved here, with each pass shared out; the subtrees below are jobs.
        let all = Run {
            slots: 0..count,
            place: Place::ROOT,
            has_spare_lane: false,
            kind: Kind::Any,
            keys: Some(Keys::new(grid)),
        };
        let grain = if count <= ONE_JOB { count } else { (count / 16).min(2 * ONE_JOB) };
        self.jobs.clear();
        self.jobs.reserve(count / 256);
        Carver { workers, spacing, boxes, first_slot: 0, entries, spare, scratch: &mut self.top, plan }
            .carve(all, grain, |run| {
                let run = Run { keys: run.keys.map(Keys::unsorted), ..run };
                self.jobs.push(Job { run, branches: 0..0, leaves: 0..0 });
            });

        // A task has the jobs that start in its share of the slots, so its memory serves frame after frame.
        let task_of = |job: &Job| job.run.slots.start / grain;
        let parts = first_parts(&mut self.parts, count.div_ceil(grain));
        let mut jobs = &mut self.jobs[..];
        let tasks = parts.iter_mut().enumerate().map(|(task, part)| {
            let own = jobs.partition_point(|job| task_of(job) == task);
            let jobs = take_front(&mut jobs, own);
            let len = jobs.iter().map(|job| job.run.slots.len()).sum();
            (
                jobs,
                part,
                take_front(&mut entries, len),
                take_front(&mut spare, len),
                take_front(&mut order, len),
            )
        });
        workers.run(tasks, |(jobs, part, entries, spare, order)| {
            let (mut scratch, mut plan) = core::mem::take(part);
            scratch.reserve(grain);
            plan.reset(count.min(2 * grain));
            let (workers, first_slot) = (Workers::Serial, jobs.first().map_or(0, |job| job.run.slots.start));
            let mut carver = Carver {
                workers,
                spacing,
                boxes,
                first_slot,
                entries,
                spare,
                scratch: &mut scratch,
                plan: &mut plan,
            };
            for job in jobs {
                let (branches, leaves) = (carver.plan.branches.len(), carver.plan.leaves.len());
                carver.carve(job.run.clone(), 0, drop);
                (job.branches, job.leaves) =
                    (branches..carver.plan.branches.len(), leaves..carver.plan.leaves.len());
            }
            order.iter_mut().zip(entries).for_each(|(id, entry)| *id = entry.id);
            *part = (scratch, plan);
        });
        for job in &self.jobs {
            plan.graft(job, &parts[task_of(job)].1);
        }
    }

    pub fn reserved(&self) -> usize {
        let part = |(scratch, plan): &(Scratch, Plan)| scratch.reserved() + plan.reserved();
        let parts = reserved(&self.parts) + self.parts.iter().map(part).sum::<usize>();
        reserved(&self.entries) + reserved(&self.spare) + self.top.reserved() + reserved(&self.jobs) + parts
    }
}
