//! Packs a binary trie into nodes of 16 lanes, bottom up, which gives the least height on any data.
//!
//! A subtree that has not been closed into a node yet is a *group* of lanes. When two siblings join, the lower
//! one is closed and takes a single lane, since that costs no height. If the two are as high and have over 16
//! lanes between them, both are closed, and their parent is one higher. This is the packing of the Height
//! Optimized Trie (Binna and others, 2018).

use alloc::vec::Vec;

use bytemuck::Zeroable;

use crate::geometry::key::Rank;
use crate::geometry::space::Space;
use crate::lanes::LANES;
use crate::storage::link::{Link, Place};
use crate::storage::node::{Branch, Node};
use crate::support::buffer::reserved;

/// One part of a trie that is written out with children before their parents.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Step {
    /// A leaf of the next so many slots, and the split that made it.
    Leaf { len: u8, split: Rank },
    /// The parent of the last two subtrees.
    Join(Rank),
    /// A subtree whose steps are in another list.
    Job,
}

/// A leaf of a packed tree, and where it hangs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LeafPlan {
    pub link: Link,
    pub place: Place,
}

/// A child that has no place yet.
#[derive(Clone, Copy, Debug)]
struct Loose {
    link: Link,
    /// For a leaf, its number.
    leaf: u32,
}

#[derive(Clone, Copy, Debug)]
struct Group {
    /// Where its lanes begin among the loose children.
    start: usize,
    /// Its first slot.
    first: usize,
    rank: Rank,
    /// That of the node that it would be, or 0 for a leaf.
    height: u16,
}

/// Working memory for packing.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    loose: Vec<Loose>,
    groups: Vec<Group>,
}

impl Scratch {
    pub fn reserved(&self) -> usize {
        reserved(&self.loose) + reserved(&self.groups)
    }
}

/// Writes the shape of a tree that is one leaf, which needs neither sorting nor working memory.
pub(crate) fn lone_leaf<B: Space>(
    len: usize,
    nodes: &mut Vec<Node<B>>,
    branches: &mut Vec<Branch>,
    leaves: &mut Vec<LeafPlan>,
) {
    let link = Link::leaf(0, len);
    let mut anchor = Node::empty();
    anchor.set_word(Place::ROOT.lane(), link.0);
    nodes.splice(.., [anchor]);
    branches.splice(.., [Branch::zeroed()]);
    leaves.splice(.., [LeafPlan { link, place: Place::ROOT }]);
}

/// Writes the shape of a tree: nodes whose lanes have links but no boxes yet, and the leaves in slot order.
/// After the anchor, every node comes before its parent.
pub(super) struct Packer<'a, B: Space> {
    pub scratch: &'a mut Scratch,
    pub nodes: &'a mut Vec<Node<B>>,
    pub branches: &'a mut Vec<Branch>,
    pub leaves: &'a mut Vec<LeafPlan>,
    /// The slots of the leaves so far.
    pub slots: usize,
}

impl<B: Space> Packer<'_, B> {
    /// Starts a tree, with room for whatever shape this many boxes are likely to take.
    pub fn begin(&mut self, boxes: usize) {
        self.nodes.reserve(boxes / 96 + 2);

        self.branches.reserve(self.nodes.capacity() - self.branches.len());

        self.leaves.reserve(boxes / 8 + 16);
        self.scratch.loose.reserve(boxes.min(256));
        self.scratch.groups.reserve(boxes.min(64));
        if self.nodes.is_empty() {
            self.nodes.push(Node::empty());
            self.branches.push(Branch::zeroed());
        }
    }

    #[inline]
    pub fn take(&mut self, step: Step) {
        match step {
            Step::Leaf { len, .. } => self.add_leaf(len.into()),
            Step::Join(rank) => self.join(rank),
            Step::Job => unreachable!("the builder puts a job's own steps in its place"),
        }
    }

    /// Hangs the root in the anchor.
    pub fn finish(mut self, place: Place) {
        if let Some(root) = self.scratch.groups.pop() {
            self.close(root, self.scratch.loose.len(), self.slots);
            self.hang(self.scratch.loose[0], place);
        }
        self.scratch.loose.clear();
    }

    #[inline]
    fn add_leaf(&mut self, len: usize) {
        let link = Link::leaf(self.slots, len);
        self.scratch.groups.push(Group {
            start: self.scratch.loose.len(),
            first: self.slots,
            rank: Rank::COINCIDENT,
            height: 0,
        });
        self.scratch.loose.push(Loose { link, leaf: self.leaves.len() as u32 });
        self.leaves.push(LeafPlan { link, place: Place::ROOT });
        self.slots += len;
    }

    #[inline]
    fn join(&mut self, rank: Rank) {
        let Scratch { groups, loose } = self.scratch;
        let Some([left, right]) = groups.last_chunk_mut() else {
            unreachable!("a join follows two subtrees")
        };
        let end = loose.len();
        let mut height = left.height.max(right.height).max(1);
        let lanes = |group: &Group, end: usize| if group.height == height { end - group.start } else { 1 };
        if lanes(left, right.start) + lanes(right, end) > LANES {
            height += 1;
        }
        // The right one first, as closing a group moves those after it. Leaves need no closing.
        let halves = [(*right, end), (*left, right.start)];
        left.rank = rank;
        left.height = height;
        groups.pop();
        if height > 1 {
            let mut end_slot = self.slots;
            for (group, end) in halves {
                if group.height < height {
                    self.close(group, end, end_slot);
                }
                end_slot = group.first;
            }
        }
    }

    /// Replaces the lanes of a group, which end at `end` and hold the slots up to `end_slot`, with one node. A leaf stays as it is.
    #[inline]
    fn close(&mut self, group: Group, end: usize, end_slot: usize) {
        if group.height == 0 {
            return;
        }
        let node = self.nodes.len();
        self.nodes.push(Node::empty());
        let Group { first, rank, height, .. } = group;
        let count = (end_slot - first) as u32;
        self.branches.push(Branch { first: first as u32, count, parent: Place::ROOT, rank, height });
        for at in group.start..end {
            self.hang(self.scratch.loose[at], Place::new(node, at - group.start));
        }
        self.scratch.loose[group.start] = Loose { link: Link::node(node), leaf: 0 };
        self.scratch.loose.drain(group.start + 1..end);
    }

    #[inline]
    fn hang(&mut self, child: Loose, place: Place) {
        self.nodes[place.node()].set_word(place.lane(), child.link.0);
        if child.link.is_leaf() {
            self.leaves[child.leaf as usize].place = place;
        } else {
            self.branches[child.link.index()].parent = place;
        }
    }
}
