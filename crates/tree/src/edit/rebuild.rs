//! Lays the whole tree out afresh, in Morton order, with the builder of the linear layout.

use alloc::vec::Vec;

use quadrille_pool::Handle;

use crate::build::pack::{LeafPlan, Step};
use crate::build::refit::Refit;
use crate::edit::batch::Scratch;
use crate::edit::editor::Editor;
use crate::edit::lanes::Child;
use crate::edit::slots::lengthen;
use crate::geometry::bounds::Bounds;
use crate::geometry::cell::Cell;
use crate::geometry::key::Key;
use crate::geometry::space::{Space, precompiled};
use crate::lanes::LANES;
use crate::storage::link::{LEAF_CAPACITY, Link, Place, Spacing};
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
        self.truncate(slot_count);
        let roomy = core::mem::take(self);
        self.copy_from(&roomy);
    }

    /// Forgets the handles from an index on, none of which is in the tree, and gives back the working memory.
    pub(crate) fn truncate(&mut self, slot_count: usize) {
        self.slots.truncate(slot_count);
        self.arena.filters.truncate(slot_count);
        if !self.has_filters() {
            self.arena.clear_filters();
        }
        self.scratch = Scratch::default();
    }

    fn build_new(handles: Vec<Handle>, boxes: Vec<B>) -> Self {
        let mut editor = Self::default();
        if let Some(&last) = handles.iter().max() {
            editor.admit(last);
        }
        let mut scratch = Scratch::default();
        scratch.handles = handles;
        scratch.boxes = boxes;
        let sizes = core::array::from_fn(|root| if root == 0 { scratch.boxes.len() } else { 0 });
        editor.build(Workers::Serial, &mut scratch, sizes);
        editor.arena.nodes.shrink_to_fit();
        editor
    }

    /// Fills an empty editor with some objects, each under a root and sorted by that. `boxes` is indexed by handle.
    #[cfg(feature = "serde")]
    pub(crate) fn fill(&mut self, members: &[(usize, Handle)], boxes: &[B]) {
        let (mut scratch, mut sizes) = (Scratch::default(), [0; LANES]);
        for &(root, handle) in members {
            self.admit(handle);
            sizes[root] += 1;
            scratch.handles.push(handle);
            scratch.boxes.push(boxes[handle.index() as usize]);
        }
        let build =
            precompiled!(Editor::build as fn(&mut Editor<B>, Workers, &mut Scratch<B>, [usize; LANES]));
        build(self, Workers::Serial, &mut scratch, sizes);
    }

    fn rebuild(&mut self, workers: Workers) {
        let mut scratch = core::mem::take(&mut self.scratch);
        let workers = workers.for_boxes(self.len());
        let sizes = core::array::from_fn(|root| self.arena.borrow().below(root).geometry.len());
        self.list_objects(workers, &mut scratch);
        self.history.settle();
        self.build(workers, &mut scratch, sizes);
        for (leaf, LeafPlan { link, .. }) in
            scratch.plan.iter().enumerate().filter(|_| !scratch.earlier.is_empty())
        {
            for (&member, slot) in
                scratch.order[link.position()..][..link.len()].iter().zip(leaf * LEAF_CAPACITY..)
            {
                let (now, earlier) = (scratch.boxes[member as usize], scratch.earlier[member as usize]);
                if !earlier.equals(&now) {
                    self.bring_earlier(slot, now, earlier);
                }
            }
        }
        self.scratch = scratch;
    }

    /// Lists the handles and boxes, one tree after another, and the earlier boxes too if anything has moved.
    fn list_objects(&self, workers: Workers, scratch: &mut Scratch<B>) {
        let Scratch { handles, boxes, earlier, order: leaves, .. } = scratch;
        handles.resize(self.len(), Handle::DANGLING);
        boxes.resize(handles.len(), B::default());
        earlier.resize(if self.history.touched.is_empty() { 0 } else { handles.len() }, B::default());
        leaves.clear();
        for root in self.roots() {
            let is_below =
                |&leaf: &usize| self.len_of(leaf) > 0 && self.root_above(self.place_of(leaf)) == root;
            leaves.extend((0..self.leaves.len()).filter(is_below).map(|leaf| leaf as u32));
        }

        let (mut handles, mut boxes, mut earlier) = (&mut handles[..], &mut boxes[..], &mut earlier[..]);
        let tasks = leaves.chunks(workers.grain(LEAVES_PER_TASK)).map(|leaves| {
            let count: usize = leaves.iter().map(|&leaf| self.len_of(leaf as usize)).sum();
            let earlier_count = count.min(earlier.len());
            (
                leaves,
                take_front(&mut handles, count),
                take_front(&mut boxes, count),
                take_front(&mut earlier, earlier_count),
            )
        });
        workers.run(tasks, |(leaves, mut handles, mut boxes, mut earlier)| {
            for &leaf in leaves {
                let (first, len) = (leaf as usize * LEAF_CAPACITY, self.len_of(leaf as usize));
                take_front(&mut handles, len).copy_from_slice(&self.arena.ids[first..][..len]);
                take_front(&mut boxes, len)
                    .iter_mut()
                    .zip(first..)
                    .for_each(|(aabb, slot)| *aabb = self.read(slot));
                if !earlier.is_empty() {
                    take_front(&mut earlier, len)
                        .iter_mut()
                        .zip(first..)
                        .for_each(|(aabb, slot)| *aabb = self.earlier(slot));
                }
            }
        });
    }

    /// Replaces the trees with ones of the objects in `scratch`. `sizes` says how many of those go below each root.
    fn build(&mut self, workers: Workers, scratch: &mut Scratch<B>, sizes: [usize; LANES]) {
        let Scratch { handles, boxes, order, builder, plan, splits, leaf_bounds, .. } = scratch;
        order.resize(boxes.len(), 0);
        self.arena.nodes.clear();
        self.arena.branches.clear();
        plan.clear();
        splits.clear();
        let mut first = 0;
        // The first root is packed even if it is empty, which makes the anchor.
        for (root, len) in sizes.into_iter().enumerate().filter(|&(root, len)| root == 0 || len > 0) {
            let (boxes, order) = (&boxes[first..][..len], &mut order[first..][..len]);
            builder.check(workers, boxes).expect("the owner checked the boxes");
            builder.sort(workers, boxes, None, order);
            order.iter_mut().for_each(|member| *member += first as u32);
            builder.pack_beside(Place::new(0, root), &mut self.arena.nodes, &mut self.arena.branches, plan);
            splits.reserve(plan.capacity() - splits.len());
            builder.for_each_step(|step| {
                if let Step::Leaf { split, .. } = step {
                    splits.push(split)
                }
            });
            first += len;
        }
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
    fn add_cells(&mut self, Scratch { boxes, order, splits, plan, leaf_bounds, .. }: &Scratch<B>) {
        self.cells.clear();
        lengthen(&mut self.cells, self.arena.nodes.len(), Node::empty());
        for (leaf, &split) in splits.iter().enumerate() {
            let (first, len) = (leaf * LEAF_CAPACITY, plan[leaf].link.len());
            let cell = Cell::half(&Key::of(&self.read(first)), split);
            self.attach(
                plan[leaf].place,
                Child { link: Link::leaf(leaf, len), bounds: leaf_bounds[leaf], cell },
            );
            for (handle, slot) in self.arena.ids[first..][..len].iter().zip(first as u32..) {
                self.slots[handle.index() as usize] = slot;
            }
        }
        for node in 1..self.cells.len() {
            let branch = self.arena.branches[node];
            let key = Key::of(&boxes[order[branch.first as usize] as usize]);
            let place = branch.parent;
            self.attach(place, Child { cell: Cell::around(&key, branch.rank), ..self.child(place) });
        }
    }
}
