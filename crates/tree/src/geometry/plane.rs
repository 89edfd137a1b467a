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

    /// Whether a box is outside a plane that runs along an axis, through the edge where this one meets `other`.
    pub fn has_edge_before(&self, other: &Self, intervals: &[[f64; 2]; 3]) -> bool {
        let can_cancel = |&axis: &usize| self.normal[axis] * other.normal[axis] < 0.0;
        (0..3).filter(can_cancel).any(|cancelled| {
            let weights = [other.normal[cancelled].abs(), self.normal[cancelled].abs()];
            let blend = |own: f64, others: f64| Rounded::sum(weights[0] * own, weights[1] * others);
            let mut height = blend(self.offset, other.offset).most();
            for axis in [(cancelled + 1) % 3, (cancelled + 2) % 3] {
                let slope = blend(self.normal[axis], other.normal[axis]);
                let [low, high] = intervals[axis].map(|end| slope.times(end).most());
                height += greater(low, high);
            }
            height < 0.0
        })
    }
}

/// The least and the greatest coordinates of the points inside all the planes. They may be infinite.
pub(crate) fn extent_of(planes: &[Plane]) -> [[f64; 3]; 2] {
    let mut extent = [[f64::NEG_INFINITY; 3], [f64::INFINITY; 3]];
    for (last, c) in planes.iter().enumerate() {
        for (middle, b) in planes[..last].iter().enumerate() {
            let across = cross(b, c);
            for a in &planes[..middle] {
                let weights = [across, cross(c, a), cross(a, b)];
                for axis in 0..3 {
                    tighten(&mut extent, axis, [a, b, c], weights.map(|weight| weight[axis]));
                }
            }
        }
    }
    extent
}

/// Narrows the extent on one axis by the corner of three planes, whose weights cancel the other two axes.
#[inline]
fn tighten([min, max]: &mut [[f64; 3]; 2], axis: usize, planes: [&Plane; 3], weights: [Rounded; 3]) {
    let [a, b, c] = weights.map(|weight| weight.value);
    let is_negative = lesser(lesser(a, b), c) < 0.0;
    if is_negative == (greater(greater(a, b), c) > 0.0) {
        return;
    }
    let sign = if is_negative { -1.0 } else { 1.0 };
    let blend = |terms: [f64; 3]| {
        let [a, b, c] = from_fn(|at| weights[at].times(sign * terms[at]));
        Rounded { value: a.value + b.value + c.value, size: a.size + b.size + c.size }
    };
    // Every point inside has `slope * coordinate + offset >= 0`.
    let slope = blend(planes.map(|plane| plane.normal[axis]));
    let offset = blend(planes.map(|plane| plane.offset)).most();
    let error = ROUNDING * slope.size;
    let direction = if slope.value.abs() > error {
        slope.value
    } else if offset < 0.0 {
        sign * volume(planes.map(|plane| plane.normal))
    } else {
        return;
    };
    let reach = offset / (slope.value.abs() - error.copysign(offset));
    if direction > 0.0 {
        min[axis] = greater(min[axis], -reach);
    } else if direction < 0.0 {
        max[axis] = lesser(max[axis], reach);
    } else {
        // The planes contradict each other.
        (min[axis], max[axis]) = (f64::INFINITY, f64::NEG_INFINITY);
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
