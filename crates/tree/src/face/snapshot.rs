//! The public calls that save a broad phase in memory, and roll it back.

use core::fmt;

use super::Aabb;
use super::broad::BroadPhase;
use crate::broad::copy::Saved;

/// A state of a [`BroadPhase`], to roll back to. Keep as many as you like, and save into them again and again.
///
/// Saving and restoring copy only what differs between the two sides, however old the snapshot is. Snapshots of one
/// broad phase share the memory of what has not changed between them, such as a level; only the values are in each.
/// Once the target has been as large, they allocate only to replace shared memory that has changed. A new snapshot holds
/// an empty broad phase.
///
/// ```
/// use quadrille::{Aabb, BroadPhase, Proxy, Snapshot};
///
/// let (mut broad, mut snapshot) = (BroadPhase::new(), Snapshot::new());
/// let player = broad.insert(Proxy::moving(Aabb::default()), 100)?;
/// broad.save(&mut snapshot);
///
/// broad[player] -= 30;
/// broad.restore(&snapshot);
/// assert_eq!(broad[player], 100);
/// # Ok::<(), quadrille::Error>(())
/// ```
#[derive(Clone)]
pub struct Snapshot<T> {
    core: Saved<Aabb, T>,
}

impl<T> Snapshot<T> {
    /// That of an empty broad phase. It does not allocate.
    pub fn new() -> Self {
        Self { core: Saved::new() }
    }

    /// The bytes that it holds, with its share of what other snapshots hold too.
    pub fn bytes(&self) -> usize {
        self.core.bytes()
    }
}

impl<T: Copy> Snapshot<T> {
    /// Makes it that of an empty broad phase, and keeps the memory.
    pub fn clear(&mut self) {
        BroadPhase::new().save(self);
    }

    /// Gives back spare capacity.
    pub fn shrink_to_fit(&mut self) {
        self.core.shrink_to_fit();
    }
}

/// Rollback. For values that are not `Copy`, there is [`clone_from`](Clone::clone_from), which copies them all.
impl<T: Copy> BroadPhase<T> {
    /// Replaces `snapshot` with the present state, edits since the last step included.
    pub fn save(&mut self, snapshot: &mut Snapshot<T>) {
        self.core.save(&mut snapshot.core);
    }

    /// Goes back to a saved state, from which the same calls give the same handles, pair ids and events. It may be
    /// that of another broad phase.
    pub fn restore(&mut self, snapshot: &Snapshot<T>) {
        self.core.restore(&snapshot.core);
    }
}

impl<T> Default for Snapshot<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for Snapshot<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("len", &self.core.len()).finish_non_exhaustive()
    }
}
