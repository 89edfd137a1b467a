//! How far a box is from where a probe starts.
//!
//! Each measure comes twice. A quick estimate, in straight-line code that compiles to vectors, orders and
//! rules out boxes. The exact one, in `f64`, is taken of the few that remain.

use core::fmt::Debug;

use crate::geometry::line::Slabs;
use crate::geometry::point::Point;
use crate::geometry::space::{MAX_AXES, Space};

/// The estimate for a box that is never reached.
pub(crate) const MISS: u32 = u32::MAX;

/// How many units in the last place an estimate may be too high: rounding, and a lane number in its low bits.
pub(crate) const SLACK: u32 = 64;

/// What a [`Probe`](crate::Probe) measures from: a [`Line`](crate::generic::Line) or a
/// [`Point`](crate::generic::Point).
pub trait Metric: Copy + Debug + Send + Sync + Sealed {
    /// The space that it is in.
    type Space: Space;

    #[doc(hidden)]
    fn start(&self) -> Self::Space;

    /// Gets ready to measure, unless it has a NaN or is out of range.
    #[doc(hidden)]
    fn estimator(&self) -> Option<Estimator<Self::Space>>;

    /// A distance as it is reported.
    #[doc(hidden)]
    fn round(&self, distance: f64) -> <Self::Space as Space>::Float;
}

pub trait Sealed {}

/// A distance that has not been rounded yet, as a number that sorts as hits are listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Measure(pub u64);

impl Measure {
    /// `distance` is not negative, so its sign bit is free, and its other bits are in order.
    #[inline(always)]
    pub fn new(distance: f64) -> Self {
        Self(distance.to_bits() << 1)
    }

    /// With `is_later`, it sorts after the other hits at the same distance.
    #[inline(always)]
    pub fn later_if(self, is_later: bool) -> Self {
        Self(self.0 | u64::from(is_later))
    }

    #[inline(always)]
    pub fn distance(self) -> f64 {
        f64::from_bits(self.0 >> 1)
    }
}

/// Either metric, ready for use. The kernels take this, so that they are compiled once for all probes.
pub enum Estimator<B: Space> {
    Line(Slabs<B>),
    Point(Point<B>),
}

/// By either measure, a box is never nearer than a box around it.
pub(crate) trait Estimate<B: Space> {
    /// The axes on which it meets the maximum of a box first.
    #[inline(always)]
    fn backward_axes(&self) -> [bool; MAX_AXES] {
        [false; MAX_AXES]
    }

    /// A number that grows with the distance, or [`MISS`]. The box comes flipped on the backward axes.
    fn estimate(&self, aabb: B) -> u32;

    /// The highest estimate of a box within `reach`, which is not negative.
    fn bound(&self, reach: f64) -> u32;

    /// The box from which it measures.
    fn origin(&self) -> B;

    /// The distance, unless the box is never reached.
    fn measure(&self, aabb: &B) -> Option<Measure>;
}

/// Runs code on whichever metric an [`Estimator`] holds.
macro_rules! with_estimator {
    ($estimator:expr, $name:ident => $body:expr) => {
        match $estimator {
            $crate::geometry::metric::Estimator::Line($name) => $body,
            $crate::geometry::metric::Estimator::Point($name) => $body,
        }
    };
}
pub(crate) use with_estimator;
