//! Works out a value for every node and leaf, from the leaves up.

use alloc::vec::Vec;

use smallvec::SmallVec;

use crate::geometry::space::Space;
use crate::lanes::LANES;
use crate::storage::id::Id;
use crate::storage::link::Link;
use crate::storage::part::{Part, first_child_index};
use crate::storage::view::View;

/// Leaves are nearly all of the work, so the workers share those, and the nodes are done on this thread.
#[cfg(feature = "parallel")]
pub(crate) fn fold_in_parallel<'a, B: Space, I: Id, V: Default + Send>(
    view: View<'a, B, I>,
    values: &mut Vec<V>,
    value_of: impl Fn(Part<'a, I, B>, &[V]) -> V + Sync,
) {
    const NODES_PER_TASK: usize = 16;
    fold_with(view, values, &value_of, |below_root, value_of| {
        let workers = crate::support::workers::Workers::Parallel.for_boxes(view.geometry.len());
        let grain = workers.grain(NODES_PER_TASK);
        let tasks = below_root.chunks_mut(grain * LANES).zip((1..).step_by(grain));
        workers.run(tasks, |(values, first_node)| fill_leaves(view, first_node, values, *value_of));
    });
}

pub(crate) fn fold<'a, B: Space, I: Id, V: Default>(
    view: View<'a, B, I>,
    values: &mut Vec<V>,
    value_of: impl FnMut(Part<'a, I, B>, &[V]) -> V,
) {
    fold_with(view, values, value_of, |below_root, value_of| fill_leaves(view, 1, below_root, value_of));
}

/// `fill_all_leaves` is given the values from that of node 1's first child on.
fn fold_with<'a, B: Space, I: Id, V: Default, F: FnMut(Part<'a, I, B>, &[V]) -> V>(
    view: View<'a, B, I>,
    values: &mut Vec<V>,
    mut value_of: F,
    fill_all_leaves: impl FnOnce(&mut [V], &mut F),
) {
    values.clear();
    let Some(root) = Part::root(view) else { return };
    values.resize_with(first_child_index(view.geometry.nodes.len()), V::default);
    fill_all_leaves(&mut values[1..], &mut value_of);

    // Each node on the way down waits with its children that are yet to be done.
    let mut path = SmallVec::<[_; 16]>::new();
    path.push((root, root.children()));
    while let Some((part, children)) = path.last_mut() {
        if let Some(child) = children.find(|child| !child.is_leaf()) {
            path.push((child, child.children()));
        } else {
            values[part.index()] = value_of(*part, &values[part.child_indices()]);
            path.pop();
        }
    }
}

/// Writes the values of the leaves in some neighbouring nodes.
fn fill_leaves<'a, B: Space, I: Id, V>(
    view: View<'a, B, I>,
    first_node: usize,
    values: &mut [V],
    mut value_of: impl FnMut(Part<'a, I, B>, &[V]) -> V,
) {
    for (values, node) in values.chunks_mut(LANES).zip(first_node..) {
        for (value, child) in values.iter_mut().zip(Part::unplaced(view, Link::node(node)).children()) {
            if child.is_leaf() {
                *value = value_of(child, &[]);
            }
        }
    }
}
