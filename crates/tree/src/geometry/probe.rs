//! Queries whose answers have a distance: rays, swept boxes, and nearest neighbours.

use crate::geometry::bounds::{Bounds, wide_point_from};
use crate::geometry::line::Line;
use crate::geometry::metric::{Estimate, Estimator, Metric};
use crate::geometry::point::Point;
use crate::geometry::space::Space;
use crate::lanes::float::{FloatExt, lesser};

/// The float of a metric's distances.
pub type Distance<M> = <<M as Metric>::Space as Space>::Float;

/// A query whose answers are [`Hit`](crate::Hit)s, nearest first: a [`Ray`](crate::Ray) or a [`Nearest`](crate::Nearest).
///
/// Hits are ranked by their distances in `f64`, and equal ones go to the lower id. Only then is a distance
/// rounded: a ray's to the nearest, or down if it is [`entering`](Self::entering), and that from a point up, so that
/// a circle of that radius reaches the box.
/// A probe with a NaN, or with a start that is no valid box or a direction that is not finite, finds nothing.
/// In `f64`, a ray is exact while the nonzero numbers of it and of a box lie within a factor of 1e250.
#[derive(Clone, Copy, Debug)]
pub struct Probe<M, F = Unrefined> {
    pub(crate) metric: M,
    /// The greatest distance that may be reported.
    pub(crate) limit: f64,
    pub(crate) count: usize,
    pub(crate) refine: F,
}

/// The constructors of a [`Ray`](crate::Ray).
impl<B: Space> Probe<Line<B>> {
    /// The points `origin + distance * direction`, without end.
    #[inline]
    pub fn new(origin: impl Into<B::Point>, direction: impl Into<B::Point>) -> Self {
        Self::sweep(B::at(origin.into()), direction)
    }

    /// From one point, at distance 0, to another, at distance 1.
    #[inline]
    pub fn segment(from: impl Into<B::Point>, to: impl Into<B::Point>) -> Self {
        let (from, to) = (from.into(), to.into());
        let direction = wide_point_from::<B>(|axis| to[axis].wide() - from[axis].wide());
        Self { limit: 1.0, ..Self::unbounded(Line { end: Some(to), ..Line::new(B::at(from), direction) }) }
    }

    /// A box that moves by `distance * direction`, without end.
    #[inline]
    pub fn sweep(start: B, direction: impl Into<B::Point>) -> Self {
        let direction = direction.into();
        let direction = wide_point_from::<B>(|axis| direction[axis].wide());
        Self::unbounded(Line::new(start, direction))
    }

    /// [`sweep`](Self::sweep) in a direction given in `f64`. Rounding loses no true hit if `start` comes from
    /// [`Aabb::from_f64`](crate::Aabb::from_f64), but may add one that it would meet if the parts of the direction
    /// changed by 1e-14 of themselves.
    #[inline]
    pub fn sweep_f64(start: B, direction: B::WidePoint) -> Self {
        Self::unbounded(Line { is_rounded: true, ..Line::new(start, direction) })
    }
}

/// What a character needs of a [`Ray`](crate::Ray).
impl<B: Space, F> Probe<Line<B>, F> {
    /// Hits only the boxes that it runs into: not those that it slides along, brushes by an edge, or leaves.
    ///
    /// A box that it starts in is hit, at 0, only if it goes deeper. Distances round down, so a box that is
    /// [translated](crate::Aabb::translated) by `direction * distance` is not inside what it hit.
    ///
    /// Two rules keep a character from sticking at the seams between tiles. An overlap or a gap that is no more than
    /// rounding counts as touching: up to 4 epsilons of the moving box's largest coordinate on that axis, and at most
    /// a quarter of its size. And of two hits at the same distance, a face comes before an edge or a corner.
    ///
    /// ```
    /// use quadrille::{Aabb, LinearQuadtree, Ray};
    ///
    /// let level = [Aabb::new([-9.0, -1.0], [9.0, 0.0]), Aabb::new([3.0, 0.0], [4.0, 4.0])];
    /// let walk = Ray::sweep(Aabb::new([0.0, 0.0], [1.0, 2.0]), [4.0, 0.0]).within(1.0).entering();
    /// let hit = LinearQuadtree::from_boxes(&level)?.closest(walk).expect("the wall is in the way");
    /// assert_eq!((hit.id, hit.distance), (1, 0.5));
    /// assert_eq!(walk.normal(level[1]), Some([-1.0, 0.0]));
    /// # Ok::<(), quadrille::Error>(())
    /// ```
    #[inline]
    #[must_use]
    pub fn entering(mut self) -> Self {
        self.metric.is_entering = true;
        self
    }

