//! The distance along a line at which a moving box first touches another.
//!
//! On each axis the two overlap from one time to another, and they touch if those spans have a time in common.

use robust::{Coord3D, orient3d};

use crate::geometry::bounds::{Bounds, point_from, wide_point_from};
use crate::geometry::metric::{Estimate, Estimator, MISS, Measure, Metric, SLACK, Sealed};
use crate::geometry::space::{MAX_AXES, Space};
use crate::lanes::float::{Float, FloatExt, greater, lesser};

/// Covers the rounding of two times in `f64`, and of the direction that they come from.
pub(super) const LEEWAY: f64 = 1.0 + 8.0 * f64::EPSILON;

/// What a [`Ray`](crate::Ray) measures along: the way of a box that moves in a straight line.
#[derive(Clone, Copy, Debug)]
pub struct Line<B: Space> {
    pub(crate) start: B,
    pub(crate) direction: B::WidePoint,
    /// The point at which a segment stops. Its direction is rounded, so this is what decides a close call.
    pub(crate) end: Option<B::Point>,
    /// Whether the caller may have rounded the direction, so that a miss by a hair counts as a hit.
    pub(crate) is_rounded: bool,
    /// Whether it hits only what it goes into.
    pub(crate) is_entering: bool,
}

impl<B: Space> Line<B> {
    /// One without end.
    #[inline]
    pub(crate) fn new(start: B, direction: B::WidePoint) -> Self {
        Self { start, direction, end: None, is_rounded: false, is_entering: false }
    }
}

impl<B: Space> Sealed for Line<B> {}

impl<B: Space> Metric for Line<B> {
    type Space = B;

    #[inline]
    fn start(&self) -> B {
        self.start
    }

    #[inline]
    fn estimator(&self) -> Option<Estimator<B>> {
        let is_valid = self.start.is_valid() && (0..B::AXES).all(|axis| self.direction[axis].is_finite());
        is_valid.then(|| Estimator::Line(Slabs::new(self)))
    }

    #[inline]
    fn round(&self, distance: f64) -> B::Float {
        if self.is_entering { self.round_short(distance) } else { B::Float::of(distance) }
    }
}

/// A line, made ready to test against the slab that a box fills on each axis.
pub struct Slabs<B: Space> {
    /// Its direction is scaled so that the fastest axis has a speed from 1 to 2. No time that matters then
    /// overflows, however short or long the caller's direction is.
    pub(super) line: Line<B>,
    /// The time that one unit of the caller's distance takes, and its inverse. Both are powers of two.
    time_per_distance: f64,
    distance_per_time: f64,

    /// Whether it moves toward lower coordinates.
    is_backward: [bool; MAX_AXES],
    /// The sides of the moving box that enter a slab first, and that leave it last.
    front: B::Point,
    back: B::Point,
    /// One over the speed, a little less and a little more, so that an estimate enters early and leaves late.
    enter_pace: B::Point,
    leave_pace: B::Point,
    /// A line that stands still meets nothing after the time 0.
    last_time: B::Float,
}

impl<B: Space> Slabs<B> {
    #[inline]
    fn new(line: &Line<B>) -> Self {
        let fastest = (0..B::AXES).fold(0.0, |fastest, axis| greater(fastest, line.direction[axis].abs()));
        let exponent = fastest.exponent().clamp(1 - f64::BIAS, f64::BIAS - 1);
        let distance_per_time = f64::power_of_two(-exponent);
        let direction = wide_point_from::<B>(|axis| {
            // A slow axis must not come to a stop by underflow. One that stands still counts as going forward.
            let given = line.direction[axis];
            let speed = greater(given.abs() * distance_per_time, f64::MIN_POSITIVE);
            if given == 0.0 { 0.0 } else { speed.copysign(given) }
        });
        let is_backward = core::array::from_fn(|axis| axis < B::AXES && direction[axis] < 0.0);

        let pace = point_from::<B>(|axis| B::Float::of(1.0 / direction[axis]));
        let slack = B::Float::of(4.0) * B::Float::epsilon();
        // From farther out than this, the gap to a box could overflow.
        let far = B::Float::power_of_two(B::Float::MAX_EXP - B::Float::MANTISSA_BITS as i32 - 3);
        let outline = if line.is_entering { line.with_skin() } else { line.start };
        let front = point_from::<B>(|axis| sides(&outline, axis, is_backward)[1]);
        let enter_pace = point_from::<B>(|axis| {
            let finite = greater(lesser(pace[axis], B::Float::greatest()), -B::Float::greatest());
            if front[axis].magnitude() < far {
                finite * (B::Float::of(1.0) - slack)
            } else {
                B::Float::zero()
            }
        });
        // A gap that is subnormal may be flushed to zero, so the back is moved by more than that.
        let start = line.start.expanded(B::Float::least_normal());
        Self {
            line: Line { direction, ..*line },
            time_per_distance: f64::power_of_two(exponent),
            distance_per_time,
            is_backward,
            front,
            back: point_from::<B>(|axis| sides(&start, axis, is_backward)[0]),
            enter_pace,
            leave_pace: point_from::<B>(|axis| pace[axis] * (B::Float::of(1.0) + slack)),
            last_time: if fastest == 0.0 { B::Float::zero() } else { B::Float::infinity() },
        }
    }

