//! What has three axes in its very signature.

use super::library::Frustum;
use super::region::FIRST_BORROWING_KIND;
use super::{Float, QdProbe, QdRegion};
use crate::status::{Outcome, array};

const CAMERA: u32 = FIRST_BORROWING_KIND;
const GL_CAMERA: u32 = CAMERA + 1;
const PLANES: u32 = CAMERA + 2;

/// A closed, axis-aligned box. A point is a box.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct QdBox {
    pub min_x: Float,
    pub min_y: Float,
    pub min_z: Float,
    pub max_x: Float,
    pub max_y: Float,
    pub max_z: Float,
}

/// A box in doubles. It is rounded outward on its way in, so no true overlap is lost.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct QdBoxD {
    pub min_x: f64,
    pub min_y: f64,
    pub min_z: f64,
    pub max_x: f64,
    pub max_y: f64,
    pub max_z: f64,
}

/// The points `(x, y, z) + distance * (dx, dy, dz)`, for distances up to `reach`.
#[unsafe(export_name = symbol!("probe_ray"))]
pub extern "C" fn qd_probe_ray(x: f64, y: f64, z: f64, dx: f64, dy: f64, dz: f64, reach: f64) -> QdProbe {
    QdProbe::sweep(QdBoxD::at([x, y, z]), [dx, dy, dz], reach)
}

/// From one point, at distance 0, to another, at distance 1.
#[unsafe(export_name = symbol!("probe_segment"))]
pub extern "C" fn qd_probe_segment(
    from_x: f64,
    from_y: f64,
    from_z: f64,
    to_x: f64,
    to_y: f64,
    to_z: f64,
) -> QdProbe {
    QdProbe::segment([from_x, from_y, from_z], [to_x, to_y, to_z])
}

/// A box that moves by `distance * (dx, dy, dz)`, for distances up to `reach`.
#[unsafe(export_name = symbol!("probe_sweep"))]
pub extern "C" fn qd_probe_sweep(start: QdBoxD, dx: f64, dy: f64, dz: f64, reach: f64) -> QdProbe {
    QdProbe::sweep(start, [dx, dy, dz], reach)
}

/// Everything within `reach` of a point. Stop from the callback when you have enough.
#[unsafe(export_name = symbol!("probe_nearest"))]
pub extern "C" fn qd_probe_nearest(x: f64, y: f64, z: f64, reach: f64) -> QdProbe {
    QdProbe::nearest([x, y, z], reach)
}

/// A point.
#[unsafe(export_name = symbol!("region_point"))]
pub extern "C" fn qd_region_point(x: f64, y: f64, z: f64) -> QdRegion {
    QdRegion::point([x, y, z])
}

/// A ball, with its surface.
#[unsafe(export_name = symbol!("region_sphere"))]
pub extern "C" fn qd_region_sphere(x: f64, y: f64, z: f64, radius: f64) -> QdRegion {
    QdRegion::ball([x, y, z], radius)
}

/// What a camera sees, from the 16 numbers of its view-projection matrix, column by column. Clip depth runs from 0
/// to 1, either way round. It may be orthographic, or have no far plane. The region borrows the matrix, and the
/// query checks it.
#[unsafe(export_name = symbol!("region_frustum"))]
pub extern "C" fn qd_region_frustum(matrix: *const Float) -> QdRegion {
    QdRegion::borrowing(CAMERA, matrix, 1)
}

/// The same for OpenGL, whose clip depth runs from -1 to 1.
#[unsafe(export_name = symbol!("region_frustum_gl"))]
pub extern "C" fn qd_region_frustum_gl(matrix: *const Float) -> QdRegion {
    QdRegion::borrowing(GL_CAMERA, matrix, 1)
}

/// A convex polyhedron: the points where `a * x + b * y + c * z + d >= 0` for each of at most 256 planes, given as
/// a, b, c, d, a, b and so on. The region borrows them, and the query checks them.
#[unsafe(export_name = symbol!("region_planes"))]
pub extern "C" fn qd_region_planes(planes: *const Float, plane_count: usize) -> QdRegion {
    QdRegion::borrowing(PLANES, planes, plane_count)
}

/// The shape of a region that borrows its numbers, unless there is no such kind.
pub(super) unsafe fn borrowed_shape(
    kind: u32,
    numbers: *const Float,
    count: usize,
) -> Outcome<Option<Frustum>> {
    let matrix = || unsafe { array(numbers.cast(), 1, "matrix") }.map(|matrices| matrices[0]);
    Ok(Some(match kind {
        CAMERA => Frustum::from_view_projection(matrix()?)?,
        GL_CAMERA => Frustum::from_view_projection_gl(matrix()?)?,
        PLANES => Frustum::from_planes(unsafe { array(numbers.cast(), count, "planes")? })?,
        _ => return Ok(None),
    }))
}
