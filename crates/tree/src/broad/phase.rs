//! A whole broad phase: the proxies, and the caller's values, which outlive them while events may name them.

use alloc::boxed::Box;
use alloc::vec::Vec;

use quadrille_pool::{Handle, Pool};

use crate::broad::copy::MadeArrays;
use crate::broad::proxy::{Proxy, Stage};
use crate::broad::state::Proxies;
use crate::geometry::bounds::Bounds;
use crate::geometry::space::Space;
use crate::query::search::Search;
use crate::storage::stamps::{Clock, Stamps};
use crate::storage::stats::Stats;
use crate::support::buffer::reserved;
use crate::support::error::{Error, ensure};
use crate::support::limits::MAX_OBJECTS;

pub(crate) struct Phase<B: Space, T> {
    pub search: Search<Proxies<B>, B>,
    /// Of the proxies, and of those in the two lists below.
    pub values: Pool<T>,
    /// Removed since the last step.
    pub(super) removed: Vec<Handle>,
    /// Removed before the last step, whose events may name them.
    pub(super) reported: Vec<Handle>,
    pub(super) value_stamps: Stamps<8>,
    pub(super) clock: Clock,
    /// Boxed, since most broad phases are never saved.
    pub(super) made: Option<Box<MadeArrays<B>>>,
}

impl<B: Space, T> Phase<B, T> {
    pub fn new() -> Self {
        Self {
            search: Search::default(),
            values: Pool::new(),
            removed: Vec::new(),
            reported: Vec::new(),
            value_stamps: Stamps::default(),
            clock: Clock::default(),
            made: None,
        }
    }

    #[inline]
    pub fn proxies(&self) -> &Proxies<B> {
        &self.search.source
    }

    #[inline]
    pub fn proxies_mut(&mut self) -> &mut Proxies<B> {
        &mut self.search.source
    }

    /// The values, of which the caller changes at most that of one handle.
    #[inline]
    pub fn values_to_change(&mut self, handle: Handle) -> &mut Pool<T> {
        self.value_stamps.touch(handle.index() as usize);
        &mut self.values
    }

    pub fn len(&self) -> usize {
        self.values.len() - self.removed.len() - self.reported.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Handle, &T)> {
        self.values.iter().filter(|&(handle, _)| self.proxies().contains(handle))
    }

    pub fn insert(&mut self, proxy: Proxy<B>, value: T) -> Result<Handle, Error> {
        proxy.aabb.check(None)?;
        if self.len() >= MAX_OBJECTS || self.values.is_full() {
            return Err(Error::TooManyObjects);
        }
        let handle = self.values.insert(value);
        self.value_stamps.touch(handle.index() as usize);
        self.proxies_mut().insert(handle, &proxy);
        Ok(handle)
    }

    pub fn remove(&mut self, handle: Handle) -> Result<(), Error> {
        if self.proxies_mut().remove(handle)? == Stage::New {
            self.values_to_change(handle).remove(handle);
        } else {
            self.removed.push(handle);
        }
        Ok(())
    }

    /// Drops the values that no event can name any more.
    pub(super) fn drop_reported(&mut self) {
        while let Some(handle) = self.reported.pop() {
            self.values_to_change(handle).remove(handle);
        }
    }

    pub fn clear(&mut self) {
        // Should a `Drop` panic, the values that are left count as reported, and the next step drops them.
        self.removed.clear();
        self.reported.clear();
        if core::mem::needs_drop::<T>() {
            self.reported.extend(self.values.handles());
        }
        self.value_stamps.forget();
        self.proxies_mut().clear();
        self.drop_reported();
        self.values.clear();
    }

    pub fn shrink_to_fit(&mut self) {
        self.values.shrink_to_fit();
        (self.value_stamps, self.made) = Default::default();
        self.removed.shrink_to_fit();
        self.reported.shrink_to_fit();
        let last = self.iter().map(|(handle, _)| handle).chain(self.removed.iter().copied()).max();
        self.proxies_mut().shrink_to(last.map_or(0, |handle| handle.index() as usize + 1));
    }

    pub fn stats(&self) -> Stats {
        let lists = reserved(&self.removed)
            + reserved(&self.reported)
            + self.value_stamps.reserved()
            + self.made.as_ref().map_or(0, |made| made.reserved());
        self.proxies().stats(self.values.bytes_in_use(), self.values.bytes_reserved() + lists)
    }

    pub fn validate(&self) -> Result<(), Error> {
        let proxies = self.proxies();
        ensure(self.values.validate().is_ok(), "the pool is not valid")?;
        let lingers = |&handle: &Handle| self.values.contains(handle) && !proxies.contains(handle);
        ensure(self.removed.iter().chain(&self.reported).all(lingers), "a removed proxy has lost its value")?;
        ensure(
            self.iter().count() == proxies.trees.len() && self.len() == proxies.trees.len(),
            "the values and proxies differ",
        )?;
        proxies.validate()
    }
}
