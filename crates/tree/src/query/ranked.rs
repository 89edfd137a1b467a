//! Answers a probe: the nearest hit, any hit, or the nearest few.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use super::descent::descend;
use super::{Query, Trace, in_order, trace_of};
use crate::metric::Metric;
use crate::probe::Refine;
use crate::{Aabb, Hit, Id, Probe, Source};

/// Up to this many hits are kept sorted as they come.
const FEW: usize = 64;

impl<M: Copy + Into<Metric>, F> Probe<M, F> {
    /// Whether it can find anything.
    #[inline]
    pub(super) fn is_sound(&self) -> bool {
        self.metric.into().is_valid() && self.reach >= 0.0 && self.count > 0
    }

    /// The hit on an object whose box is at `distance`, unless there is none within `reach`.
    #[inline]
    pub(super) fn confirm<S: Source>(
        &mut self,
        source: &S,
        id: S::Id,
        distance: f32,
        reach: f32,
    ) -> Option<Hit<S::Id>>
    where
        F: Refine<S::Id>,
    {
        let admitted = distance <= reach && source.admits(id);
        let distance = if admitted { self.refine.refine(id, distance)? } else { return None };
        (distance <= reach).then_some(Hit { id, distance })
    }

    /// Gives hits to `keep`, which says how far to look from then on, or that the search is over.
    #[inline]
    fn gather<S: Source>(mut self, source: &S, mut keep: impl FnMut(Hit<S::Id>, f32) -> Option<f32>)
    where
        F: Refine<S::Id>,
    {
        if !self.is_sound() {
            return;
        }
        let (metric, mut reach) = (self.metric.into(), self.reach);
        source.views().try_for_each(|view| {
            let trace = trace_of(source, view);
            let trace = S::TRACES.then_some::<&Trace<'_>>(&trace);
            descend(&view.geometry, &metric, reach, trace, &mut |slot, distance| {
                if let Some(hit) = self.confirm(source, view.ids[slot], distance, reach) {
                    reach = keep(hit, reach)?;
                }
                Some(reach)
            })
        });
    }

    #[inline]
    pub(crate) fn closest<S: Source>(self, source: &S) -> Option<Hit<S::Id>>
    where
        F: Refine<S::Id>,
    {
        let mut best: Option<Hit<S::Id>> = None;
        self.gather(source, |hit, _| {
            if best.is_none_or(|best| hit.rank() < best.rank()) {
                best = Some(hit);
            }
            Some(hit.distance)
        });
        best
    }
}

impl<I: Id, M: Copy + Into<Metric>, F: Refine<I>> Query<I> for Probe<M, F> {
    type Answer = Hit<I>;

    #[inline]
    fn extent(&self) -> Aabb {
        self.metric.into().start()
    }

    #[inline]
    fn append<S: Source<Id = I>>(self, source: &S, out: &mut Vec<Hit<I>>) {
        let (start, count) = (out.len(), self.count);
        match count {
            1 => out.extend(self.closest(source)),
            ..=FEW => {
                self.gather(source, |hit, reach| Some(insert_sorted(out, start, count, hit).unwrap_or(reach)))
            }
            _ => {
                self.gather(source, |hit, reach| {
                    out.push(hit);
                    Some(if (out.len() - start) / 3 * 2 >= count {
                        keep_nearest(out, start, count)
                    } else {
                        reach
                    })
                });
                out[start..].sort_unstable_by_key(Hit::rank);
                out.truncate(start.saturating_add(count));
            }
        }
    }

    fn visit<S: Source<Id = I>, B>(
        self,
        source: &S,
        visit: impl FnMut(Hit<I>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        in_order::visit(self, source, visit)
    }

    #[inline]
    fn any<S: Source<Id = I>>(self, source: &S) -> Option<Hit<I>> {
        let mut found = None;
        self.gather(source, |hit, _| {
            found = Some(hit);
            None
        });
        found
    }
}

/// Adds a hit to the sorted ones from `start`, keeps `count`, and gives the last distance if there are so many.
#[inline]
fn insert_sorted<I: Id>(out: &mut Vec<Hit<I>>, start: usize, count: usize, hit: Hit<I>) -> Option<f32> {
    out.push(hit);
    let hits = &mut out[start..];
    let mut at = hits.len() - 1;
    while at > 0 && hit.rank() < hits[at - 1].rank() {
        hits[at] = hits[at - 1];
        at -= 1;
    }
    hits[at] = hit;
    out.truncate(start + count);
    out.get(start + count - 1).map(|last| last.distance)
}

/// Keeps the nearest `count` of the hits from `start`, in any order, and gives the distance of the farthest.
fn keep_nearest<I: Id>(out: &mut Vec<Hit<I>>, start: usize, count: usize) -> f32 {
    let farthest = out[start..].select_nth_unstable_by_key(count - 1, Hit::rank).1.distance;
    out.truncate(start + count);
    farthest
}
