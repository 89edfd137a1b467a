//! Windows, rays, nearest queries and views, and what makes two answers to them the same.
//!
//! Libraries break ties differently, so a hit counts by its distance, which is worked out again here in `f64`.
//! A question has three axes in `f32`, and each face takes what it needs of those.

use std::array::from_fn;

use quadrille::d3::{Frustum, Region};
use quadrille_lab::face::Face;

use crate::Solid;

pub trait Question: Sync + 'static {
    /// Equal for two boxes if either is as good an answer as the other. It is `None` for one that is left out.
    fn merit(&self, boxes: &[Solid], id: u32) -> Option<u64>;
}

impl<B: Face> Question for B {
    fn merit(&self, _: &[Solid], id: u32) -> Option<u64> {
        Some(id.into())
    }
}

#[inline]
pub fn point<B: Face>(point: [f32; 3]) -> B::Point {
    B::point(|axis| B::round(point[axis].into()))
}

/// Asks for the first box that a ray meets.
#[derive(Clone, Copy)]
pub struct Cast {
    pub origin: [f32; 3],
    /// Of length 1.
    pub direction: [f32; 3],
    /// Beyond every box. Box2D needs a finite ray.
    pub reach: f32,
}

impl Cast {
    /// The slab test for libraries that leave it to their caller: the distance to a box, or infinity.
    #[inline]
    pub fn slab_test<B: Face>(&self) -> impl Fn(B) -> B::Float + use<B> {
        let origin = point::<B>(self.origin);
        let inverse = B::point(|axis| B::round(1.0) / B::round(self.direction[axis].into()));
        move |aabb| Self::slab_distance(aabb, origin, inverse)
    }

    #[inline]
    pub fn slab_distance<B: Face>(aabb: B, origin: B::Point, inverse: B::Point) -> B::Float {
        // Unlike `f32::min` and `f32::max`, these are one instruction each.
        let min = |a: B::Float, b: B::Float| if a < b { a } else { b };
        let max = |a: B::Float, b: B::Float| if a > b { a } else { b };
        let (mut entry, mut exit) = (B::round(0.0), B::round(f64::INFINITY));
        for axis in 0..B::AXES {
            let [low, high] = aabb.corners().map(|corner| (corner[axis] - origin[axis]) * inverse[axis]);
            entry = max(entry, min(low, high));
            exit = min(exit, max(low, high));
        }
        if entry <= exit { entry } else { B::round(f64::INFINITY) }
    }

    /// The distance to a box, or infinity, once the ray is moved by `shift`.
    pub fn distance(&self, solid: &Solid, shift: [f64; 3]) -> f64 {
        let (mut entry, mut exit) = (0.0_f64, f64::INFINITY);
        for axis in 0..3 {
            let origin = f64::from(self.origin[axis]) + shift[axis];
            let [low, high] = [solid[axis], solid[axis + 3]]
                .map(|side| (f64::from(side) - origin) / f64::from(self.direction[axis]));
            entry = entry.max(low.min(high));
            exit = exit.min(low.max(high));
        }
        if entry <= exit { entry.abs() } else { f64::INFINITY }
    }
}

impl Question for Cast {
    fn merit(&self, boxes: &[Solid], id: u32) -> Option<u64> {
        Some(self.distance(&boxes[id as usize], [0.0; 3]).to_bits())
    }
}

/// Asks for the `k` boxes nearest to a point.
#[derive(Clone, Copy)]
pub struct Near {
    pub point: [f32; 3],
    pub k: usize,
}

impl Near {
    pub fn distance(&self, solid: &Solid) -> f64 {
        let gap =
            |(axis, &at): (usize, &f32)| f64::from(at) - f64::from(at.clamp(solid[axis], solid[axis + 3]));
        self.point.iter().enumerate().map(gap).map(|gap| gap * gap).sum::<f64>().sqrt()
    }
}

impl Question for Near {
    fn merit(&self, boxes: &[Solid], id: u32) -> Option<u64> {
        Some(self.distance(&boxes[id as usize]).to_bits())
    }
}

/// Asks for the boxes that a camera sees. The peers only test planes, so what else they list is left out for them.
pub struct View {
    /// By columns, with depth from 0 to 1.
    pub camera: [[f32; 4]; 4],
    /// More than the rounding of a position in `f32`.
    pub blur: f32,
    exact: Frustum,
}

impl View {
    /// A view 60 degrees high and half as wide again, from a hundredth of `far` on. `axes` are right, up and ahead.
    pub fn new(eye: [f32; 3], axes: [[f32; 3]; 3], far: f32, blur: f32) -> Self {
        let [right, up, ahead] = axes.map(|[x, y, z]| [x, y, z, -(x * eye[0] + y * eye[1] + z * eye[2])]);
        let near = [0.0, 0.0, 0.0, far / 100.0];
        let camera =
            from_fn(|at| [1.155 * right[at], 1.732 * up[at], (ahead[at] - near[at]) / 0.99, ahead[at]]);
        Self { camera, blur, exact: Frustum::from_view_projection(camera).expect("the axes span space") }
    }
}

impl Question for View {
    fn merit(&self, boxes: &[Solid], id: u32) -> Option<u64> {
        self.exact.overlaps(&boxes[id as usize].into()).then_some(id.into())
    }
}

#[test]
fn only_ties_are_of_equal_merit() {
    let boxes = [[2.0, -1.0, 3.0, 1.0], [2.0, -2.0, 4.0, 2.0], [2.5, -1.0, 3.0, 1.0], [2.0, 5.0, 3.0, 6.0]];
    let boxes = boxes.map(|[a, b, c, d]| [a, b, -1.0, c, d, 1.0]);
    let cast = Cast { origin: [0.0; 3], direction: [1.0, 0.0, 0.0], reach: 9.0 };
    let near = Near { point: [0.0; 3], k: 1 };
    let merits =
        |question: &dyn Question| [0, 1, 2, 3].map(|id| f64::from_bits(question.merit(&boxes, id).unwrap()));
    assert_eq!(merits(&cast), [2.0, 2.0, 2.5, f64::INFINITY]);
    assert_eq!(merits(&near), [2.0, 2.0, 2.5, 29.0_f64.sqrt()]);
}
