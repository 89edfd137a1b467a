//! Answers a probe: the nearest hit, any hit, or the nearest few.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use crate::geometry::bounds::Bounds;
use crate::geometry::metric::{Estimate, Estimator, Measure, Metric, with_estimator};
use crate::geometry::probe::{Distance, Probe, Refine};
use crate::geometry::space::Space;
use crate::lanes::float::{Float, FloatExt, lesser};
use crate::query::descent::offer_all;
use crate::query::finalists::{WANTED, offer_nearest};
use crate::query::in_order;
use crate::query::kind::Query;
use crate::query::source::{Source, Trace};
use crate::storage::id::Id;
use crate::storage::link::Link;

/// Up to this many hits are kept sorted as they come.
const FEW: usize = 64;

pub(crate) type HitOf<M, I> = <<M as Metric>::Space as Space>::Hit<I>;

/// A hit whose distance has not been rounded yet. They sort as hits are listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate<I> {
    measure: Measure,
    id: I,
}

impl<I: Id> Candidate<I> {
    #[inline]
    pub fn distance(&self) -> f64 {
        self.measure.distance()
    }

    #[inline]
    pub fn report<M: Metric>(self, metric: &M) -> HitOf<M, I> {
        (self.id, metric.round(self.distance())).into()
    }

    /// It as one number, in the same order.
    #[inline]
    pub fn pack(self) -> u128 {
        u128::from(self.measure.0) << 64 | u128::from(self.id.to_number())
    }

    #[inline]
    pub fn unpack(number: u128) -> Self {
        Self { measure: Measure((number >> 64) as u64), id: I::from_number(number as u64) }
    }

    /// Spreads it over two hits, so that the caller's list can hold it and nothing else is allocated.
    #[inline]
    fn to_halves<B: Space>(self) -> [B::Hit<I>; 2] {
        [self.measure.0 >> 32, self.measure.0 & 0xffff_ffff]
            .map(|half| (self.id, Float::with_bits(half)).into())
    }

    #[inline]
    fn from_halves<B: Space>(halves: &[B::Hit<I>; 2]) -> Self {
        let [(id, high), (_, low)]: [(I, B::Float); 2] = halves.map(Into::into);
        Self { measure: Measure(high.bits() << 32 | low.bits()), id }
    }
}

impl<M: Metric, F> Probe<M, F> {
    /// The distance at which it meets one box, as a tree would report it. [`refine`](Self::refine) is not asked.
    pub fn distance(&self, aabb: &M::Space) -> Option<Distance<M>> {
        let metric = self.estimator().filter(|_| aabb.is_ordered())?;
        let distance =
            self.metric.round(with_estimator!(&metric, metric => metric.measure(aabb))?.distance());
        (distance.wide() <= self.limit).then_some(distance)
    }

    /// Its metric, ready for use, unless it can find nothing.
    #[inline]
    pub(super) fn estimator(&self) -> Option<Estimator<M::Space>> {
        if self.limit >= 0.0 && self.count > 0 { self.metric.estimator() } else { None }
    }

    /// A distance beyond any that rounds to within the limit.
    #[inline]
    pub(super) fn reach(&self) -> f64 {
        let rounding =
            3.0 * Distance::<M>::epsilon().wide() * (self.limit + Distance::<M>::least_normal().wide());
        self.limit + rounding
    }

    /// The hit on an object whose box is at `measure`, unless there is none.
    #[inline]
    pub(super) fn confirm<S: Source<M::Space>>(
        &mut self,
        source: &S,
        id: S::Id,
        mut measure: Measure,
    ) -> Option<Candidate<S::Id>>
    where
        F: Refine<S::Id, Distance<M>>,
    {
        let distance = measure.distance();
        let is_within = distance <= self.limit || self.metric.round(distance).wide() <= self.limit;
        if !is_within || !source.admits(id) {
            return None;
        }
        if !F::IS_IDLE {
            let rounded = self.metric.round(distance);
            let farthest = lesser(self.limit, f64::MAX);
            let refined = self.refine.refine(id, rounded).filter(|refined| refined.wide() <= farthest)?;
            // Pruning takes it that no object is nearer than its box, so the answers must agree.
            if refined > rounded {
                measure = Measure::new(refined.wide());
            }
        }
        Some(Candidate { measure, id })
    }

