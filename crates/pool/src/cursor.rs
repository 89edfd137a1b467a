//! The crate's one atomic: how far threads have got along a sequence of indices.
//!
//! The sequence cannot change while it is shared, and holds no index twice. So a compare-and-swap that succeeds
//! has claimed its index alone, with no ABA problem. No data is published through it, so relaxed order is enough.

use crate::slot::END;

/// The index that was claimed last, or `END` if none was.
pub(crate) struct Cursor(Word);

#[cfg(all(target_has_atomic = "32", not(all(test, loom))))]
type Word = core::sync::atomic::AtomicU32;

/// loom's atomics cannot be made in a `const fn`.
#[cfg(all(test, loom))]
type Word = std::sync::LazyLock<loom::sync::atomic::AtomicU32>;

/// Nothing can be claimed on such a target, but a pool is still `Sync`.
#[cfg(not(target_has_atomic = "32"))]
type Word = u32;

#[cfg(target_has_atomic = "32")]
use core::sync::atomic::Ordering::Relaxed;

#[cfg(target_has_atomic = "32")]
impl Cursor {
    #[inline]
    pub fn last(&self) -> u32 {
        self.0.load(Relaxed)
    }

    /// Claims the index that `after` gives for the last one. It retries only when another thread got ahead.
    #[inline]
    pub fn claim(&self, after: impl Fn(u32) -> Option<u32>) -> Option<u32> {
        self.0.fetch_update(Relaxed, Relaxed, &after).ok().and_then(after)
    }
}

#[cfg(all(target_has_atomic = "32", not(all(test, loom))))]
impl Cursor {
    pub const fn new() -> Self {
        Self(Word::new(END))
    }

    /// `last`, as a plain load that the compiler may move out of a loop.
    #[inline]
    pub fn get(&mut self) -> u32 {
        *self.0.get_mut()
    }

    #[inline]
    pub fn set(&mut self, last: u32) {
        *self.0.get_mut() = last;
    }
}

#[cfg(all(test, loom))]
impl Cursor {
    pub const fn new() -> Self {
        Self(Word::new(|| loom::sync::atomic::AtomicU32::new(END)))
    }

    pub fn get(&mut self) -> u32 {
        self.last()
    }

    pub fn set(&mut self, last: u32) {
        self.0.store(last, Relaxed);
    }
}

#[cfg(not(target_has_atomic = "32"))]
impl Cursor {
    pub const fn new() -> Self {
        Self(END)
    }

    pub fn last(&self) -> u32 {
        self.0
    }

    pub fn get(&mut self) -> u32 {
        self.0
    }

    pub fn set(&mut self, last: u32) {
        self.0 = last;
    }
}

impl Clone for Cursor {
    fn clone(&self) -> Self {
        let mut copy = Self::new();
        copy.set(self.last());
        copy
    }
}
