//! Proves that arrays are a tree that the kernels can walk, in linear time and trusting nothing in them.

use alloc::vec;
use alloc::vec::Vec;

use crate::geometry::bounds::Bounds;
use crate::geometry::space::Space;
use crate::lanes::LANES;
use crate::storage::id::Id;
use crate::storage::leaf::Leaf;
use crate::storage::link::{LEAF_CAPACITY, Link, Place, Spacing};
use crate::storage::view::{Geometry, View};
use crate::support::error::{Error, ensure};
use crate::support::limits::MAX_OBJECTS;

/// Checks links, heights, counts and containment, and calls `check_leaf` on each leaf, depth first.
/// Returns the number of nodes in use, with the anchor.
pub(crate) fn validate_shape<B: Space, I: Id>(
    view: View<'_, B, I>,
    mut check_leaf: impl FnMut(Place, Leaf<'_, B>) -> Result<(), Error>,
) -> Result<usize, Error> {
    let tree = view.geometry;
    ensure(tree.nodes.len() == tree.branches.len(), "nodes and branches differ in number")?;
    let has_all_filters = tree.lane_filters.len() == tree.nodes.len();
    ensure(has_all_filters || !tree.has_filters() && view.filters.is_empty(), "a node has no filters")?;
    let Some(anchor) = tree.nodes.first() else { return Ok(0) };
    let has_one_root = anchor.children().all(|(lane, _)| lane == 0);
    ensure(has_one_root || tree.spacing == Spacing::Roomy, "the anchor has more than the root")?;

    let places_in = |node: usize| (0..LANES).rev().map(move |lane| Place::new(node, lane));
    let mut stack: Vec<Place> = places_in(0).collect();
    let mut nodes = 1;
    let mut boxes = 0;
    while let Some(place) = stack.pop() {
        let link = tree.nodes[place.node()].link(place.lane());
        let bounds = tree.nodes[place.node()].get(place.lane());
        if link == Link::NONE {
            ensure(bounds == B::nowhere(), "an empty lane has a box")?;
            continue;
        }
        ensure(bounds.is_valid(), "a node has an invalid box")?;
        if link.is_leaf() {
            let end = tree.spacing.first_slot(link) + LEAF_CAPACITY;
            ensure(
                end <= view.ids.len() && end <= tree.coords.len() / B::ROWS,
                "a leaf lies outside its arrays",
            )?;
            let leaf = tree.leaf(link);
            ensure(tree.spacing != Spacing::Packed || leaf.first == boxes, "leaves are not back to back")?;
            for aabb in leaf.lanes().map(|lane| leaf.get(lane)) {
                ensure(aabb.is_valid(), "a stored box is invalid")?;
                ensure(bounds.contains(&aabb), "a box lies outside its leaf")?;
            }
            check_leaf(place, leaf)?;
            boxes += leaf.len;
        } else {
            check_node(tree, link, place, boxes)?;
            ensure(bounds.contains(&tree.bounds(link)), "a node lies outside its parent")?;
            stack.extend(places_in(link.index()));
            nodes += 1;
        }
        if tree.has_filters() {
            let filter = tree.filters_of(place.node()).get(place.lane());
            ensure(filter == view.summary(link), "a lane's filter is not the union of those below")?;
        }
    }
    ensure(boxes <= MAX_OBJECTS, "there are too many boxes")?;
    Ok(nodes)
}

fn check_node<B: Space>(
    tree: Geometry<'_, B>,
    link: Link,
    place: Place,
    boxes_before: usize,
) -> Result<(), Error> {
    let exists = |link: Link| link.is_leaf() || link.index() < tree.nodes.len();
    ensure(exists(link), "a link leads to no node")?;
    let branch = &tree.branches[link.index()];
    let children = tree.nodes[link.index()].children().map(|(_, child)| child);
    // A node names its one parent, so none is reached twice, and there is no cycle.
    ensure(branch.parent == place, "a node is not its parent's child")?;
    ensure(children.clone().all(exists), "a link leads to no node")?;
    ensure(children.clone().count() >= 2, "a node divides nothing")?;
    let is_lower = |child: Link| child.is_leaf() || tree.branches[child.index()].height < branch.height;
    let has_saturated = tree.spacing == Spacing::Roomy && branch.height == u16::MAX;
    ensure(has_saturated || children.clone().all(is_lower), "a node is no higher than its child")?;
    let below: u64 = children.map(|child| tree.count(child) as u64).sum();
    ensure(below == u64::from(branch.count), "a node miscounts its boxes")?;
    ensure(
        tree.spacing != Spacing::Packed || branch.first as usize == boxes_before,
        "a node's run is misplaced",
    )
}

/// Checks a packed tree, whose ids must be the numbers below its length, once each.
pub(crate) fn validate_packed<B: Space>(view: View<'_, B, u32>) -> Result<(), Error> {
    let tree = view.geometry;
    let nodes = validate_shape(view, |_, _| Ok(()))?;
    ensure(nodes == tree.nodes.len(), "a node is out of reach")?;
    // A refit works through the nodes in order.
    let is_in_order =
        |node: usize| tree.branches[node].parent == Place::ROOT || tree.branches[node].parent.node() > node;
    ensure((1..nodes).all(is_in_order), "a node comes after its parent")?;
    validate_ids(&view.ids[..tree.len()])
}

/// Checks that the ids are the numbers below their count, once each.
pub(crate) fn validate_ids(ids: &[u32]) -> Result<(), Error> {
    let mut seen = vec![false; ids.len()];
    let is_new = |&id: &u32| seen.get_mut(id as usize).is_some_and(|seen| !core::mem::replace(seen, true));
    ensure(ids.iter().all(is_new), "an id is repeated or out of range")
}