    /// The outward normal of the face at which it meets a box, or `None` if it does not hit the box.
    ///
    /// At an edge or a corner that is the face on the lowest axis. If it starts in the box, it is the nearest way out.
    pub fn normal(&self, aabb: B) -> Option<B::Point> {
        let Estimator::Line(slabs) = self.metric.estimator().filter(|_| aabb.is_ordered())? else {
            return None;
        };
        let is_within = self.metric.round(slabs.measure(&aabb)?.distance()).wide() <= self.limit;
        is_within.then(|| slabs.contact(&aabb).normal::<B>())
    }
}

/// The constructor of a [`Nearest`](crate::Nearest).
impl<B: Space> Probe<Point<B>> {
    /// The `count` objects nearest to `point`, or all of them if there are fewer.
    #[inline]
    pub fn new(point: impl Into<B::Point>, count: usize) -> Self {
        Self::unbounded(Point(point.into())).take(count)
    }
}

impl<M: Metric> Probe<M> {
    #[inline]
    fn unbounded(metric: M) -> Self {
        Self { metric, limit: f64::INFINITY, count: usize::MAX, refine: Unrefined }
    }

    /// Lets the caller's exact shapes decide. `test` gets an id and the distance to its box, and gives the
    /// distance to the object itself, or `None` for a miss. An infinity or a NaN is a miss too. An object is never
    /// nearer than its box.
    ///
    /// Objects that cannot be among the answers are not tested, and the others in no particular order.
    ///
    /// ```
    /// use quadrille::{Aabb, LinearQuadtree, Ray};
    ///
    /// let is_glass = [true, false];
    /// let mut tree = LinearQuadtree::new();
    /// tree.rebuild(&[[1.0, 0.0], [2.0, 0.0]].map(Aabb::from_point))?;
    /// let light = Ray::new([0.0, 0.0], [1.0, 0.0]).refine(|id: u32, t| (!is_glass[id as usize]).then_some(t));
    /// assert_eq!(tree.closest(light).map(|hit| hit.id), Some(1));
    /// # Ok::<(), quadrille::Error>(())
    /// ```
    #[inline]
    pub fn refine<Id, F: FnMut(Id, Distance<M>) -> Option<Distance<M>>>(self, test: F) -> Probe<M, F> {
        Probe { metric: self.metric, limit: self.limit, count: self.count, refine: test }
    }
}

impl<M: Metric, F> Probe<M, F> {
    /// Finds only what is at most this far away.
    #[inline]
    #[must_use]
    pub fn within(self, distance: Distance<M>) -> Self {
        let distance = distance.wide();
        Self { limit: if distance.is_nan() { distance } else { lesser(self.limit, distance) }, ..self }
    }

    /// Finds only the nearest `count` objects.
    #[inline]
    #[must_use]
    pub fn take(self, count: usize) -> Self {
        Self { count: count.min(self.count), ..self }
    }
}

/// Takes each object to be its box.
#[derive(Clone, Copy, Debug)]
pub struct Unrefined;

/// The exact test of a probe: [`Unrefined`], or the closure given to [`refine`](Probe::refine).
pub trait Refine<Id, D> {
    /// Whether it changes nothing.
    #[doc(hidden)]
    const IS_IDLE: bool = false;

    /// The distance to an object whose box is at `distance`.
    fn refine(&mut self, id: Id, distance: D) -> Option<D>;
}

impl<Id, D> Refine<Id, D> for Unrefined {
    const IS_IDLE: bool = true;

    #[inline]
    fn refine(&mut self, _: Id, distance: D) -> Option<D> {
        Some(distance)
    }
}

impl<Id, D, F: FnMut(Id, D) -> Option<D>> Refine<Id, D> for F {
    #[inline]
    fn refine(&mut self, id: Id, distance: D) -> Option<D> {
        self(id, distance)
    }
}
