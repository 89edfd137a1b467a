//! The public calls that save a broad phase in memory, and roll it back.

use core::fmt;

use super::broad::BroadPhase;

/// A state of a [`BroadPhase`], to roll back to. Keep as many as you like, and save into them again and again.
///
/// Saving and restoring copy only what differs between the two sides, however old the snapshot is. They allocate
/// nothing once the target has been as large. A new snapshot holds an empty broad phase.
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
    state: BroadPhase<T>,
}

impl<T> Snapshot<T> {
    /// That of an empty broad phase. It does not allocate.
    pub fn new() -> Self {
        Self { state: BroadPhase::new() }
    }

    /// The bytes that it holds.
    pub fn bytes(&self) -> usize {
        let stats = self.state.stats();
        stats.bytes + stats.scratch_bytes
    }
}

impl<T: Copy> Snapshot<T> {
    /// Makes it that of an empty broad phase, and keeps the memory.
    pub fn clear(&mut self) {
        self.state.restore(&Self::new());
    }

    /// Gives back spare capacity.
    pub fn shrink_to_fit(&mut self) {
        *self = self.clone();
    }
}

/// Rollback. For values that are not `Copy`, there is [`clone_from`](Clone::clone_from), which copies them all.
impl<T: Copy> BroadPhase<T> {
    /// Replaces `snapshot` with the present state, edits since the last step included.
    pub fn save(&mut self, snapshot: &mut Snapshot<T>) {
        self.core.seal();
        snapshot.state.core.copy_changes_from(&self.core);
    }

    /// Goes back to a saved state, from which the same calls give the same handles, pair ids and events. It may be
    /// that of another broad phase.
    pub fn restore(&mut self, snapshot: &Snapshot<T>) {
        self.core.copy_changes_from(&snapshot.state.core);
    }
}

impl<T> Default for Snapshot<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for Snapshot<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Snapshot").field(&self.state).finish()
    }
}
