//! Answers a region: runs the window search, and turns what it finds into ids.

use alloc::vec::Vec;
use core::ops::{ControlFlow, Range};

use fearless_simd::prelude::*;

use crate::geometry::block::{Block, chunk_at};
use crate::geometry::row_test::RowTest;
use crate::geometry::space::{Space, precompiled};
use crate::lanes::LANES;
use crate::lanes::compress::{compress_words, count_from};
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::query::source::{Source, Trace};
use crate::query::window::{MOST_LEAVES, Sink, search};
use crate::storage::id::Id;
use crate::storage::leaf::Leaf;
use crate::storage::link::{LEAF_CAPACITY, Link, Spacing};
use crate::storage::node::Node;
use crate::storage::view::{Geometry, View};
use crate::support::visitor::until_break;

/// Up to this many hits are copied without a branch on their number.
const FEW: usize = 8;
/// How many hits are listed before they are handed over.
const LISTED: usize = 128;

/// A face's `Region`, as the core sees it.
pub(crate) trait Shape<B: Space> {
    fn bounds(&self) -> B;

    /// Whether the answers are just the boxes that overlap the bounds.
    fn is_its_bounds(&self) -> bool;

    /// Those of some lanes that pass a test. It takes a row at once, so that a kernel makes few indirect calls.
    fn test_row(&self, test: RowTest, row: &Block<'_, B, LANES>, lanes: LaneMask) -> LaneMask;
}

/// Adds the ids in a region to `out`.
#[inline]
pub(crate) fn append<B: Space, S: Source<B>>(source: &S, shape: &impl Shape<B>, out: &mut Vec<S::Id>) {
    if S::FILTERS {
        let _ = visit::<B, S, ()>(source, shape, |id| {
            out.push(id);
            ControlFlow::Continue(())
        });
        return;
    }
    for view in source.views() {
        if shape.is_its_bounds()
            && !S::TRACES
            && let Some((ids, out)) = Id::as_words(view.ids, out)
        {
            precompiled!(copy_ids as fn(&Geometry<'_, B>, B, &[u32], &mut Vec<u32>))(
                &view.geometry,
                shape.bounds(),
                ids,
                out,
            );
            continue;
        }
        let id_in = |slot: u32| view.ids.get(slot as usize).copied().unwrap_or(Id::FILLER);
        let _ = select(source, view, shape, &mut |found| {
            match found {
                // A wrong guess at the number would keep the next query from starting early.
                Found::Slots(slots, len) if len <= FEW && out.capacity() - out.len() >= FEW => {
                    out.extend(core::array::from_fn::<_, FEW, _>(|at| id_in(slots[at])));
                    out.truncate(out.len() - FEW + len);
                }
                Found::Slots(slots, len) => out.extend(slots[..len].iter().copied().map(id_in)),
                Found::Run(slots) => out.extend_from_slice(&view.ids[slots]),
            }
            ControlFlow::Continue(())
        });
    }
}

/// Calls `visit` on the ids in a region, until it breaks.
pub(crate) fn visit<B: Space, S: Source<B>, R>(
    source: &S,
    shape: &impl Shape<B>,
    visit: impl FnMut(S::Id) -> ControlFlow<R>,
) -> ControlFlow<R> {
    until_break(visit, |mut visit| {
        let mut offer =
            |id: S::Id| if source.admits(id) { visit.call(id) } else { ControlFlow::Continue(()) };
        source.views().try_for_each(|view| {
            select(source, view, shape, &mut |found| match found {
                Found::Slots(slots, len) => {
                    slots[..len].iter().try_for_each(|&slot| offer(view.ids[slot as usize]))
                }
                Found::Run(slots) => view.ids[slots].iter().try_for_each(|&id| offer(id)),
            })
        })
    })
}

#[inline]
fn select<B: Space, S: Source<B>>(
    source: &S,
    view: View<'_, B, S::Id>,
    shape: &impl Shape<B>,
    emit: &mut Emit<'_>,
) -> ControlFlow<()> {
    let trace = |link: Link| source.visited(view, link);
    let narrowing = Narrowing { shape, trace: &trace };
    let narrowing = (S::TRACES || !shape.is_its_bounds()).then_some(&narrowing);
    precompiled!(
        list_slots as fn(&Geometry<'_, B>, B, Option<&Narrowing<'_, B>>, &mut Emit<'_>) -> ControlFlow<()>
    )(&view.geometry, shape.bounds(), narrowing, emit)
}

fn copy_ids<B: Space>(tree: &Geometry<'_, B>, window: B, ids: &[u32], out: &mut Vec<u32>) {
    let _ = dispatch!(simd => search(simd, tree.with_spacing(Spacing::Packed), window, &mut IdCopier { ids, out }));
}

/// Copies the ids of a linear tree straight to the caller's list.
///
/// It copies as many as a full leaf has and then cuts the list back, so that nothing branches on their number.
struct IdCopier<'a> {
    ids: &'a [u32],
    out: &'a mut Vec<u32>,
}

impl<B: Space> Sink<B> for IdCopier<'_> {
    #[cfg_attr(not(unoptimized), inline(always))]
    fn leaf<S: Simd>(&mut self, simd: S, _: Link, leaf: &Leaf<'_, B>, hits: LaneMask) -> ControlFlow<()> {
        let len = self.out.len();
        let ids: &[u32; LEAF_CAPACITY] = chunk_at(self.ids, leaf.first);
        self.out.extend_from_slice(ids);
        compress_words(simd, &mut self.out[len..], ids, hits);
        self.out.truncate(len + hits.len());
        ControlFlow::Continue(())
    }

    /// It tests them all before it copies any, so that no test waits for the list's length.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn leaves<S: Simd>(
        &mut self,
        simd: S,
        tree: &Geometry<'_, B>,
        links: &[u32],
        window: &B,
    ) -> ControlFlow<()> {
        let mut hits = [LaneMask::NONE; MOST_LEAVES];
        let mut len = self.out.len();
        let mut end = len;
        for (hits, &link) in hits.iter_mut().zip(links) {
            *hits = tree.leaf(Link(link)).overlapping(simd, window);
            end += hits.len();
        }
        self.out.resize(end + LEAF_CAPACITY, 0);
        let out = &mut self.out[..];
        for (&hits, &link) in hits.iter().zip(links) {
            let ids: &[u32; LEAF_CAPACITY] = chunk_at(self.ids, Link(link).position());
            compress_words(simd, &mut out[len..], ids, hits);
            len += hits.len();
        }
        self.out.truncate(end);
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, _: S, slots: Range<usize>) -> ControlFlow<()> {
        let end = self.out.len() + slots.len();
        if slots.len() <= LEAF_CAPACITY {
            self.out.extend_from_slice(chunk_at::<_, LEAF_CAPACITY>(self.ids, slots.start));
            self.out.truncate(end);
        } else {
            self.out.extend_from_slice(&self.ids[slots]);
        }
        ControlFlow::Continue(())
    }
}

