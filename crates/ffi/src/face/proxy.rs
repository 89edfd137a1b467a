//! A proxy as C sees it, and the boxes in it.

use std::mem::transmute;

use super::library::{Aabb, Filter, Proxy};
use super::{AXES, QdBox, QdBoxD};

/// An object as the broad phase sees it. Start from `qd_proxy_moving` or `qd_proxy_fixed`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct QdProxy {
    /// The stored box.
    pub aabb: QdBox,
    /// What it is.
    pub category: u64,
    /// What it pairs with. Two proxies pair if each one's mask has a bit of the other's category.
    pub mask: u64,
    /// Members of one group, such as the shapes of a body, never pair. 0 is no group.
    pub group: u32,
    /// Whether it is static. It can still be given a new box.
    pub fixed: bool,
    /// Two fixed proxies pair only if one is a sensor.
    pub sensor: bool,
}

/// A proxy of category 1 that pairs with everything. One that rests costs nothing.
#[unsafe(export_name = symbol!("proxy_moving"))]
pub extern "C" fn qd_proxy_moving(aabb: QdBox) -> QdProxy {
    Proxy::moving(aabb.into()).into()
}

/// The same, as a part of the static world.
#[unsafe(export_name = symbol!("proxy_fixed"))]
pub extern "C" fn qd_proxy_fixed(aabb: QdBox) -> QdProxy {
    Proxy::fixed(aabb.into()).into()
}

impl From<QdProxy> for Proxy {
    fn from(QdProxy { aabb, category, mask, group, fixed, sensor }: QdProxy) -> Self {
        Self { aabb: aabb.into(), fixed, sensor, filter: Filter { category, mask, group } }
    }
}

impl From<Proxy> for QdProxy {
    fn from(Proxy { aabb, fixed, sensor, filter: Filter { category, mask, group } }: Proxy) -> Self {
        Self { aabb: aabb.into(), category, mask, group, fixed, sensor }
    }
}

impl From<QdBox> for Aabb {
    #[inline]
    fn from(aabb: QdBox) -> Self {
        // SAFETY: both are the same floats, in the same order.
        unsafe { transmute::<QdBox, Self>(aabb) }
    }
}

impl From<Aabb> for QdBox {
    #[inline]
    fn from(aabb: Aabb) -> Self {
        // SAFETY: as the other way round.
        unsafe { transmute::<Aabb, Self>(aabb) }
    }
}

impl From<QdBoxD> for Aabb {
    #[inline]
    fn from(aabb: QdBoxD) -> Self {
        let [min, max] = aabb.corners();
        Self::from_f64(min, max)
    }
}

impl QdBoxD {
    #[inline]
    pub(super) fn corners(self) -> [[f64; AXES]; 2] {
        // SAFETY: it is its minima and then its maxima.
        unsafe { transmute(self) }
    }

    #[inline]
    pub(super) fn at(point: [f64; AXES]) -> Self {
        // SAFETY: as in `corners`.
        unsafe { transmute([point; 2]) }
    }
}
