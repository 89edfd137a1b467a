//! The axis-aligned box, as users see it. Each space compiles this file with its own `Float` and `AXES`.

use core::array::from_fn;

use bytemuck::{Pod, Zeroable};

use super::hit::Hit;
use super::{AXES, Float};
use crate::geometry::bounds::Bounds;
use crate::geometry::space::{CacheLine, PerSpace, Sealed, Space};

/// A closed, axis-aligned box: its edges belong to it, and a point is a box.
///
/// It is laid out as its minima and then its maxima, such as `[min_x, min_y, max_x, max_y]`, so
/// `bytemuck::cast_slice` turns an array of such rows into boxes without a copy. Constructors check nothing; a
/// tree checks what it stores.
///
/// ```
/// use quadrille::Aabb;
///
/// let tile = Aabb::from_position_size([0.0, 0.0], [1.0, 1.0]);
/// assert!(tile.overlaps(&Aabb::from_point([1.0, 0.5])));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Aabb {
    /// The corner that is least on every axis.
    #[cfg_attr(feature = "serde", serde(with = "crate::support::exact_text"))]
    pub min: [Float; AXES],
    /// The corner that is greatest.
    #[cfg_attr(feature = "serde", serde(with = "crate::support::exact_text"))]
    pub max: [Float; AXES],
}

impl Aabb {
    /// All of space, as a query region.
    pub const EVERYWHERE: Self = Self::new([Float::NEG_INFINITY; AXES], [Float::INFINITY; AXES]);

    /// The box between two corners.
    #[inline]
    pub const fn new(min: [Float; AXES], max: [Float; AXES]) -> Self {
        Self { min, max }
    }

    /// The box with its least corner at `position`.
    #[inline]
    pub fn from_position_size(position: impl Into<[Float; AXES]>, size: impl Into<[Float; AXES]>) -> Self {
        let position = position.into();
        Self::new(position, sum(position, size.into()))
    }

    /// The box that reaches `half_size` from `center` each way.
    #[inline]
    pub fn from_center_half_size(
        center: impl Into<[Float; AXES]>,
        half_size: impl Into<[Float; AXES]>,
    ) -> Self {
        let center = center.into();
        let half_size = half_size.into();
        Self::new(sum(center, half_size.map(|half| -half)), sum(center, half_size))
    }

    /// The box that holds one point.
    #[inline]
    pub fn from_point(point: impl Into<[Float; AXES]>) -> Self {
        Self::at(point.into())
    }

    /// The smallest box around one given in `f64`, so that no true overlap is lost.
    ///
    /// A box that is inverted, or reaches beyond the range of the float, gives one that is not
    /// [valid](Self::is_valid).
    #[inline]
    pub fn from_f64(min: [f64; AXES], max: [f64; AXES]) -> Self {
        Self::around(min, max)
    }

    /// Whether a tree accepts it: `min` is not above `max`, and every coordinate is finite. In `f64` it must also
    /// be within ±1e150.
    #[inline]
    pub fn is_valid(&self) -> bool {
        Bounds::is_valid(self)
    }

    /// Whether the two have a point in common.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        Bounds::overlaps(self, other)
    }

    /// Whether all of `other` lies in this box.
    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        Bounds::contains(self, other)
    }

    /// Whether the point lies in this box or on its edge.
    #[inline]
    pub fn contains_point(&self, point: impl Into<[Float; AXES]>) -> bool {
        self.contains(&Self::from_point(point))
    }

    /// The smallest box around both.
    #[inline]
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Bounds::union(self, other)
    }

    /// This box with each edge moved outward by `margin`.
    #[inline]
    #[must_use]
    pub fn expanded(&self, margin: Float) -> Self {
        Bounds::expanded(self, margin)
    }

    /// This box, moved by `offset`.
    #[inline]
    #[must_use]
    pub fn translated(&self, offset: impl Into<[Float; AXES]>) -> Self {
        let offset = offset.into();
        Self::new(sum(self.min, offset), sum(self.max, offset))
    }

    /// The middle. It is finite for every valid box.
    #[inline]
    pub fn center(&self) -> [Float; AXES] {
        from_fn(|axis| self.middle(axis))
    }

    /// Half the size on each axis. It is finite for every valid box.
    #[inline]
    pub fn half_size(&self) -> [Float; AXES] {
        from_fn(|axis| self.half_extent(axis))
    }
}

#[inline(always)]
fn sum(a: [Float; AXES], b: [Float; AXES]) -> [Float; AXES] {
    from_fn(|axis| a[axis] + b[axis])
}

impl Sealed for Aabb {}

impl Space for Aabb {
    const AXES: usize = AXES;

    type Float = Float;
    type Point = [Float; AXES];
    type WidePoint = [f64; AXES];
    type Hit<I: Copy + Send + Sync> = Hit<I>;
    type Rows<T: Pod + Send + Sync> = [T; 2 * AXES];
    type NodeLines = [CacheLine; size_of::<Aabb>() / size_of::<u32>() + 1];
    type PairAlignment = super::PairAlignment;

    #[inline(always)]
    fn from_corners([min, max]: [Self::Point; 2]) -> Self {
        Self { min, max }
    }

    #[inline(always)]
    fn corners(&self) -> [Self::Point; 2] {
        [self.min, self.max]
    }

    #[inline(always)]
    fn select<T: PerSpace>() -> T::Entry<Self> {
        Self::entry::<T>()
    }
}
