//! The one power-of-two grid on which every cell of every tree lies.
//!
//! The root is the whole plane, split at zero. Below it a cell is a square of side `2^exponent` whose corners
//! are multiples of that side. The grid is mirrored in each axis, so a cell includes the edges that are
//! nearer to zero; that makes a point's cell a matter of clearing bits, exact for every `f32`.

use crate::Aabb;

/// A cell's side, as a power of two.
pub(crate) type Exponent = i16;

/// The exponent of the whole plane.
pub(crate) const PLANE: Exponent = 129;

/// The exponent of a cell that holds a single point.
pub(crate) const POINT: Exponent = -149;

/// A box sinks no deeper than the cell whose exponent is that of its larger half-size, plus this.
pub(crate) const STOP_OFFSET: i32 = 1;

/// A box counts as long if it is this many times as long as it is thick.
const SLENDER: f32 = 8.0;

/// The kind of boxes that a subtree holds. Large boxes get a subtree for each shape, at the cell where they stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Any box, until it proves too large for a cell.
    Any,
    /// Sorted by y alone: a cut across boxes that are as wide as their cell would separate none.
    Wide,
    /// Sorted by x alone.
    Tall,
    Bulky,
}

impl Kind {
    /// By their lanes in a split by size.
    pub const LANES: [Self; 4] = [Self::Any, Self::Wide, Self::Tall, Self::Bulky];

    #[inline]
    pub fn of_large(aabb: &Aabb) -> Self {
        match aabb.half_size() {
            [width, height] if width > SLENDER * height => Self::Wide,
            [width, height] if height > SLENDER * width => Self::Tall,
            _ => Self::Bulky,
        }
    }

    /// A box without the axis that this kind is not sorted by.
    #[inline]
    pub fn project(self, aabb: Aabb) -> Aabb {
        let Aabb { min, max } = aabb;
        match self {
            Self::Wide => Aabb::new([0.0, min[1]], [0.0, max[1]]),
            Self::Tall => Aabb::new([min[0], 0.0], [max[0], 0.0]),
            Self::Any | Self::Bulky => aabb,
        }
    }
}

const MANTISSA_BITS: u32 = 23;

/// The exponent of the smallest cell that holds all of `points`.
#[inline]
pub(crate) fn enclosing_exponent(points: &Aabb) -> Exponent {
    spanning_exponent(points.min[0], points.max[0]).max(spanning_exponent(points.min[1], points.max[1]))
}

/// The exponent of the smallest grid interval that holds both numbers.
#[inline]
pub(crate) fn spanning_exponent(a: f32, b: f32) -> Exponent {
    if (a < 0.0) != (b < 0.0) {
        return PLANE;
    }
    let (a, b) = (a.abs().to_bits(), b.abs().to_bits());
    match (a ^ b).checked_ilog2() {
        None => POINT,
        Some(bit) => last_place(a.max(b)) + bit.min(MANTISSA_BITS) as Exponent + 1,
    }
}

/// The magnitude of the edge nearer to zero, of the grid interval that holds `value`.
#[inline]
pub(crate) fn inner_edge(value: f32, exponent: Exponent) -> f32 {
    let bits = value.abs().to_bits();
    let dropped = (exponent - last_place(bits)).max(0) as u32;
    if dropped > MANTISSA_BITS { 0.0 } else { f32::from_bits(bits >> dropped << dropped) }
}

/// The power of two that the lowest bit of a positive float stands for.
#[inline]
fn last_place(bits: u32) -> Exponent {
    (bits >> MANTISSA_BITS).max(1) as Exponent - 1 + POINT
}
