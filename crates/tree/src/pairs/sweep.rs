//! Walks one tree against another, or itself, and gives each leaf the leaves that lie near it.
//!
//! On the way down, each node inherits its parent's candidates and keeps the children of those that still
//! overlap it. So the entities of a leaf, and the leaves of a node, share one traversal.

use core::ops::{ControlFlow, Range};

use bytemuck::{Pod, Zeroable};
use fearless_simd::{mask32x4, prelude::*};

use crate::Aabb;
use crate::buffer::{Buffer, Stack};
use crate::layout::Link;
use crate::query::{Found, Frontier};
use crate::simd::{LaneMask, append};
use crate::view::{Geometry, Leaf};

/// A leaf that is near more than this many leaves or nodes is far larger than they are. Its boxes then
/// search one by one, and skip the space between them.
pub(super) const CROWD: usize = 48;

/// Some lanes of one node: its index above four bits of mask.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Candidate(u32);

impl Candidate {
    const ALL_LANES: u32 = 0b1111;

    #[inline(always)]
    fn new(node: usize, lanes: LaneMask) -> Self {
        Self((node as u32) << 4 | lanes.0 & Self::ALL_LANES)
    }

    #[inline(always)]
    fn node(self) -> usize {
        self.0 as usize >> 4
    }

    #[inline(always)]
    fn lanes(self) -> LaneMask {
        LaneMask(self.0 & Self::ALL_LANES)
    }

    /// Appends the child nodes that overlap `reach` to `list`, and gives the lanes of the leaves that do.
    #[inline(always)]
    fn open<S: Simd>(self, simd: S, tree: Geometry<'_>, reach: &Aabb, list: &mut [u32], len: &mut usize) -> mask32x4<S> {
        let links = tree.branches[self.node()].link_lanes(simd);
        let lanes: mask32x4<S> = self.lanes().to_vector(simd);
        let hit = tree.nodes[self.node()].boxes(simd).overlapping(reach) & lanes;
        let is_leaf = links.simd_ge(Link::FIRST_LEAF);
        append(list, len, links << 4 | Self::ALL_LANES, hit & !is_leaf);
        hit & is_leaf
    }
}

/// A node whose lanes are being visited.
#[derive(Clone, Copy, Zeroable)]
struct Frame {
    /// The lanes that are left.
    rest: Candidate,
    /// Its candidates in the list.
    start: u32,
    end: u32,
}

/// One walk.
#[derive(Clone, Copy)]
pub(crate) struct Sweep<'a> {
    pub tree: Geometry<'a>,
    /// Where to look for neighbours. Without it a leaf meets only the later leaves of its own tree.
    pub others: Option<Geometry<'a>>,
    pub margin: f32,
}

/// What a leaf has near it.
pub(super) enum Near<'a, 'b> {
    /// These leaves overlap its reach.
    Leaves(&'b [Link]),
    /// Too many to list.
    Crowd(Crowd<'a, 'b>),
}

pub(super) struct Crowd<'a, 'b> {
    tree: Geometry<'a>,
    candidates: &'b [Candidate],
}

impl<'a> Sweep<'a> {
    #[inline(always)]
    pub fn searched(&self) -> Geometry<'a> {
        self.others.unwrap_or(self.tree)
    }

