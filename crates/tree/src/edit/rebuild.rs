//! Lays the whole tree out afresh, in Morton order, with the builder of the linear layout.

use alloc::vec::Vec;

use quadrille_pool::Handle;

use crate::build::pack::Step;
use crate::build::refit::Refit;
use crate::edit::batch::Scratch;
use crate::edit::editor::Editor;
use crate::edit::lanes::Child;
use crate::edit::slots::lengthen;
use crate::geometry::cell::Cell;
use crate::geometry::key::Key;
use crate::geometry::space::{Space, precompiled};
use crate::storage::link::{LEAF_CAPACITY, Link, Spacing};
use crate::storage::node::Node;
use crate::support::buffer::take_front;
use crate::support::workers::Workers;

const LEAVES_PER_TASK: usize = 256;

impl<B: Space> Editor<B> {
    /// A tree of these objects, without working memory.
    #[inline]
    pub(crate) fn from_objects(handles: Vec<Handle>, boxes: Vec<B>) -> Self {
        precompiled!(Editor::build_new as fn(Vec<Handle>, Vec<B>) -> Editor<B>)(handles, boxes)
    }

    #[inline]
    pub(crate) fn linearize(&mut self, workers: Workers) {
        precompiled!(Editor::rebuild as fn(&mut Editor<B>, Workers))(self, workers);
    }

    /// Linearizes the tree, and gives back all spare memory. No handle in it has an index from `slot_count` on.
    pub(crate) fn shrink_to_fit(&mut self, slot_count: usize) {
        self.linearize(Workers::Serial);
        self.slots.truncate(slot_count);
        self.arena.filters.truncate(slot_count);
        if !self.has_filters() {
            self.arena.clear_filters();
        }
        self.scratch = Scratch::default();
        let roomy = core::mem::take(self);
        self.copy_from(&roomy);
    }

    fn build_new(handles: Vec<Handle>, boxes: Vec<B>) -> Self {
        let mut editor = Self::default();
        if let Some(&last) = handles.iter().max() {
            editor.admit(last);
        }
        let mut scratch = Scratch::default();
        scratch.handles = handles;
        scratch.boxes = boxes;
        editor.build(Workers::Serial, &mut scratch);
        editor.arena.nodes.shrink_to_fit();
        editor
    }

    fn rebuild(&mut self, workers: Workers) {
        let mut scratch = core::mem::take(&mut self.scratch);
        let count = self.geometry().len();
        let workers = workers.for_boxes(count);
        scratch.handles.resize(count, Handle::DANGLING);
        scratch.boxes.resize(count, B::default());

        let mut handles = &mut scratch.handles[..];
        let mut boxes = &mut scratch.boxes[..];
        let grain = workers.grain(LEAVES_PER_TASK);
        let tasks = (0..self.leaves.len()).step_by(grain).map(|first| {
            let leaves = first..self.leaves.len().min(first + grain);
            let count = leaves.clone().map(|leaf| self.len_of(leaf)).sum();
            (leaves, take_front(&mut handles, count), take_front(&mut boxes, count))
        });
        workers.run(tasks, |(leaves, mut handles, mut boxes)| {
            for leaf in leaves {
                let first = leaf * LEAF_CAPACITY;
                let len = self.len_of(leaf);
                take_front(&mut handles, len).copy_from_slice(&self.arena.ids[first..][..len]);
                take_front(&mut boxes, len)
                    .iter_mut()
                    .zip(first..)
                    .for_each(|(aabb, slot)| *aabb = self.read(slot));
            }
        });
        self.build(workers, &mut scratch);
        self.scratch = scratch;
    }

    /// Replaces the tree with one of the objects in `scratch`.
    fn build(&mut self, workers: Workers, scratch: &mut Scratch<B>) {
        let Scratch { handles, boxes, order, builder, plan, leaf_bounds, .. } = scratch;
        builder.check(workers, boxes).expect("the owner checked the boxes");
        order.resize(boxes.len(), 0);
        builder.sort(workers, boxes, None, order);
        builder.pack(&mut self.arena.nodes, &mut self.arena.branches, plan);
        self.stamps.forget();
        if self.has_filters() {
            self.make_room_for_filters();
        }

        self.free_nodes.clear();
        self.free_nodes.reserve(self.arena.nodes.len());
        self.free_leaves.clear();
        self.set_leaf_count(plan.len());
        let arena = &mut self.arena;
        let refit = Refit { spacing: Spacing::Roomy, leaves: plan, order, boxes };
        refit.run(workers, &mut arena.nodes, &arena.branches, &mut arena.coords, leaf_bounds);
        let grain = workers.grain(LEAVES_PER_TASK);
        let tasks = plan.chunks(grain).zip(arena.ids.chunks_mut(grain * LEAF_CAPACITY));
        workers.run(tasks, |(leaves, ids)| {
            for (leaf, ids) in leaves.iter().zip(ids.chunks_mut(LEAF_CAPACITY)) {
                let members = &order[leaf.link.position()..][..leaf.link.len()];
                ids.iter_mut().zip(members).for_each(|(id, &member)| *id = handles[member as usize]);
            }
        });
        self.add_cells(scratch);
    }

    /// Gives each lane of a tree that has just been built its cell, and each object its slot.
    fn add_cells(&mut self, Scratch { boxes, order, builder, plan, leaf_bounds, .. }: &Scratch<B>) {
        self.cells.clear();
        lengthen(&mut self.cells, self.arena.nodes.len(), Node::empty());
        let mut leaf = 0;
        builder.for_each_step(|step| {
            let Step::Leaf { len, split } = step else { return };
            let first = leaf * LEAF_CAPACITY;
            let cell = Cell::half(&Key::of(&self.read(first)), split);
            self.attach(
                plan[leaf].place,
                Child { link: Link::leaf(leaf, len.into()), bounds: leaf_bounds[leaf], cell },
            );
            for (handle, slot) in self.arena.ids[first..][..len.into()].iter().zip(first as u32..) {
                self.slots[handle.index() as usize] = slot;
            }
            leaf += 1;
        });
        for node in 1..self.cells.len() {
            let branch = self.arena.branches[node];
            let key = Key::of(&boxes[order[branch.first as usize] as usize]);
            let place = branch.parent;
            self.attach(place, Child { cell: Cell::around(&key, branch.rank), ..self.child(place) });
        }
    }
}
