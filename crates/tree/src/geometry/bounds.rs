//! What the library does with one box, in any space.

use bytemuck::Zeroable;

use crate::geometry::space::Space;
use crate::lanes::float::{Float, FloatExt, greater, lesser};
use crate::support::error::{BoxFault, Error};

pub(crate) trait Bounds: Space {
    /// The coordinates of a box: its minima, and then its maxima.
    const ROWS: usize = 2 * Self::AXES;

    /// The box that spans `interval(axis)` on each axis.
    #[inline(always)]
    fn from_intervals(mut interval: impl FnMut(usize) -> [Self::Float; 2]) -> Self {
        let mut corners = [Self::Point::zeroed(); 2];
        for axis in 0..Self::AXES {
            [corners[0][axis], corners[1][axis]] = interval(axis);
        }
        Self::from_corners(corners)
    }

    /// The box whose coordinates are `coordinate(row)`.
    #[inline(always)]
    fn from_rows(coordinate: impl Fn(usize) -> Self::Float) -> Self {
        Self::from_intervals(
            #[inline(always)]
            |axis| [coordinate(axis), coordinate(Self::AXES + axis)],
        )
    }

    #[inline(always)]
    fn at(point: Self::Point) -> Self {
        Self::from_corners([point; 2])
    }

    /// The identity of `union`. It overlaps no finite box.
    #[inline(always)]
    fn nowhere() -> Self {
        Self::from_intervals(|_| [Self::Float::infinity(), -Self::Float::infinity()])
    }

    /// Everywhere that a stored box can be.
    #[inline(always)]
    fn storable() -> Self {
        Self::from_intervals(|_| [-Self::Float::LIMIT, Self::Float::LIMIT])
    }

    #[inline(always)]
    fn min(&self, axis: usize) -> Self::Float {
        self.corners()[0][axis]
    }

    #[inline(always)]
    fn max(&self, axis: usize) -> Self::Float {
        self.corners()[1][axis]
    }

    #[inline(always)]
    fn row(&self, row: usize) -> Self::Float {
        self.corners()[row / Self::AXES][row % Self::AXES]
    }

    /// The middle on one axis. It is finite for every valid box.
    #[inline(always)]
    fn middle(&self, axis: usize) -> Self::Float {
        self.min(axis) * Self::Float::of(0.5) + self.max(axis) * Self::Float::of(0.5)
    }

    /// Half the size on one axis. It is finite for every valid box.
    #[inline(always)]
    fn half_extent(&self, axis: usize) -> Self::Float {
        self.max(axis) * Self::Float::of(0.5) - self.min(axis) * Self::Float::of(0.5)
    }

    /// Whether `min` is at or below `max`, which rules out NaN.
    #[inline(always)]
    fn is_ordered(&self) -> bool {
        on_all_axes::<Self>(
            #[inline(always)]
            |axis| self.min(axis) <= self.max(axis),
        )
    }

    #[inline(always)]
    fn is_valid(&self) -> bool {
        self.is_ordered() & Self::storable().contains(self)
    }

    /// Refuses a box that no tree can hold. `index` is its position, if it came in a batch.
    #[inline(always)]
    fn check(&self, index: Option<usize>) -> Result<(), Error> {
        if self.is_valid() { Ok(()) } else { Err(Error::InvalidBox { index, cause: self.fault() }) }
    }

    #[cold]
    fn fault(self) -> BoxFault {
        let has = |test: fn(f64) -> bool| (0..Self::ROWS).any(|row| test(self.row(row).wide()));
        if has(f64::is_nan) {
            BoxFault::Nan
        } else if has(f64::is_infinite) {
            BoxFault::Infinite
        } else if self.is_ordered() {
            BoxFault::TooLarge
        } else {
            BoxFault::Inverted
        }
    }

    #[inline(always)]
    fn overlaps(&self, other: &Self) -> bool {
        on_all_axes::<Self>(
            #[inline(always)]
            |axis| (self.min(axis) <= other.max(axis)) & (other.min(axis) <= self.max(axis)),
        )
    }

    #[inline(always)]
    fn contains(&self, other: &Self) -> bool {
        on_all_axes::<Self>(
            #[inline(always)]
            |axis| (self.min(axis) <= other.min(axis)) & (other.max(axis) <= self.max(axis)),
        )
    }

    /// Unlike `==`, it does not branch on each coordinate.
    #[inline(always)]
    fn equals(&self, other: &Self) -> bool {
        on_all_axes::<Self>(
            #[inline(always)]
            |axis| (self.min(axis) == other.min(axis)) & (self.max(axis) == other.max(axis)),
        )
    }

    #[inline(always)]
    fn union(&self, other: &Self) -> Self {
        Self::from_intervals(
            #[inline(always)]
            |axis| [lesser(self.min(axis), other.min(axis)), greater(self.max(axis), other.max(axis))],
        )
    }

    /// The part of this box that lies in `other`. It is not ordered if there is none.
    #[inline(always)]
    fn intersection(&self, other: &Self) -> Self {
        Self::from_intervals(
            #[inline(always)]
            |axis| [greater(self.min(axis), other.min(axis)), lesser(self.max(axis), other.max(axis))],
        )
    }

    #[inline(always)]
    fn expanded(&self, margin: Self::Float) -> Self {
        Self::from_intervals(
            #[inline(always)]
            |axis| [self.min(axis) - margin, self.max(axis) + margin],
        )
    }

    /// The smallest box around one in `f64`. One that is inverted stays so.
    #[inline]
    fn around(min: Self::WidePoint, max: Self::WidePoint) -> Self {
        // Rounding outward could mend a box that is only slightly inverted.
        if (0..Self::AXES).any(|axis| min[axis] > max[axis]) {
            return Self::from_intervals(|axis| {
                [Self::Float::above(min[axis]), Self::Float::below(max[axis])]
            });
        }
        Self::from_intervals(|axis| [Self::Float::below(min[axis]), Self::Float::above(max[axis])])
    }
}

impl<B: Space> Bounds for B {}

/// Whether a test holds on every axis. Nothing branches on it.
#[inline(always)]
pub(crate) fn on_all_axes<B: Space>(test: impl Fn(usize) -> bool) -> bool {
    let mut holds = true;
    for axis in 0..B::AXES {
        holds &= test(axis);
    }
    holds
}

/// The point whose coordinates are `coordinate(axis)`.
#[inline(always)]
pub(crate) fn point_from<B: Space>(coordinate: impl Fn(usize) -> B::Float) -> B::Point {
    B::from_intervals(
        #[inline(always)]
        |axis| [coordinate(axis); 2],
    )
    .corners()[0]
}

/// The same in `f64`.
#[inline(always)]
pub(crate) fn wide_point_from<B: Space>(coordinate: impl Fn(usize) -> f64) -> B::WidePoint {
    let mut point = B::WidePoint::zeroed();
    for axis in 0..B::AXES {
        point[axis] = coordinate(axis);
    }
    point
}
