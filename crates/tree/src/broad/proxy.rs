//! What the broad phase knows of one object.

use quadrille_pool::Handle;

use crate::geometry::bounds::Bounds;
use crate::geometry::space::Space;
use crate::storage::filter::Filter;

/// A face's `Proxy`, as the core sees it.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Proxy<B> {
    pub aabb: B,
    pub fixed: bool,
    pub sensor: bool,
    pub filter: Filter,
}

pub(super) const TREES: usize = 3;
/// The trees whose proxies may pair.
pub(super) const PARTNERS: [[usize; 2]; 5] = [
    [MOVING, MOVING],
    [MOVING, FIXED],
    [MOVING, FIXED_SENSORS],
    [FIXED_SENSORS, FIXED],
    [FIXED_SENSORS, FIXED_SENSORS],
];

/// The trees of a broad phase, by their positions.
pub(super) const MOVING: usize = 0;
pub(super) const FIXED: usize = 1;
/// Fixed sensors are kept apart, so that the rest of the fixed world is never searched against itself.
pub(super) const FIXED_SENSORS: usize = 2;

/// All of a proxy but its box.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub(super) struct Record {
    pub handle: Handle,
    pub category: u64,
    pub mask: u64,
    pub group: u32,
    pub fixed: bool,
    pub sensor: bool,
    /// Whether it is on the list of what the next step looks at.
    pub changed: bool,
    pub stage: Stage,
}

/// How far a proxy is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    /// No step has seen it, so no event names it.
    New,
    Stepped,
    Removed,
}

/// The boxes of a proxy. Two proxies whose boxes overlapped before have been paired or turned down already.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub(super) struct Motion<B: Space> {
    /// Nowhere, once it is removed.
    pub now: B,
    /// At the last step, or nowhere if all its pairs are to be decided anew.
    pub before: B,
    alignment: [B::PairAlignment; 0],
}

const _: () = assert!(size_of::<Record>() == 32);

impl Record {
    /// Whether the filters allow a pair, and this side is to report it. If each changed proxy searches for itself,
    /// two of them find each other, and one finds itself.
    #[inline(always)]
    pub fn claims(&self, other: &Self, finds_twice: bool) -> bool {
        let is_left_to_other = finds_twice & other.changed & (other.handle.index() <= self.handle.index());
        self.filter().allows(&other.filter()) & !is_left_to_other
    }

    /// That of an index without a proxy.
    pub const VACANT: Self = Self {
        handle: Handle::DANGLING,
        category: 0,
        mask: 0,
        group: 0,
        fixed: false,
        sensor: false,
        changed: false,
        stage: Stage::Removed,
    };

    pub fn new<B>(handle: Handle, proxy: &Proxy<B>) -> Self {
        let &Proxy { fixed, sensor, filter: Filter { category, mask, group }, .. } = proxy;
        Self { handle, category, mask, group, fixed, sensor, changed: false, stage: Stage::New }
    }

    #[inline]
    pub fn is_removed(&self) -> bool {
        self.stage == Stage::Removed
    }

    #[inline]
    pub fn filter(&self) -> Filter {
        Filter { category: self.category, mask: self.mask, group: self.group }
    }

    /// The tree that it is in.
    #[inline]
    pub fn tree(&self) -> usize {
        match (self.fixed, self.sensor) {
            (false, _) => MOVING,
            (true, false) => FIXED,
            (true, true) => FIXED_SENSORS,
        }
    }
}

impl<B: Space> Motion<B> {
    #[inline]
    pub fn new(now: B, before: B) -> Self {
        Self { now, before, alignment: [] }
    }

    /// That of a proxy whose pairs are all to be decided.
    #[inline]
    pub fn anew(now: B) -> Self {
        Self::new(now, B::nowhere())
    }

    #[inline]
    pub fn gone() -> Self {
        Self::anew(B::nowhere())
    }

    /// Whether a live pair of the two goes on without being asked about.
    #[inline(always)]
    pub fn stays_with(&self, other: &Self) -> bool {
        self.now.overlaps(&other.now) & self.has_met(other)
    }

    /// Whether the pair of the two was decided at an earlier step.
    #[inline(always)]
    pub fn has_met(&self, other: &Self) -> bool {
        self.before.overlaps(&other.before)
    }
}