    /// Whether `passes` accepts every two axes, given a number with the exact sign of how much sooner the line enters
    /// the slab of the first than it leaves that of the second.
    #[cold]
    pub(super) fn passes_corners(&self, aabb: &B, passes: impl Fn(f64, [usize; 2]) -> bool) -> bool {
        let Line { start, direction, end, .. } = self.line;
        let sides = |aabb: &B, axis: usize| sides(aabb, axis, self.is_backward);
        let moving_axes = || (0..B::AXES).filter(|&axis| direction[axis] != 0.0);
        moving_axes().all(|entered| {
            moving_axes().filter(|&left| left != entered).all(|left| {
                // In the plane of the two axes, mirrored so that the line goes up and to the right.
                let mirrored =
                    |x: f64, y: f64| [x * direction[entered].signum(), y * direction[left].signum()];
                let from = mirrored(sides(&start, entered)[1].wide(), sides(&start, left)[0].wide());
                let corner = mirrored(sides(aabb, entered)[0].wide(), sides(aabb, left)[1].wide());
                // The determinant of two points and a direction, or a third point, says on which side the corner is.
                let [from, heading, corner] = match end {
                    Some(end) => {
                        enlarged([from, mirrored(end[entered].wide(), end[left].wide()), corner], 1.0)
                    }
                    None => {
                        let [from, corner] = enlarged([from, corner], 1.0);
                        let [heading] = enlarged([mirrored(direction[entered], direction[left])], 0.0);
                        [from, heading, corner]
                    }
                };
                passes(orient3d(from, heading, corner, Coord3D { x: 0.0, y: 0.0, z: 0.0 }), [entered, left])
            })
        })
    }
}

/// Points of a plane at the height `z`, all scaled by one power of two so that the largest coordinate is near 2^480.
/// The products of their coordinates then neither overflow nor underflow, which keeps a determinant exact.
fn enlarged<const N: usize>(points: [[f64; 2]; N], z: f64) -> [Coord3D<f64>; N] {
    let largest = points.as_flattened().iter().fold(0.0, |largest, value| greater(largest, value.abs()));
    let scale = f64::power_of_two((480 - largest.exponent()).min(f64::BIAS));
    points.map(|[x, y]| Coord3D { x: x * scale, y: y * scale, z })
}

/// The side of a box at which a line enters its slab on one axis, and the side at which it leaves.
#[inline(always)]
fn sides<B: Space>(aabb: &B, axis: usize, is_backward: [bool; MAX_AXES]) -> [B::Float; 2] {
    // Directions are a coin toss, and only a choice between integers is sure to be made without a branch.
    let [min, max] = [aabb.min(axis).bits(), aabb.max(axis).bits()];
    let exchange = (min ^ max) * u64::from(is_backward[axis]);
    [B::Float::with_bits(min ^ exchange), B::Float::with_bits(max ^ exchange)]
}

impl<B: Space> Estimate<B> for Slabs<B> {
    #[inline(always)]
    fn backward_axes(&self) -> [bool; MAX_AXES] {
        self.is_backward
    }

    /// The time of entry, in the space's own float.
    ///
    /// A line that runs along a side gives zero times infinity. `greater` and `lesser` pass over that NaN, so the
    /// axis rules nothing out, which is right.
    #[inline(always)]
    fn estimate(&self, aabb: B) -> u32 {
        let mut enter = B::Float::zero();
        let mut leave = self.last_time;
        for axis in 0..B::AXES {
            enter = greater(enter, (aabb.min(axis) - self.front[axis]) * self.enter_pace[axis]);
            leave = lesser(leave, (aabb.max(axis) - self.back[axis]) * self.leave_pace[axis]);
        }
        if enter <= leave { enter.high_bits() } else { MISS }
    }

    #[inline(always)]
    fn bound(&self, reach: f64) -> u32 {
        B::Float::of(reach * self.time_per_distance).magnitude().high_bits() + SLACK
    }

    #[inline(always)]
    fn origin(&self) -> B {
        self.line.start
    }

    #[inline(always)]
    fn measure(&self, aabb: &B) -> Option<Measure> {
        let Line { start, direction, end, is_rounded, is_entering } = self.line;
        let mut enter = 0.0;
        let mut leave = f64::INFINITY;
        for axis in 0..B::AXES {
            let before = aabb.min(axis).wide() - start.max(axis).wide();
            let after = aabb.max(axis).wide() - start.min(axis).wide();
            if direction[axis] != 0.0 {
                // Dividing gives equal times for equal fractions, so a line through a corner hits it.
                let times = [before / direction[axis], after / direction[axis]];
                enter = greater(enter, lesser(times[0], times[1]));
                leave = lesser(leave, greater(times[0], times[1]));
            } else if before > 0.0 || after < 0.0 {
                return None;
            }
        }
        let touches = enter * LEEWAY <= leave
            || enter <= leave * LEEWAY
                && (is_rounded || self.passes_corners(aabb, |margin, _| margin >= 0.0))
            || is_entering && self.line.starts_at(aabb);
        if !touches || end.is_some_and(|end| !start.union(&B::at(end)).overlaps(aabb)) {
            return None;
        }
        if is_entering {
            let contact = self.contact(aabb);
            let measure = Measure::new(contact.time * self.distance_per_time).later_if(contact.is_at_edge);
            return contact.enters.then_some(measure);
        }
        Some(Measure::new(enter * self.distance_per_time))
    }
}
