//! Proves that arrays are a tree that the kernels can walk, in linear time and trusting nothing in them.

use alloc::vec;

use crate::error::ensure;
use crate::layout::{Branch, LEAF_CAPACITY, Link, Place, Spacing};
use crate::view::{Geometry, Leaf, View};
use crate::{Aabb, Error, MAX_OBJECTS};

/// No tree is deeper: 280 sizes of cell, a split by size above each, and cuts by count below.
pub(crate) const MAX_DEPTH: u32 = 1024;

/// Checks links, depth, counts and containment, and calls `check_leaf` on each leaf in Morton order.
/// Returns the number of nodes in use, with the anchor.
pub(crate) fn validate_shape<Id>(
    view: View<'_, Id>,
    mut check_leaf: impl FnMut(Place, Leaf<'_>) -> Result<(), Error>,
) -> Result<usize, Error> {
    let tree = view.geometry;
    ensure(tree.nodes.len() == tree.branches.len(), "nodes and links differ in number")?;
    let Some(anchor) = tree.branches.first() else { return Ok(0) };
    ensure(anchor.links[1..] == [Link::NONE; 3], "the anchor has more than the root")?;

    let (mut nodes, mut boxes) = (1, 0);
    let mut stack = (0..4).map(|lane| (Place::new(0, lane), 0)).collect::<vec::Vec<_>>();
    while let Some((place, depth)) = stack.pop() {
        let link = tree.branches[place.node()].links[place.lane()];
        let bounds = tree.nodes[place.node()].get(place.lane());
        if link == Link::NONE {
            ensure(bounds == Aabb::NOWHERE, "an empty lane has a box")?;
            continue;
        }
        ensure(bounds.is_valid(), "a node has an invalid box")?;
        if link.is_leaf() {
            let end = tree.spacing.first_slot(link) + LEAF_CAPACITY;
            ensure(end <= view.ids.len() && end <= tree.coords.len() / 4, "a leaf lies outside its arrays")?;
            let leaf = tree.leaf(link);
            ensure(tree.spacing != Spacing::Packed || leaf.first == boxes, "leaves are not back to back")?;
            for aabb in leaf.lanes().map(|lane| leaf.get(lane)) {
                ensure(aabb.is_valid(), "a stored box is invalid")?;
                ensure(bounds.contains(&aabb), "a box lies outside its leaf")?;
            }
            check_leaf(place, leaf)?;
            boxes += leaf.len;
        } else {
            ensure(depth < MAX_DEPTH, "the tree is too deep")?;
            check_node(tree, link, place, boxes)?;
            ensure(bounds.contains(&tree.nodes[link.index()].bounds()), "a node lies outside its parent")?;
            stack.extend((0..4).rev().map(|lane| (Place::new(link.index(), lane), depth + 1)));
            nodes += 1;
        }
    }
    ensure(boxes <= MAX_OBJECTS, "there are too many boxes")?;
    Ok(nodes)
}

fn check_node(tree: Geometry<'_>, link: Link, place: Place, boxes_before: usize) -> Result<(), Error> {
    let exists = |link: &Link| link.is_leaf() || link.index() < tree.branches.len();
    ensure(exists(&link), "a link leads to no node")?;
    let branch = &tree.branches[link.index()];
    // A node names its one parent, so none is reached twice, and there is no cycle.
    ensure(branch.parent == place, "a node is not its parent's child")?;
    ensure(branch.links.iter().all(exists), "a link leads to no node")?;
    let below: u64 = branch.links.iter().map(|&child| tree.count(child) as u64).sum();
    ensure(below > 0 && below == u64::from(branch.count), "a node miscounts its boxes")?;
    ensure(
        tree.spacing != Spacing::Packed || branch.first as usize == boxes_before,
        "a node's run is misplaced",
    )
}

/// Checks a packed tree, whose ids must be the numbers below its length, once each.
pub(crate) fn validate_packed(view: View<'_, u32>) -> Result<(), Error> {
    let nodes = validate_shape(view, |_, _| Ok(()))?;
    ensure(nodes == view.geometry.nodes.len(), "a node is out of reach")?;
    // A refit works through the nodes backwards.
    let in_order = |(node, branch): (usize, &Branch)| node == 0 || branch.parent.node() < node;
    ensure(view.geometry.branches.iter().enumerate().all(in_order), "a node comes before its parent")?;
    let mut seen = vec![false; view.geometry.len()];
    for &id in &view.ids[..seen.len()] {
        let fresh = seen.get_mut(id as usize).is_some_and(|seen| !core::mem::replace(seen, true));
        ensure(fresh, "an id is repeated or out of range")?;
    }
    Ok(())
}
