//! The queries that call back, of a broad phase and of a tree.

use std::ffi::c_void;

use super::library::Handle;
use super::{QdBroad, QdProbe, QdRegion, QdTree};
use crate::callbacks::side_of;
use crate::guarded::Object;
use crate::status::required;
use crate::traps::with_host_traps;
use crate::{QD_MASK_ALL, QdBroadCastFn, QdBroadQueryFn, QdStatus, QdTreeCastFn, QdTreeQueryFn};

/// Finds the proxies that overlap a region, among those of one side whose category has a bit of `mask`.
#[unsafe(export_name = symbol!("broad_query"))]
pub unsafe extern "C" fn qd_broad_query(
    broad: Option<&QdBroad>,
    region: QdRegion,
    side: u32,
    mask: u64,
    callback: QdBroadQueryFn,
    context: *mut c_void,
) -> QdStatus {
    QdBroad::read(broad, |phase| {
        let (among, callback) = (phase.among(side_of(side)?, mask), required(callback, "callback")?);
        let visit = |handle: Handle| {
            let value = phase[handle];
            with_host_traps(|| unsafe { callback(handle.into(), value, context) })
        };
        unsafe { region.search(&among, visit) }
    })
}

/// Finds the proxies that a probe hits, nearest first, among the same.
#[unsafe(export_name = symbol!("broad_cast"))]
pub unsafe extern "C" fn qd_broad_cast(
    broad: Option<&QdBroad>,
    probe: QdProbe,
    side: u32,
    mask: u64,
    callback: QdBroadCastFn,
    context: *mut c_void,
) -> QdStatus {
    QdBroad::read(broad, |phase| {
        let (among, callback) = (phase.among(side_of(side)?, mask), required(callback, "callback")?);
        probe.search(&among, |handle, distance| {
            let value = phase[handle];
            with_host_traps(|| unsafe { callback(handle.into(), value, distance, context) })
        })
    })
}

/// Finds the boxes that overlap a region.
#[unsafe(export_name = symbol!("tree_query"))]
pub unsafe extern "C" fn qd_tree_query(
    tree: Option<&QdTree>,
    region: QdRegion,
    callback: QdTreeQueryFn,
    context: *mut c_void,
) -> QdStatus {
    unsafe { qd_tree_query_among(tree, region, QD_MASK_ALL, callback, context) }
}

/// The same, among those whose category has a bit of `mask`.
#[unsafe(export_name = symbol!("tree_query_among"))]
pub unsafe extern "C" fn qd_tree_query_among(
    tree: Option<&QdTree>,
    region: QdRegion,
    mask: u64,
    callback: QdTreeQueryFn,
    context: *mut c_void,
) -> QdStatus {
    QdTree::read(tree, |tree| {
        let callback = required(callback, "callback")?;
        unsafe { region.search(&tree.among(mask), |id| with_host_traps(|| callback(id, context))) }
    })
}

/// Finds the boxes that a probe hits, nearest first.
#[unsafe(export_name = symbol!("tree_cast"))]
pub unsafe extern "C" fn qd_tree_cast(
    tree: Option<&QdTree>,
    probe: QdProbe,
    callback: QdTreeCastFn,
    context: *mut c_void,
) -> QdStatus {
    unsafe { qd_tree_cast_among(tree, probe, QD_MASK_ALL, callback, context) }
}

/// The same, among those whose category has a bit of `mask`.
#[unsafe(export_name = symbol!("tree_cast_among"))]
pub unsafe extern "C" fn qd_tree_cast_among(
    tree: Option<&QdTree>,
    probe: QdProbe,
    mask: u64,
    callback: QdTreeCastFn,
    context: *mut c_void,
) -> QdStatus {
    QdTree::read(tree, |tree| {
        let callback = required(callback, "callback")?;
        probe.search(&tree.among(mask), |id, distance| {
            with_host_traps(|| unsafe { callback(id, distance, context) })
        })
    })
}
