//! What the broad phase knows of one object.

use quadrille_pool::Handle;

use crate::storage::filter::Filter;
use crate::support::error::Error;

/// A face's `Proxy`, as the core sees it.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Proxy<B> {
    pub aabb: B,
    pub fixed: bool,
    pub sensor: bool,
    pub filter: Filter,
}

/// All of a proxy but its box and its filter.
#[derive(Clone, Copy, Debug)]
pub(super) struct Record {
    /// That of its handle.
    pub generation: u32,
    /// For a proxy that has moved far, the position of its earlier box in the list of those.
    pub far_box: u32,
    pub fixed: bool,
    pub sensor: bool,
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

impl Record {
    /// In place of a far box: the proxy's leaf knows where it was at the last step.
    const SETTLED: u32 = u32::MAX;

    /// In place of a far box: the proxy is new, renewed or removed, so all its pairs are to be decided.
    pub const NO_EARLIER_BOX: u32 = u32::MAX - 1;

    /// The record of an index without a proxy.
    pub const VACANT: Self =
        Self { generation: 0, far_box: Self::SETTLED, fixed: false, sensor: false, stage: Stage::Removed };

    /// The record of a settled proxy.
    #[inline]
    pub fn new<B>(handle: Handle, proxy: &Proxy<B>, stage: Stage) -> Self {
        Self {
            generation: handle.generation(),
            fixed: proxy.fixed,
            sensor: proxy.sensor,
            stage,
            ..Self::VACANT
        }
    }

    #[inline]
    pub fn is_removed(&self) -> bool {
        self.stage == Stage::Removed
    }

    #[inline]
    pub fn is_settled(&self) -> bool {
        self.far_box == Self::SETTLED
    }

    /// Whether it has been amended or refiltered since a step saw it.
    #[inline]
    pub fn is_renewed(&self) -> bool {
        self.far_box == Self::NO_EARLIER_BOX && self.stage == Stage::Stepped
    }

    /// Call when a step has seen it.
    #[inline]
    pub fn settle(&mut self) {
        self.far_box = Self::SETTLED;
        if self.stage == Stage::New {
            self.stage = Stage::Stepped;
        }
    }
}

/// The index of a proxy that is still here.
#[inline(always)]
pub(super) fn find(records: &[Record], handle: Handle) -> Result<usize, Error> {
    match records.get(handle.index() as usize) {
        Some(record) if (record.generation == handle.generation()) & !record.is_removed() => {
            Ok(handle.index() as usize)
        }
        _ => Err(Error::StaleHandle(handle)),
    }
}

/// The handle of the last proxy with an index. It cannot panic, so a caller who does not use it does not pay for it.
#[inline(always)]
pub(super) fn handle_at(records: &[Record], index: u32) -> Handle {
    let generation = records.get(index as usize).map_or(0, |record| record.generation);
    Handle::from_bits(u64::from(index) << 32 | u64::from(generation)).unwrap_or(Handle::DANGLING)
}