enum Found<'a> {
    /// The first so many of a list. At least [`FEW`] can be read.
    Slots(&'a [u32], usize),
    Run(Range<usize>),
}

type Emit<'a> = dyn FnMut(Found<'_>) -> ControlFlow<()> + 'a;

/// What a search needs beyond its window: a region within it, and who is to hear of each visit.
struct Narrowing<'a, B: Space> {
    shape: &'a dyn Shape<B>,
    trace: &'a Trace<'a>,
}

impl<B: Space> Narrowing<'_, B> {
    #[inline(always)]
    fn test(&self, test: RowTest, row: &Block<'_, B, LANES>, lanes: LaneMask) -> LaneMask {
        if lanes.is_empty() { lanes } else { self.shape.test_row(test, row, lanes) }
    }

    /// The answers among some lanes of a leaf.
    #[inline(always)]
    fn select(&self, leaf: &Leaf<'_, B>, lanes: LaneMask) -> LaneMask {
        let mut answers = 0;
        for first in [0, LANES] {
            let lanes = LaneMask(lanes.0 >> first) & LaneMask::below(LANES);
            answers |= self.test(RowTest::Selected, &leaf.block.row_from(first), lanes).0 << first;
        }
        LaneMask(answers)
    }
}

fn list_slots<B: Space>(
    tree: &Geometry<'_, B>,
    window: B,
    narrowing: Option<&Narrowing<'_, B>>,
    emit: &mut Emit<'_>,
) -> ControlFlow<()> {
    dispatch!(simd => {
        let mut slots = [0; LISTED + LEAF_CAPACITY];
        let mut lister = SlotLister { tree, narrowing, slots: &mut slots, len: 0, emit };
        search(simd, *tree, window, &mut lister)?;
        lister.flush()
    })
}

/// Lists slots, and hands them over in batches.
struct SlotLister<'a, 'b, B: Space> {
    tree: &'a Geometry<'a, B>,
    narrowing: Option<&'a Narrowing<'a, B>>,
    slots: &'a mut [u32; LISTED + LEAF_CAPACITY],
    len: usize,
    emit: &'a mut Emit<'b>,
}

impl<B: Space> SlotLister<'_, '_, B> {
    #[inline(always)]
    fn flush(&mut self) -> ControlFlow<()> {
        (self.emit)(Found::Slots(self.slots, core::mem::take(&mut self.len)))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn add<S: Simd>(&mut self, simd: S, first: usize, lanes: LaneMask) -> ControlFlow<()> {
        if self.len > LISTED {
            self.flush()?;
        }
        compress_words(simd, &mut self.slots[self.len..], &count_from(simd, first), lanes);
        self.len += lanes.len();
        ControlFlow::Continue(())
    }
}

impl<B: Space> Sink<B> for SlotLister<'_, '_, B> {
    #[inline(always)]
    fn enter<S: Simd>(&mut self, simd: S, link: Link, node: &Node<B>, overlapping: LaneMask) -> LaneMask {
        let overlapping = overlapping & self.tree.wanted_lanes(simd, link.index());
        let Some(narrowing) = self.narrowing else { return overlapping };
        (narrowing.trace)(link);
        narrowing.test(RowTest::Reached, &node.block(), overlapping)
    }

    #[inline(always)]
    fn whole(&mut self, node: &Node<B>, inside: LaneMask) -> LaneMask {
        let inside = if self.tree.is_selective() { LaneMask::NONE } else { inside };
        self.narrowing.map_or(inside, |narrowing| narrowing.test(RowTest::Contained, &node.block(), inside))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn leaf<S: Simd>(
        &mut self,
        simd: S,
        link: Link,
        leaf: &Leaf<'_, B>,
        mut hits: LaneMask,
    ) -> ControlFlow<()> {
        self.tree.prefetch_ids(link);
        if let Some(narrowing) = self.narrowing {
            (narrowing.trace)(link);
            hits = narrowing.select(&self.tree.leaf(link), hits);
        }
        self.add(simd, leaf.first, hits)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn run<S: Simd>(&mut self, simd: S, slots: Range<usize>) -> ControlFlow<()> {
        if slots.len() <= LEAF_CAPACITY {
            return self.add(simd, slots.start, LaneMask::below(slots.len()));
        }
        self.flush()?;
        (self.emit)(Found::Run(slots))
    }
}