    /// Gives hits to `keep`, which says how far to look from then on, or that the search is over.
    #[inline]
    fn gather<S: Source<M::Space>>(
        mut self,
        source: &S,
        mut keep: impl FnMut(Candidate<S::Id>) -> Option<f64>,
    ) where
        F: Refine<S::Id, Distance<M>>,
    {
        let Some(metric) = self.estimator() else { return };
        let mut reach = self.reach();
        let wanted = self.count;
        let is_plain = F::IS_IDLE && !S::FILTERS && !S::TRACES;
        source.views().try_for_each(|view| {
            let trace = |link: Link| source.visited(view, link);
            let trace = S::TRACES.then_some::<&Trace<'_>>(&trace);
            let first_reach = reach;
            let offer = &mut |slot: usize, measure: Measure| {
                if measure.distance() <= reach
                    && let Some(hit) = self.confirm(source, view.ids[slot], measure)
                {
                    reach = lesser(reach, keep(hit)?);
                }
                Some(reach)
            };
            match &metric {
                Estimator::Point(point) if is_plain && WANTED.contains(&wanted) => {
                    offer_nearest(&view.geometry, point, wanted, first_reach, offer)
                }
                _ => None,
            }
            .or_else(|| offer_all(&view.geometry, &metric, first_reach, trace, offer))
        });
    }

    #[inline]
    pub(crate) fn closest<S: Source<M::Space>>(self, source: &S) -> Option<HitOf<M, S::Id>>
    where
        F: Refine<S::Id, Distance<M>>,
    {
        let metric = self.metric;
        let mut best: Option<Candidate<S::Id>> = None;
        self.take(1).gather(source, |hit| {
            if best.is_none_or(|best| hit < best) {
                best = Some(hit);
            }
            Some(hit.distance())
        });
        best.map(|hit| hit.report(&metric))
    }

    /// Keeps the nearest hits so far in order.
    #[inline]
    fn append_few<S: Source<M::Space>>(self, source: &S, out: &mut Vec<HitOf<M, S::Id>>)
    where
        F: Refine<S::Id, Distance<M>>,
    {
        let Self { count, metric, .. } = self;
        let mut nearest = [Candidate { measure: Measure(0), id: S::Id::FILLER }; FEW + 1];
        let mut len = 0;
        self.gather(source, |hit| {
            let mut at = len;
            while at > 0 && hit < nearest[at - 1] {
                nearest[at] = nearest[at - 1];
                at -= 1;
            }
            nearest[at] = hit;
            len = count.min(len + 1);
            Some(if len == count { nearest[len - 1].distance() } else { f64::INFINITY })
        });
        out.extend(nearest[..len].iter().map(|hit| hit.report(&metric)));
    }

    /// Collects hits in any order, cuts them down to the nearest from time to time, and sorts them at the end.
    fn append_many<S: Source<M::Space>>(self, source: &S, out: &mut Vec<HitOf<M, S::Id>>)
    where
        F: Refine<S::Id, Distance<M>>,
    {
        let Self { count, metric, .. } = self;
        let start = out.len();
        let candidate = Candidate::<S::Id>::from_halves::<M::Space>;
        self.gather(source, |hit| {
            out.extend(hit.to_halves::<M::Space>());
            let hits = out[start..].as_chunks_mut().0;
            if hits.len() / 3 * 2 < count {
                return Some(f64::INFINITY);
            }
            let farthest = candidate(hits.select_nth_unstable_by_key(count - 1, candidate).1);
            out.truncate(start + 2 * count);
            Some(farthest.distance())
        });
        let hits = &mut out[start..];
        hits.as_chunks_mut().0.sort_unstable_by_key(candidate);
        let count = count.min(hits.len() / 2);
        for at in 0..count {
            hits[at] = candidate(&[hits[2 * at], hits[2 * at + 1]]).report(&metric);
        }
        out.truncate(start + count);
    }
}

impl<I: Id, M: Metric, F: Refine<I, Distance<M>>> Query<I, M::Space> for Probe<M, F> {
    type Answer = HitOf<M, I>;

    #[inline]
    fn extent(&self) -> M::Space {
        self.metric.start()
    }

    #[inline]
    fn append<S: Source<M::Space, Id = I>>(self, source: &S, out: &mut Vec<Self::Answer>) {
        match self.count {
            1 => out.extend(self.closest(source)),
            ..=FEW => self.append_few(source, out),
            _ => self.append_many(source, out),
        }
    }

    fn visit<S: Source<M::Space, Id = I>, R>(
        self,
        source: &S,
        visit: impl FnMut(Self::Answer) -> ControlFlow<R>,
    ) -> ControlFlow<R> {
        in_order::visit(self, source, visit)
    }

    #[inline]
    fn any<S: Source<M::Space, Id = I>>(self, source: &S) -> Option<Self::Answer> {
        // The first hit to be found need not be among the nearest few. The closest is.
        if self.count < usize::MAX {
            return self.closest(source);
        }
        let metric = self.metric;
        let mut found = None;
        self.gather(source, |hit| {
            found = Some(hit.report(&metric));
            None
        });
        found
    }
}
