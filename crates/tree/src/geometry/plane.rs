//! Planes in three axes, and what follows from two or three of them.
//!
//! A point that is inside some planes is also inside any sum of them with positive weights. Weights that cancel
//! one axis give a plane through an edge. Weights that cancel two give a bound on the third.

use core::array::from_fn;

use robust::{Coord, Coord3D, orient2d, orient3d};

use crate::lanes::float::{FloatExt, greater, lesser};
use crate::support::limits::MAX_F64;

/// More than the rounding of any sum here, as a share of the magnitudes of its terms.
pub(crate) const ROUNDING: f64 = 8.0 * f64::EPSILON;

/// A box, as its minimum and maximum on each axis.
pub(crate) type Intervals = [[f64; 2]; 3];

/// The points where `normal · point + offset` is not negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plane {
    pub normal: [f64; 3],
    pub offset: f64,
}

impl Plane {
    /// The plane of finite coefficients. They are scaled by a power of two, so that no product overflows.
    pub fn new(coefficients: [f64; 4]) -> Option<Self> {
        /// A plane with this offset passes beyond every box.
        const FAR: f64 = 16.0 * MAX_F64;
        let [x, y, z, offset] = coefficients;
        let largest = greater(greater(x.abs(), y.abs()), z.abs());
        let scale = f64::power_of_two(-largest.exponent().clamp(1 - f64::BIAS, f64::BIAS - 1));
        let plane =
            Self { normal: [x * scale, y * scale, z * scale], offset: (offset * scale).clamp(-FAR, FAR) };
        coefficients.iter().all(|value| value.is_finite()).then_some(plane)
    }

    /// How far the lowest and the highest corner of a box are on its inner side, at most.
    #[inline]
    pub fn heights(&self, aabb: &Intervals) -> [f64; 2] {
        let most = |term: f64| term + ROUNDING * term.abs();
        let [mut lowest, mut highest] = [most(self.offset) + f64::MIN_POSITIVE; 2];
        for axis in 0..3 {
            let [a, b] = aabb[axis].map(|end| most(self.normal[axis] * end));
            lowest += lesser(a, b);
            highest += greater(a, b);
        }
        [lowest, highest]
    }

    /// Whether a box is outside a plane that runs along an axis, through the edge where this one meets `other`.
    #[inline]
    pub fn has_edge_before(&self, other: &Self, aabb: &Intervals) -> bool {
        let mut is_outside = false;
        for cancelled in 0..3 {
            let weights = [other.normal[cancelled].abs(), self.normal[cancelled].abs()];
            let blend = |own: f64, others: f64| Rounded::sum(weights[0] * own, weights[1] * others);
            let mut height = blend(self.offset, other.offset).most() + f64::MIN_POSITIVE;
            for axis in [(cancelled + 1) % 3, (cancelled + 2) % 3] {
                let slope = blend(self.normal[axis], other.normal[axis]);
                let [a, b] = aabb[axis].map(|end| slope.times(end).most());
                height += greater(a, b);
            }
            is_outside |= (self.normal[cancelled] * other.normal[cancelled] < 0.0) & (height < 0.0);
        }
        is_outside
    }
}

/// The least and the greatest coordinates of the points inside all the planes. They may be infinite.
pub(crate) fn extent_of(planes: &[Plane]) -> [[f64; 3]; 2] {
    let mut extent = [[f64::NEG_INFINITY; 3], [f64::INFINITY; 3]];
    for (last, c) in planes.iter().enumerate() {
        for (middle, b) in planes[..last].iter().enumerate().skip(1) {
            let across = cross(b, c);
            for a in &planes[..middle] {
                tighten(&mut extent, [a, b, c], [across, cross(c, a), cross(a, b)]);
            }
        }
    }
    extent
}

/// Narrows the extent by the corner of three planes. `weights[plane][axis]` cancel all the axes but that one.
#[inline]
fn tighten([min, max]: &mut [[f64; 3]; 2], planes: [&Plane; 3], weights: [[Rounded; 3]; 3]) {
    let blend = |axis: usize, terms: [f64; 3]| {
        let [a, b, c] = from_fn(|plane| weights[plane][axis].times(terms[plane]));
        Rounded { value: a.value + b.value + c.value, size: a.size + b.size + c.size }
    };
    // The sum is `slope * coordinate + offset`, with the same slope on each axis.
    let slope = blend(0, planes.map(|plane| plane.normal[0]));
    let error = ROUNDING * slope.size;
    for axis in 0..3 {
        let [a, b, c] = weights.map(|weight| weight[axis].value);
        let is_negative = lesser(lesser(a, b), c) < 0.0;
        let has_one_sign = is_negative != (greater(greater(a, b), c) > 0.0);
        let sign = 1.0 - 2.0 * f64::from(u8::from(is_negative));
        let offset = blend(axis, planes.map(|plane| plane.offset)).times(sign).most();
        let mut direction = sign * slope.value;
        if slope.value.abs() <= error {
            if !has_one_sign || offset >= 0.0 {
                continue;
            }
            direction = sign * volume(planes.map(|plane| plane.normal));
            if direction == 0.0 {
                // The planes contradict each other.
                (min[axis], max[axis]) = (f64::INFINITY, f64::NEG_INFINITY);
            }
        }
        let reach = offset / (slope.value.abs() - error.copysign(offset));
        // Which side this bounds is a coin toss, so it is chosen by an index.
        let bound = |applies: bool| [f64::INFINITY, reach][usize::from(has_one_sign & applies)];
        min[axis] = greater(min[axis], -bound(direction > 0.0));
        max[axis] = lesser(max[axis], bound(direction < 0.0));
    }
}

/// The cross product of two normals. Its signs are exact.
#[inline]
fn cross(a: &Plane, b: &Plane) -> [Rounded; 3] {
    from_fn(|axis| {
        let [a, b] =
            [a, b].map(|plane| Coord { x: plane.normal[(axis + 1) % 3], y: plane.normal[(axis + 2) % 3] });
        let product = Rounded::sum(a.x * b.y, -a.y * b.x);
        // Rounding keeps the order of two products, but may make them equal.
        if product.value == 0.0 && product.size > 0.0 {
            return Rounded { value: orient2d(a, b, Coord { x: 0.0, y: 0.0 }), ..product };
        }
        product
    })
}

/// The determinant of three vectors. Its sign is exact.
pub(crate) fn volume(vectors: [[f64; 3]; 3]) -> f64 {
    let [a, b, c] = vectors.map(|[x, y, z]| Coord3D { x, y, z });
    orient3d(a, b, c, Coord3D { x: 0.0, y: 0.0, z: 0.0 })
}

/// A sum, and that of the magnitudes of its terms, which bounds its error.
#[derive(Clone, Copy)]
struct Rounded {
    value: f64,
    size: f64,
}

impl Rounded {
    #[inline]
    fn sum(a: f64, b: f64) -> Self {
        Self { value: a + b, size: a.abs() + b.abs() }
    }

    #[inline]
    fn times(self, factor: f64) -> Self {
        Self { value: self.value * factor, size: self.size * factor.abs() }
    }

    /// The most that it can truly be.
    #[inline]
    fn most(self) -> f64 {
        self.value + ROUNDING * self.size
    }
}
