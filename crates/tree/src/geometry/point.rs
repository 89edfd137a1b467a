//! The distance from a point to a box.

use crate::geometry::bounds::Bounds;
use crate::geometry::metric::{Estimate, Estimator, Measure, Metric, SLACK, Sealed};
use crate::geometry::space::Space;
use crate::lanes::float::{Float, FloatExt, greater, lesser, sqrt};

/// What a [`Nearest`](crate::Nearest) measures from.
#[derive(Clone, Copy, Debug)]
pub struct Point<B: Space>(pub(crate) B::Point);

impl<B: Space> Sealed for Point<B> {}

impl<B: Space> Metric for Point<B> {
    type Space = B;

    #[inline]
    fn start(&self) -> B {
        B::at(self.0)
    }

    #[inline]
    fn estimator(&self) -> Option<Estimator<B>> {
        self.start().is_valid().then_some(Estimator::Point(*self))
    }

    /// It rounds up, so that a circle of that radius reaches the box.
    #[inline]
    fn round(&self, distance: f64) -> B::Float {
        B::Float::above(distance)
    }
}

impl<B: Space> Estimate<B> for Point<B> {
    /// The square of the distance, in the space's own float.
    #[inline(always)]
    fn estimate(&self, aabb: B) -> u32 {
        let square = |axis: usize| {
            let gap = lesser(greater(self.0[axis], aabb.min(axis)), aabb.max(axis)) - self.0[axis];
            gap * gap
        };
        let mut sum = square(0);
        for axis in 1..B::AXES {
            sum += square(axis);
        }
        sum.high_bits()
    }

    #[inline(always)]
    fn bound(&self, reach: f64) -> u32 {
        // A smaller square may be flushed to zero, while an estimate a hair above it is not.
        greater(B::Float::of(reach * reach), B::Float::least_normal()).high_bits() + SLACK
    }

    #[inline(always)]
    fn origin(&self) -> B {
        self.start()
    }

    #[inline(always)]
    fn measure(&self, aabb: &B) -> Option<Measure> {
        let length = |scale: f64| {
            let mut square = 0.0;
            for axis in 0..B::AXES {
                let nearest = lesser(greater(self.0[axis], aabb.min(axis)), aabb.max(axis));
                let gap = scale * (nearest.wide() - self.0[axis].wide());
                square += gap * gap;
            }
            sqrt(square)
        };
        let rough = length(1.0);
        let scale = magnifier::<B>(rough);
        if scale == 1.0 {
            return Some(Measure::new(rough));
        }
        // A subnormal distance has few digits. It rounds up, so that a circle of that radius reaches the box.
        let magnified = length(scale);
        let distance = magnified / scale;
        Some(Measure::new(if distance * scale < magnified { distance.next_up() } else { distance }))
    }
}

/// A power of two by which to multiply lengths of about this size, so that their squares do not underflow.
#[inline(always)]
pub(crate) fn magnifier<B: Space>(length: f64) -> f64 {
    let can_underflow = B::Float::MIN_EXP == f64::MIN_EXP;
    if can_underflow && length < 1e-100 { f64::power_of_two(600) } else { 1.0 }
}
