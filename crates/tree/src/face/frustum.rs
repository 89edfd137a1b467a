//! The frustum as a region, in the faces that have three axes.

use core::array::from_fn;

use super::region::Region;
use super::{Aabb, Float, Point};
use crate::geometry::block::Block;
use crate::geometry::camera::view_planes;
use crate::geometry::plane::{ROUNDING, volume};
use crate::geometry::polyhedron::Polyhedron;
use crate::geometry::row_test::RowTest;
use crate::lanes::LANES;
use crate::lanes::float::FloatExt;
use crate::lanes::mask::LaneMask;
use crate::support::error::Error;

/// A convex region with flat sides: the view of a camera, a rotated box, or whatever some planes enclose.
///
/// It finds just the boxes that touch it. A large box off one of its edges is not found, though no single plane
/// rules that out. It loses no box to rounding, and adds only those that it would reach if its planes moved by
/// 1e-14 of the coordinates. With up to six planes it does not allocate.
///
/// ```
/// use quadrille::d3::{Aabb, Frustum, LinearOctree};
///
/// // It looks along z with a right angle of view, from z = 1 on.
/// let camera = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 1.0], [0.0, 0.0, -1.0, 0.0]];
/// let tree = LinearOctree::from_boxes(&[[3.0, 0.0, 2.0], [3.0, 0.0, 4.0]].map(Aabb::from_point))?;
/// let mut seen = Vec::new();
/// tree.query(&Frustum::from_view_projection(camera)?, &mut seen);
/// assert_eq!(seen, [1]);
/// # Ok::<(), quadrille::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Frustum {
    shape: Polyhedron<Aabb>,
}

impl Frustum {
    /// What a camera sees whose clip depth runs from 0 to 1, either way round, as in wgpu, Vulkan, Metal and
    /// Direct3D. It may be orthographic, or have no far plane.
    ///
    /// The matrix is given by its columns, as by glam's `to_cols_array_2d`.
    ///
    /// A matrix holds a distant far plane only roughly, so that plane gives way by as much as rounding leaves open.
    /// In `f32` that is about 1% if it is 10,000 times as far as the near one, and from a million times on there is no
    /// far plane. A camera far from the origin loses more, and one with reversed depth loses nothing.
    ///
    /// # Errors
    ///
    /// If the matrix is not finite, or flattens space.
    pub fn from_view_projection(columns: [[Float; 4]; 4]) -> Result<Self, Error> {
        Self::from_clip_space(columns, 0.0)
    }

    /// The same for OpenGL, whose clip depth runs from -1 to 1.
    ///
    /// # Errors
    ///
    /// As for [`from_view_projection`](Self::from_view_projection).
    pub fn from_view_projection_gl(columns: [[Float; 4]; 4]) -> Result<Self, Error> {
        Self::from_clip_space(columns, -1.0)
    }

    /// The points where `a * x + b * y + c * z + d >= 0` for each plane `[a, b, c, d]`: a convex polyhedron, whose
    /// normals point inward. They need not be of length 1, nor close it on every side.
    ///
    /// It takes time that grows as the cube of the planes, so keep one that has many.
    ///
    /// # Errors
    ///
    /// If a number is not finite, or there are over 256 planes.
    pub fn from_planes(planes: &[[Float; 4]]) -> Result<Self, Error> {
        Polyhedron::new(planes.iter().map(|plane| plane.map(Float::wide))).map(|shape| Self { shape })
    }

    /// The box that reaches `half_size` from `center` along each of its own `axes`, which are the columns of its
    /// rotation.
    ///
    /// # Errors
    ///
    /// If a number is not finite, or the axes lie in one plane.
    pub fn from_rotated_box(
        center: impl Into<Point>,
        half_size: impl Into<Point>,
        axes: [Point; 3],
    ) -> Result<Self, Error> {
        let center = center.into().map(Float::wide);
        let half_size = half_size.into().map(Float::wide);
        let axes = axes.map(|axis| axis.map(Float::wide));
        let side = |number: usize| {
            let [x, y, z] = axes[number / 2].map(|part| if number.is_multiple_of(2) { part } else { -part });
            let terms = [half_size[number / 2], -x * center[0], -y * center[1], -z * center[2]];
            [x, y, z, terms.iter().map(|term| term + ROUNDING * term.abs()).sum()]
        };
        Self::from_sides(from_fn(side), volume(axes) != 0.0)
    }

    fn from_clip_space(columns: [[Float; 4]; 4], least_depth: f64) -> Result<Self, Error> {
        let (sides, spans_space) = view_planes(columns, least_depth);
        Self::from_sides(sides, spans_space)
    }

    fn from_sides(sides: [[f64; 4]; 6], spans_space: bool) -> Result<Self, Error> {
        let shape = Polyhedron::new(sides.into_iter())?;
        if spans_space { Ok(Self { shape }) } else { Err(Error::InvalidFrustum) }
    }
}

impl Region for Frustum {
    fn overlaps(&self, aabb: &Aabb) -> bool {
        self.shape.overlaps(aabb)
    }

    fn contains(&self, aabb: &Aabb) -> bool {
        self.shape.contains(aabb)
    }

    #[inline]
    fn bounds(&self) -> Aabb {
        self.shape.bounds
    }

    #[inline]
    fn test_row(&self, test: RowTest, row: &Block<'_, Aabb, LANES>, lanes: LaneMask) -> LaneMask {
        self.shape.test_row(test, row, lanes)
    }
}
