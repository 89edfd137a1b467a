//! The calls that take doubles in a face of floats, and round them outward.

use super::broad::Phase;
use super::library::{Aabb, Handle};
use super::moves::{into_tuple, update};
use super::{QdBox, QdBoxD, QdBroad, QdRegion, qd_region_box};
use crate::traps::without_traps;
use crate::{QdHandle, QdStatus};

/// A `QdMove` in doubles.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
#[allow(missing_docs)]
pub struct QdMoveD {
    pub handle: QdHandle,
    pub aabb: QdBoxD,
}

/// A `QdFatMove` in doubles.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
#[allow(missing_docs)]
pub struct QdFatMoveD {
    pub handle: QdHandle,
    pub tight: QdBoxD,
    pub fat: QdBoxD,
}

into_tuple! {
    QdMoveD => (Handle, Aabb) { handle, aabb }
    QdFatMoveD => (Handle, Aabb, Aabb) { handle, tight, fat }
}

/// The smallest box of floats around a box of doubles. One that is inverted, or reaches beyond the range of
/// floats, gives one that cannot be stored.
#[unsafe(export_name = symbol!("box_around"))]
pub extern "C" fn qd_box_around(aabb: QdBoxD) -> QdBox {
    without_traps(|| Aabb::from(aabb).into())
}

/// A box in doubles.
#[unsafe(export_name = symbol!("region_box_d"))]
pub extern "C" fn qd_region_box_d(aabb: QdBoxD) -> QdRegion {
    qd_region_box(qd_box_around(aabb))
}

/// `qd_broad_update_many` in doubles.
#[unsafe(export_name = symbol!("broad_update_many_d"))]
pub unsafe extern "C" fn qd_broad_update_many_d(
    broad: *mut QdBroad,
    moves: *const QdMoveD,
    count: usize,
) -> QdStatus {
    unsafe { update(broad, (moves, count), |item| item.handle, [Phase::update_many, Phase::par_update_many]) }
}

/// `qd_broad_update_many_fat` in doubles.
#[unsafe(export_name = symbol!("broad_update_many_fat_d"))]
pub unsafe extern "C" fn qd_broad_update_many_fat_d(
    broad: *mut QdBroad,
    moves: *const QdFatMoveD,
    count: usize,
) -> QdStatus {
    unsafe {
        update(
            broad,
            (moves, count),
            |item| item.handle,
            [Phase::update_many_fat, Phase::par_update_many_fat],
        )
    }
}
