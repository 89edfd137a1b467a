//! What a step reports.

use alloc::vec::Vec;
use core::fmt;

use super::detect::Findings;
use crate::buffer::reserved;
use crate::{DEFAULT_LIMIT, Handle};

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
#[derive(Clone)]
pub struct Changes {
    pub(super) began: Vec<Pair>,
    pub(super) ended: Vec<Pair>,
    pub(super) findings: Findings,
    pub(super) limit: usize,
}

impl Changes {
    /// No changes, with a limit of [`DEFAULT_LIMIT`] pairs.
    pub fn new() -> Self {
        Self::with_limit(DEFAULT_LIMIT)
    }

    /// No changes. A step fails if it would leave more than `limit` live pairs, or ask its predicate about more.
    pub fn with_limit(limit: usize) -> Self {
        Self { began: Vec::new(), ended: Vec::new(), findings: Findings::default(), limit }
    }

    /// Changes the limit.
    pub fn set_limit(&mut self, limit: usize) {
        self.limit = limit;
    }

    /// The pairs that began, sorted by their handles.
    pub fn began(&self) -> &[Pair] {
        &self.began
    }

    /// The pairs that ended, sorted by their handles. A removed proxy appears under its old handle.
    pub fn ended(&self) -> &[Pair] {
        &self.ended
    }

    /// The bytes that it holds, working memory included.
    pub fn bytes(&self) -> usize {
        reserved(&self.began) + reserved(&self.ended) + self.findings.reserved()
    }
}

impl Default for Changes {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Changes").field("began", &self.began).field("ended", &self.ended).finish()
    }
}