    /// The tasks of this walk. A leaf belongs to the task that has the rank of its first box in Morton order.
    pub fn tasks(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Send + use<> {
        let len = if self.searched().len() == 0 { 0 } else { self.tree.len() };
        let grain = (len / 64).clamp(1024, 4096);
        (0..len.div_ceil(grain)).map(move |task| task * grain..(task + 1) * grain)
    }

    /// How far a box looks.
    #[inline(always)]
    pub fn reach(&self, aabb: Aabb) -> Aabb {
        if self.margin == 0.0 { aabb } else { aabb.expanded(self.margin).intersection(&Aabb::FINITE) }
    }

    /// Visits the leaves of one task, each with its reach and what is near it.
    #[inline(always)]
    pub(super) fn run<S: Simd>(
        &self,
        simd: S,
        ranks: Range<usize>,
        mut visit: impl FnMut(Leaf<'a>, &Aabb, Near<'a, '_>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (tree, others) = (self.tree, self.searched());
        let (mut buffer, mut frames) = (Buffer::<u32, 512>::new(), Stack::<Frame, 40>::new());
        let mut near = [0; CROWD + 4];
        let root = Candidate::new(0, LaneMask::below(1));
        buffer.at_least(1)[0] = root.0;
        let mut frame = Frame { rest: root, start: 0, end: u32::from(self.others.is_some()) };
        let mut rank = 0;
        while rank < ranks.end {
            let (node, mut lanes) = (frame.rest.node(), frame.rest.lanes());
            let Some(lane) = lanes.next() else {
                let Some(parent) = frames.pop() else { break };
                frame = parent;
                continue;
            };
            frame.rest = Candidate::new(node, lanes);
            let link = tree.branches[node].links[lane % 4];
            let reach = self.reach(tree.nodes[node].get(lane));

            let (start, mut end) = (frame.start as usize, frame.end as usize);
            let list = buffer.at_least(end + 5 * (end - start + 1) + CROWD + 4);
            list[end] = frame.rest.0;
            end += usize::from(self.others.is_none());
            let mut tail = end;

            if link.is_leaf() {
                rank += link.len();
                if rank - link.len() < ranks.start {
                    continue;
                }
                let (mut next, mut found) = (start, 0);
                while next < tail && found <= CROWD && tail - end <= CROWD {
                    let candidate = Candidate(list[next]);
                    let leaves = candidate.open(simd, others, &reach, list, &mut tail);
                    append(&mut near, &mut found, others.branches[candidate.node()].link_lanes(simd), leaves);
                    next += 1;
                }
                let near = if next == tail && found <= CROWD {
                    Near::Leaves(bytemuck::cast_slice(&near[..found]))
                } else {
                    Near::Crowd(Crowd { tree: others, candidates: bytemuck::cast_slice(&list[start..end]) })
                };
                visit(tree.leaf(link), &reach, near)?;
            } else if rank + tree.count(link) <= ranks.start {
                rank += tree.count(link);
            } else {
                for next in start..end {
                    let candidate = Candidate(list[next]);
                    let leaves = LaneMask::of(candidate.open(simd, others, &reach, list, &mut tail));
                    list[tail] = Candidate::new(candidate.node(), leaves).0;
                    tail += usize::from(!leaves.is_empty());
                }
                frames.push(frame);
                let occupied = LaneMask::of(tree.branches[link.index()].link_lanes(simd).simd_ne(Link::NONE.0));
                frame = Frame { rest: Candidate::new(link.index(), occupied), start: end as u32, end: tail as u32 };
            }
        }
        ControlFlow::Continue(())
    }
}

impl<'a> Crowd<'a, '_> {
    /// Reports each leaf near one box, as its first slot and the lanes that overlap the box.
    #[inline(always)]
    pub fn search<S: Simd>(
        &self,
        simd: S,
        reach: &Aabb,
        mut report: impl FnMut(usize, LaneMask) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (tree, mut frontier) = (self.tree, Frontier::new());
        for candidate in self.candidates {
            let hit = LaneMask::of(tree.nodes[candidate.node()].boxes(simd).overlapping(reach));
            for lane in hit & candidate.lanes() {
                let top = tree.branches[candidate.node()].links[lane % 4];
                frontier.search(simd, tree, top, reach, #[inline(always)] |found| match found {
                    Found::Leaf(leaf, lanes) => report(leaf.first, lanes),
                    Found::Subtree(node) => tree.descend(node, |link, _| {
                        if link.is_leaf() {
                            report(tree.spacing.first_slot(link), LaneMask::below(link.len()))?;
                        }
                        ControlFlow::Continue(true)
                    }),
                })?;
            }
        }
        ControlFlow::Continue(())
    }
}
