//! The builder: decides which boxes share a leaf, and how the leaves hang together.
//!
//! It plans the shape only. Filling the leaves and fitting the nodes is the refit that every frame does.

mod carve;
mod key;
mod refit;
mod sort;

use alloc::vec::Vec;

use bytemuck::Zeroable;

use self::carve::{Carver, Keys, Run, Scratch};
use self::key::{Entry, Grid};
pub(crate) use self::refit::refit;
use crate::buffer::{first_parts, reserved, take_front};
use crate::cell::PLANE;
use crate::layout::{Branch, Link, Place, Split};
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
    fn reset(&mut self) {
        self.branches.clear();
        self.branches.push(Branch::new(Place::ROOT, Split::COUNT, PLANE));
        self.leaves.clear();
    }

    #[inline]
    fn attach(&mut self, place: Place, link: Link) {
        self.branches[place.node()].links[place.lane()] = link;
    }

    /// Hangs another plan at `place`, without its anchor.
    fn graft(&mut self, place: Place, part: &Self) {
        let shift = self.branches.len() - 1;
        let moved_link = |link: Link| Link(link.0 + if link.is_node() { shift as u32 } else { 0 });
        let moved_place = |at: Place| if at == Place::ROOT { place } else { Place::new(at.node() + shift, at.lane()) };
        self.attach(place, moved_link(part.branches[0].links[0]));
        self.branches.extend(part.branches[1..].iter().map(|branch| Branch {
            links: branch.links.map(moved_link),
            parent: moved_place(branch.parent),
            ..*branch
        }));
        self.leaves.extend(part.leaves.iter().map(|leaf| LeafPlan { place: moved_place(leaf.place), ..*leaf }));
    }
}

/// Working memory for building, kept between frames.
#[derive(Clone, Debug, Default)]
pub(crate) struct Builder {
    entries: Vec<Entry>,
    spare: Vec<Entry>,
    top: Scratch,
    jobs: Vec<Run>,
    parts: Vec<(Scratch, Plan)>,
}

impl Builder {
    /// Refuses boxes that no tree can hold, and otherwise gives the box around their centres.
    pub fn check(&mut self, workers: Workers, boxes: &[Aabb]) -> Result<Aabb, Error> {
        scan::check(workers, boxes, &mut self.top.surveys)
    }

    /// Plans a tree over boxes that passed [`Self::check`], and writes which box goes in each slot.
    pub fn plan(&mut self, workers: Workers, boxes: &[Aabb], centers: &Aabb, plan: &mut Plan, order: &mut [u32]) {
        let count = boxes.len();
        if count == 0 {
            return plan.reset();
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
        let all = Run { slots: 0..count, place: Place::ROOT, by_size: true, keys: Some(Keys::new(grid)) };
        let grain = if count <= ONE_JOB { count } else { (count / 8).min(4 * ONE_JOB) };
        self.jobs.clear();
        Carver { workers, boxes, first_slot: 0, entries, spare, scratch: &mut self.top, plan }
            .carve(all, grain, |run| self.jobs.push(Run { keys: run.keys.map(Keys::unsorted), ..run }));

        let parts = first_parts(&mut self.parts, self.jobs.len());
        let jobs = self.jobs.iter().zip(&mut *parts).map(|(run, part)| {
            let len = run.slots.len();
            (run, part, take_front(&mut entries, len), take_front(&mut spare, len), take_front(&mut order, len))
        });
        workers.run(jobs, |(run, (scratch, plan), entries, spare, order)| {
            let (workers, first_slot) = (Workers::Serial, run.slots.start);
            Carver { workers, boxes, first_slot, entries, spare, scratch, plan }.carve(run.clone(), 0, drop);
            order.iter_mut().zip(entries).for_each(|(id, entry)| *id = entry.id);
        });
        for (run, (_, part)) in self.jobs.iter().zip(parts) {
            plan.graft(run.place, part);
        }
    }

    pub fn reserved(&self) -> usize {
        let part = |(scratch, plan): &(Scratch, Plan)| scratch.reserved() + reserved(&plan.branches) + reserved(&plan.leaves);
        let parts = reserved(&self.parts) + self.parts.iter().map(part).sum::<usize>();
        reserved(&self.entries) + reserved(&self.spare) + self.top.reserved() + reserved(&self.jobs) + parts
    }
}
