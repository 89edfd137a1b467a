//! The callbacks of queries and steps, and what a query can be narrowed to.

use std::ffi::c_void;

use quadrille::Side;

use crate::QdHandle;
use crate::QdStatus::QD_ERROR_ARGUMENT;
use crate::status::{Outcome, fail};

/// A query's side: all the proxies.
pub const QD_SIDE_BOTH: u32 = 0;
/// Those that are not fixed.
pub const QD_SIDE_MOVING: u32 = 1;
/// Those that are.
pub const QD_SIDE_FIXED: u32 = 2;

/// The mask that takes every proxy.
pub const QD_MASK_ALL: u64 = u64::MAX;

/// Hears of a proxy in a region, and returns whether to go on.
pub type QdBroadQueryFn =
    Option<unsafe extern "C" fn(handle: QdHandle, value: u64, context: *mut c_void) -> bool>;

/// Hears of a proxy whose box is hit at `distance`, which has the precision of the boxes. It returns how far
/// to look from now on: the distance to its own shape to shorten the probe, `INFINITY` to leave that as it is, or
/// a negative number to stop.
pub type QdBroadCastFn =
    Option<unsafe extern "C" fn(handle: QdHandle, value: u64, distance: f64, context: *mut c_void) -> f64>;

pub(crate) fn side_of(side: u32) -> Outcome<Side> {
    match side {
        QD_SIDE_BOTH => Ok(Side::Both),
        QD_SIDE_MOVING => Ok(Side::Moving),
        QD_SIDE_FIXED => Ok(Side::Fixed),
        _ => Err(fail(QD_ERROR_ARGUMENT, format_args!("{side} is not one of the `QD_SIDE_` constants"))),
    }
}

/// As `QdBroadQueryFn`, with the position of a box.
pub type QdTreeQueryFn = Option<unsafe extern "C" fn(id: u32, context: *mut c_void) -> bool>;

/// As `QdBroadCastFn`, with the position of a box.
pub type QdTreeCastFn = Option<unsafe extern "C" fn(id: u32, distance: f64, context: *mut c_void) -> f64>;

/// Has the last word on a pair that the filters let through. It is asked on the calling thread when two boxes
/// come to overlap, and its answer stands while they do, or until one of the two is refiltered.
pub type QdAllowFn = Option<
    unsafe extern "C" fn(a: QdHandle, value_a: u64, b: QdHandle, value_b: u64, context: *mut c_void) -> bool,
>;
