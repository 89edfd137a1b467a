//! What has two axes in its very signature.

use super::library::Polygon;
use super::region::FIRST_BORROWING_KIND;
use super::{Float, QdProbe, QdRegion};
use crate::status::{Outcome, array};

/// A closed, axis-aligned box. A point is a box.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct QdBox {
    pub min_x: Float,
    pub min_y: Float,
    pub max_x: Float,
    pub max_y: Float,
}

/// A box in doubles. It is rounded outward on its way in, so no true overlap is lost.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct QdBoxD {
    pub min_x: f64,
    pub min_y: f64,
    pub max_x: f64,
    pub max_y: f64,
}

/// The points `(x, y) + distance * (dx, dy)`, for distances up to `reach`.
#[unsafe(export_name = symbol!("probe_ray"))]
pub extern "C" fn qd_probe_ray(x: f64, y: f64, dx: f64, dy: f64, reach: f64) -> QdProbe {
    QdProbe::sweep(QdBoxD::at([x, y]), [dx, dy], reach)
}

/// From one point, at distance 0, to another, at distance 1.
#[unsafe(export_name = symbol!("probe_segment"))]
pub extern "C" fn qd_probe_segment(from_x: f64, from_y: f64, to_x: f64, to_y: f64) -> QdProbe {
    QdProbe::segment([from_x, from_y], [to_x, to_y])
}

/// A box that moves by `distance * (dx, dy)`, for distances up to `reach`.
#[unsafe(export_name = symbol!("probe_sweep"))]
pub extern "C" fn qd_probe_sweep(start: QdBoxD, dx: f64, dy: f64, reach: f64) -> QdProbe {
    QdProbe::sweep(start, [dx, dy], reach)
}

/// Everything within `reach` of a point. Stop from the callback when you have enough.
#[unsafe(export_name = symbol!("probe_nearest"))]
pub extern "C" fn qd_probe_nearest(x: f64, y: f64, reach: f64) -> QdProbe {
    QdProbe::nearest([x, y], reach)
}

/// A point.
#[unsafe(export_name = symbol!("region_point"))]
pub extern "C" fn qd_region_point(x: f64, y: f64) -> QdRegion {
    QdRegion::point([x, y])
}

/// A disc, with its edge.
#[unsafe(export_name = symbol!("region_circle"))]
pub extern "C" fn qd_region_circle(x: f64, y: f64, radius: f64) -> QdRegion {
    QdRegion::ball([x, y], radius)
}

/// A convex polygon of at most 4,096 corners, given as x, y, x, y and so on, either way round. The region
/// borrows them, and the query checks them.
#[unsafe(export_name = symbol!("region_polygon"))]
pub extern "C" fn qd_region_polygon(corners: *const Float, corner_count: usize) -> QdRegion {
    QdRegion::borrowing(FIRST_BORROWING_KIND, corners, corner_count)
}

/// The shape of a region that borrows its numbers, unless there is no such kind.
pub(super) unsafe fn borrowed_shape<'a>(
    kind: u32,
    numbers: *const Float,
    count: usize,
) -> Outcome<Option<Polygon<&'a [[Float; 2]]>>> {
    if kind != FIRST_BORROWING_KIND {
        return Ok(None);
    }
    Ok(Some(Polygon::new(unsafe { array(numbers.cast(), count, "corners")? })?))
}
