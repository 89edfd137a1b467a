//! Answers a region: finds its boxes, and hands them over in batches.

use alloc::vec::Vec;
use core::ops::{ControlFlow, Range};

use fearless_simd::{dispatch, prelude::*};

use super::frontier::{Found, Frontier, Sieve};
use super::{Query, Trace, trace_of, until_break};
use crate::layout::{LEAF_CAPACITY, Link, Node, Spacing};
use crate::simd::{LaneMask, append_lanes, level};
use crate::view::{Geometry, Leaf, View};
use crate::{Aabb, Id, Region, Source};

/// Up to this many hits are copied without a branch on their number.
const FEW: usize = 8;
/// How many hits are listed before they are handed over.
const LISTED: usize = 128;

enum Hits<'a> {
    /// The first so many of a list. At least [`FEW`] can be read.
    Tags(&'a [u32], usize),
    Slots(Range<usize>),
}

type Emit<'a> = dyn FnMut(Hits<'_>) -> ControlFlow<()> + 'a;

impl<I: Id, R: Region> Query<I> for R {
    type Answer = I;

    #[inline]
    fn extent(&self) -> Aabb {
        self.bounds()
    }

    #[inline]
    fn append<S: Source<Id = I>>(self, source: &S, out: &mut Vec<I>) {
        if S::FILTERS {
            let _ = self.visit::<S, ()>(source, |id| {
                out.push(id);
                ControlFlow::Continue(())
            });
            return;
        }
        for view in source.views() {
            let _ = select(source, view, &self, &mut |hits| {
                match hits {
                    Hits::Tags(tags, len) => {
                        // A wrong guess at the number would keep the next query from starting early.
                        let (end, is_few) =
                            (out.len() + len, len <= FEW && out.capacity() - out.len() >= FEW);
                        if is_few {
                            out.extend(core::array::from_fn::<I, FEW, _>(|at| I::of_tag(tags[at], view.ids)));
                            out.truncate(end);
                        } else {
                            out.extend(tags[..len].iter().map(move |&tag| I::of_tag(tag, view.ids)));
                        }
                    }
                    Hits::Slots(slots) => out.extend_from_slice(&view.ids[slots]),
                }
                ControlFlow::Continue(())
            });
        }
    }

    fn visit<S: Source<Id = I>, B>(
        self,
        source: &S,
        visit: impl FnMut(I) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        until_break(visit, |mut visit| {
            let mut offer =
                |id: I| if source.admits(id) { visit.call(id) } else { ControlFlow::Continue(()) };
            source.views().try_for_each(|view| {
                select(source, view, &self, &mut |hits| match hits {
                    Hits::Tags(tags, len) => {
                        tags[..len].iter().try_for_each(|&tag| offer(I::of_tag(tag, view.ids)))
                    }
                    Hits::Slots(slots) => view.ids[slots].iter().try_for_each(|&id| offer(id)),
                })
            })
        })
    }
}

#[inline]
fn select<S: Source>(
    source: &S,
    view: View<'_, S::Id>,
    region: &impl Region,
    emit: &mut Emit<'_>,
) -> ControlFlow<()> {
    if region.is_its_bounds() && !S::TRACES {
        let (tree, window) = (&view.geometry, region.bounds());
        let takes_all = |anchor: &Node| tree.spacing == Spacing::Packed && window.contains(&anchor.get(0));
        return if tree.nodes.first().is_some_and(takes_all) {
            emit(Hits::Slots(0..tree.len()))
        } else {
            in_window(tree, window, emit)
        };
    }
    let trace = trace_of(source, view);
    in_shape(&view.geometry, region.bounds(), Custom { shape: region, trace: &trace }, emit)
}

// These two are not generic, so they are compiled here, once, whoever calls them.

fn in_window(tree: &Geometry<'_>, window: Aabb, emit: &mut Emit<'_>) -> ControlFlow<()> {
    dispatch!(level(), simd => list_hits(simd, *tree, window, (), emit))
}

fn in_shape(tree: &Geometry<'_>, bounds: Aabb, sieve: Custom<'_>, emit: &mut Emit<'_>) -> ControlFlow<()> {
    dispatch!(level(), simd => list_hits(simd, *tree, bounds, sieve, emit))
}

#[cfg_attr(not(unoptimized), inline(always))]
fn list_hits<S: Simd>(
    simd: S,
    tree: Geometry<'_>,
    window: Aabb,
    sieve: impl Sieve,
    emit: &mut Emit<'_>,
) -> ControlFlow<()> {
    let window = window.intersection(&Aabb::FINITE);
    if !window.is_ordered() {
        return ControlFlow::Continue(());
    }
    let (mut tags, mut len) = ([0; LISTED + LEAF_CAPACITY], 0);
    Frontier::new().search(
        simd,
        tree,
        tree.root(),
        (&window, sieve),
        #[inline(always)]
        |found| {
            let (first, lanes) = match found {
                Found::Leaf(leaf, lanes) => (leaf.first, lanes),
                Found::Whole(leaf) if leaf.is_leaf() => {
                    (tree.spacing.first_slot(leaf), LaneMask::below(leaf.len()))
                }
                Found::Whole(node) => return emit(Hits::Slots(tree.run(node))),
            };
            if len > LISTED {
                emit(Hits::Tags(&tags, core::mem::take(&mut len)))?;
            }
            append_lanes(simd, &mut tags[len..], &tree.tags(simd, first), lanes);
            len += lanes.len();
            ControlFlow::Continue(())
        },
    )?;
    emit(Hits::Tags(&tags, len))
}

/// A region, asked about a whole node or leaf in one call.
trait Shape {
    /// Of some lanes, those that overlap it and those within it.
    fn node(&self, node: &Node, lanes: LaneMask) -> [LaneMask; 2];
    fn leaf(&self, leaf: &Leaf<'_>, lanes: LaneMask) -> LaneMask;
}

impl<R: Region> Shape for R {
    fn node(&self, node: &Node, lanes: LaneMask) -> [LaneMask; 2] {
        let hit = lanes.keep(|lane| self.overlaps(&node.get(lane)));
        [hit, hit.keep(|lane| self.contains(&node.get(lane)))]
    }

    fn leaf(&self, leaf: &Leaf<'_>, lanes: LaneMask) -> LaneMask {
        lanes.keep(|lane| self.selects(&leaf.get(lane)))
    }
}

#[derive(Clone, Copy)]
struct Custom<'a> {
    shape: &'a dyn Shape,
    trace: &'a Trace<'a>,
}

impl Sieve for Custom<'_> {
    #[inline(always)]
    fn node(&self, link: Link, node: &Node, [hit, _]: [LaneMask; 2]) -> [LaneMask; 2] {
        (self.trace)(link);
        self.shape.node(node, hit)
    }

    #[inline(always)]
    fn leaf(&self, link: Link, leaf: &Leaf<'_>, lanes: LaneMask) -> LaneMask {
        (self.trace)(link);
        self.shape.leaf(leaf, lanes)
    }
}
