//! What a step reports.

use alloc::borrow::ToOwned;
use alloc::vec::Vec;
use core::fmt;

use quadrille_pool::Handle;

use crate::broad::events::Events;
use crate::broad::search::Touched;
use crate::support::buffer::reserved;
use crate::support::limits::DEFAULT_LIMIT;
use crate::support::work::Work;

/// Two proxies that overlap and may pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pair {
    /// The pair's own from the step in which it begins to the one in which it ends, and not used again in
    /// that one. It is below [`pair_id_bound`](crate::BroadPhase::pair_id_bound), so it can index an array.
    pub id: u32,
    /// The lower handle.
    pub a: Handle,
    /// The higher handle.
    pub b: Handle,
}

/// The pairs that began and ended in one step.
///
/// Keep it between steps: it holds their working memory, and once that has grown a step allocates nothing.
pub struct Changes {
    /// Only the first so many of each count. The rest stay, so that a step need not write fillers first.
    pub(super) began: Vec<Pair>,
    pub(super) ended: Vec<Pair>,
    pub(super) lens: [usize; 2],
    pub(super) work: Work,
    pub(super) touched: Touched,
    /// The events that each task of a parallel search found.
    pub(super) found: Vec<Events>,
    /// The events of the step, in so many ranges of handles.
    pub(super) ranges: Vec<Events>,
    pub(super) range_count: usize,
    pub(super) limit: usize,
}

impl Changes {
    /// No changes, with a limit of [`DEFAULT_LIMIT`] pairs.
    pub fn new() -> Self {
        Self::with_limit(DEFAULT_LIMIT)
    }

    /// No changes. A step fails if it would leave more than `limit` live pairs, or ask its predicate about more.
    pub fn with_limit(limit: usize) -> Self {
        Self {
            began: Vec::new(),
            ended: Vec::new(),
            work: Work::default(),
            lens: [0; 2],
            touched: Touched::default(),
            found: Vec::new(),
            ranges: Vec::new(),
            range_count: 0,
            limit,
        }
    }

    /// Changes the limit.
    pub fn set_limit(&mut self, limit: usize) {
        self.limit = limit;
    }

    /// The pairs that began, sorted by their handles.
    pub fn began(&self) -> &[Pair] {
        &self.began[..self.lens[0]]
    }

    /// The pairs that ended, sorted by their handles. A removed proxy appears under its old handle.
    pub fn ended(&self) -> &[Pair] {
        &self.ended[..self.lens[1]]
    }

    /// What the step's search cost.
    pub fn work(&self) -> Work {
        self.work
    }

    /// Forgets the events, and keeps the memory.
    pub fn clear(&mut self) {
        self.lens = [0; 2];
        self.range_count = 0;
        self.work = Work::default();
    }

    /// Gives back spare capacity and working memory.
    pub fn shrink_to_fit(&mut self) {
        *self = self.clone();
    }

    /// The bytes that it holds, working memory included.
    pub fn bytes(&self) -> usize {
        let events = self.found.iter().chain(&self.ranges).map(Events::reserved).sum::<usize>();
        reserved(&self.began)
            + reserved(&self.ended)
            + self.touched.reserved()
            + reserved(&self.found)
            + reserved(&self.ranges)
            + events
    }
}

/// Working memory is not copied.
impl Clone for Changes {
    fn clone(&self) -> Self {
        let mut copy = Self::new();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        source.began().clone_into(&mut self.began);
        source.ended().clone_into(&mut self.ended);
        self.lens = source.lens;
        self.work = source.work();
        self.limit = source.limit;
    }
}

impl Default for Changes {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Changes").field("began", &self.began()).field("ended", &self.ended()).finish()
    }
}
