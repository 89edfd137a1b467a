//! An object as the broad phase sees it.

use super::Aabb;
use crate::broad::proxy;
use crate::storage::filter::Filter;

/// An object as the broad phase sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Proxy {
    /// The stored box.
    pub aabb: Aabb,
    /// Whether it is static. Two fixed proxies pair only if one is a sensor. It can still be given a new box.
    pub fixed: bool,
    /// Whether it pairs with fixed proxies even if it is fixed itself.
    pub sensor: bool,
    /// What it may pair with.
    pub filter: Filter,
}

impl Proxy {
    /// A proxy that pairs with every other. One that rests costs nothing.
    pub fn moving(aabb: Aabb) -> Self {
        Self { aabb, fixed: false, sensor: false, filter: Filter::default() }
    }

    /// A part of the static world.
    pub fn fixed(aabb: Aabb) -> Self {
        Self { fixed: true, ..Self::moving(aabb) }
    }

    /// The same proxy, as a sensor.
    #[must_use]
    pub fn sensor(self) -> Self {
        Self { sensor: true, ..self }
    }

    /// The same proxy, with another filter.
    #[must_use]
    pub fn with_filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }
}

impl From<Proxy> for proxy::Proxy<Aabb> {
    #[inline]
    fn from(Proxy { aabb, fixed, sensor, filter }: Proxy) -> Self {
        Self { aabb, fixed, sensor, filter }
    }
}

impl From<proxy::Proxy<Aabb>> for Proxy {
    #[inline]
    fn from(proxy::Proxy { aabb, fixed, sensor, filter }: proxy::Proxy<Aabb>) -> Self {
        Self { aabb, fixed, sensor, filter }
    }
}
