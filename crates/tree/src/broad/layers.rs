//! Says which tree a proxy goes into, and which trees are searched against each other.
//!
//! All the trees of a broad phase share one editor, and each hangs in a lane of its anchor. Proxies that can never pair
//! are kept in trees that are never searched against themselves: the static world, and *layers* of moving proxies whose
//! filters turn their own kind down, such as bullets. Other moving proxies share one tree.

use crate::broad::proxy::Proxy;
use crate::edit::editor::Editor;
use crate::geometry::space::Space;
use crate::lanes::mask::LaneMask;
use crate::storage::filter::{Filter, LaneFilters};

const MOVING: usize = 0;
const FIXED: usize = 1;
const FIXED_SENSORS: usize = 2;

/// The roots of the layers. Each is one more tree for a query to enter, so there are only eight.
pub(super) const LAYERS: LaneMask = LaneMask(0xff << 3);

/// The roots of the trees that hold fixed proxies.
pub(super) const FIXED_ROOTS: LaneMask = LaneMask(1 << FIXED | 1 << FIXED_SENSORS);

/// The roots whose proxies may pair with those of one root, as far as being fixed goes.
#[inline]
pub(super) fn partners(root: usize) -> LaneMask {
    if root == FIXED { !LaneMask::only(FIXED) } else { !LaneMask::NONE }
}

/// The root for a new proxy.
#[inline]
pub(super) fn root_for<B: Space>(trees: &Editor<B>, proxy: &Proxy<B>) -> usize {
    choose(proxy, || trees.roots(), trees.geometry().filters_of(0))
}

/// The roots of a broad phase that is being loaded, and the union of the filters below each.
#[cfg(feature = "serde")]
pub(super) struct Layers(LaneMask, LaneFilters);

#[cfg(feature = "serde")]
impl Layers {
    pub const NONE: Self = Self(LaneMask::NONE, LaneFilters::DEFAULT);

    /// The root for the next proxy.
    pub fn admit<B>(&mut self, proxy: &Proxy<B>) -> usize {
        let Self(used, filters) = self;
        let root = choose(proxy, || *used, filters);
        let is_new = (*used & LaneMask::only(root)).is_empty();
        filters.set(root, if is_new { proxy.filter } else { filters.get(root).union(proxy.filter) });
        *used = *used | LaneMask::only(root);
        root
    }
}

/// A layer takes a proxy only if no two of its members can then pair. One of the same category is best, and then an
/// empty one. Groups have no say.
#[inline]
fn choose<B>(proxy: &Proxy<B>, used: impl Fn() -> LaneMask, filters: &LaneFilters) -> usize {
    let pairs_with_itself = |filter: Filter| filter.category & filter.mask != 0;
    if proxy.fixed {
        return if proxy.sensor { FIXED_SENSORS } else { FIXED };
    }
    if pairs_with_itself(proxy.filter) {
        return MOVING;
    }
    let used = used() & LAYERS;
    let mut open = used.keep(|root| !pairs_with_itself(filters.get(root).union(proxy.filter)));
    let alike = open.keep(|root| filters.get(root).category & proxy.filter.category != 0).next();
    alike.or((LAYERS & !used).next()).or(open.next()).unwrap_or(MOVING)
}

/// Whether a proxy may stay under a root.
pub(super) fn suits<B>(root: usize, proxy: &Proxy<B>) -> bool {
    match proxy {
        Proxy { fixed: true, sensor, .. } => root == if *sensor { FIXED_SENSORS } else { FIXED },
        _ => !(LaneMask::only(root) & !FIXED_ROOTS).is_empty(),
    }
}
