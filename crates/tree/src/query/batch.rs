//! Many queries at once: on a large tree they run in Morton order, so that each finds the last one's nodes in
//! the cache.

use alloc::vec::Vec;
use core::fmt;
use core::ops::{ControlFlow, Index};

use crate::build::builder::Builder;
use crate::geometry::bounds::Bounds;
use crate::geometry::space::{Space, precompiled};
use crate::lanes::float::{Float, FloatExt};
use crate::query::kind::Query;
use crate::query::source::Source;
use crate::support::buffer::reserved;
use crate::support::error::Error;
use crate::support::limits::{DEFAULT_LIMIT, MAX_OBJECTS};
use crate::support::lists::Lists;
use crate::support::prefetch::{is_past_cache, prefetch};
use crate::support::workers::Workers;

/// A query with some hundred answers is about as much work as this many boxes in the other passes.
const BOXES_PER_QUERY: usize = 144;
/// How many queries are fetched in one loop, so that their cache misses overlap.
const FETCHED: usize = 32;

/// Reusable answers to a batch of queries. `batch[i]` is the slice that query `i` found.
///
/// Keep it between frames: once it has grown, filling it allocates nothing.
pub struct Batch<A> {
    lists: Lists<A>,
    /// The turn of each query, which is the number of its list.
    turns: Vec<u32>,
    order: Vec<u32>,
    /// Where each query starts, as the boxes of whatever space it is in.
    positions: Vec<u64>,
    builder: Builder,
}

impl<A> Batch<A> {
    /// Room for up to [`DEFAULT_LIMIT`] answers, summed over all queries.
    pub fn new() -> Self {
        Self::with_limit(DEFAULT_LIMIT)
    }

    /// Room for up to `limit` answers, and never more than `u32::MAX`. A batch that finds more stops early
    /// with an error.
    pub fn with_limit(limit: usize) -> Self {
        let (turns, order, positions, builder) = Default::default();
        Self { lists: Lists::new(limit), turns, order, positions, builder }
    }

    /// Changes the limit.
    pub fn set_limit(&mut self, limit: usize) {
        self.lists.limit = limit;
    }

    /// The number of queries that were answered.
    pub fn len(&self) -> usize {
        self.turns.len()
    }

    /// Whether there were none.
    pub fn is_empty(&self) -> bool {
        self.turns.is_empty()
    }

    /// The answers to each query, in the order of the queries.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[A]> + Clone {
        self.turns.iter().map(|&turn| self.lists.get(turn as usize))
    }

    /// Forgets the answers, and keeps the memory.
    pub fn clear(&mut self) {
        self.turns.clear();
    }

    /// Gives back spare capacity and working memory.
    pub fn shrink_to_fit(&mut self) {
        self.lists.shrink_to(self.turns.len());
        self.turns.shrink_to_fit();
        (self.order, self.positions, self.builder) = Default::default();
    }

    /// The bytes that it holds, working memory included.
    pub fn bytes(&self) -> usize {
        let order = reserved(&self.turns) + reserved(&self.order) + reserved(&self.positions);
        self.lists.reserved() + order + self.builder.reserved()
    }

    pub(crate) fn fill<B, S, Q>(&mut self, workers: Workers, source: &S, queries: &[Q]) -> Result<(), Error>
    where
        B: Space,
        S: Source<B> + Sync,
        Q: Query<S::Id, B, Answer = A> + Clone + Sync,
        A: Send,
    {
        self.turns.clear();
        if queries.len() > MAX_OBJECTS {
            return Err(Error::TooManyObjects);
        }
        self.order.clear();
        if is_past_cache::<B>(source.views().map(|view| view.geometry.len()).sum()) {
            self.sort_by_position(workers, queries.iter().map(Q::extent));
        } else {
            self.order.extend(0..queries.len() as u32);
        }

        let workers = workers.for_boxes(BOXES_PER_QUERY * queries.len());
        let grain = (queries.len() / 64).clamp(4, 1024);
        let tasks = self.order.chunks(grain).enumerate();
        self.lists.fill(workers, queries.len(), tasks, |(task, order), mut writer| {
            let mut turn = task * grain;
            for order in order.chunks(FETCHED) {
                order.iter().for_each(|&query| prefetch(queries, query as usize));
                for &query in order {
                    queries[query as usize].clone().append(source, writer.items);
                    writer.finish(turn, writer.items.len())?;
                    turn += 1;
                }
            }
            ControlFlow::Continue(())
        })?;
        self.turns.resize(queries.len(), 0);
        self.order.iter().zip(0..).for_each(|(&query, turn)| self.turns[query as usize] = turn);
        Ok(())
    }

    fn sort_by_position<B: Space>(&mut self, workers: Workers, extents: impl ExactSizeIterator<Item = B>) {
        self.order.resize(extents.len(), 0);
        self.positions.resize(extents.len() * size_of::<B>() / size_of::<u64>(), 0);
        let positions: &mut [B] = bytemuck::cast_slice_mut(&mut self.positions);
        for (position, extent) in positions.iter_mut().zip(extents) {
            *position = B::from_intervals(|axis| {
                let middle = extent.middle(axis);
                [if middle.magnitude() <= B::Float::LIMIT { middle } else { B::Float::zero() }; 2]
            });
        }
        let sort = precompiled!(sort as fn(&mut Builder, Workers, &[B], &mut [u32]));
        sort(&mut self.builder, workers, positions, &mut self.order);
    }
}

fn sort<B: Space>(builder: &mut Builder, workers: Workers, positions: &[B], order: &mut [u32]) {
    let workers = workers.for_boxes(positions.len());
    builder.check(workers, positions).expect("the positions are within range");
    builder.sort(workers, positions, None, order);
}

impl<A> Default for Batch<A> {
    fn default() -> Self {
        Self::new()
    }
}

impl<A> Index<usize> for Batch<A> {
    type Output = [A];

    #[inline]
    fn index(&self, query: usize) -> &[A] {
        self.lists.get(self.turns[query] as usize)
    }
}

impl<A: fmt::Debug> fmt::Debug for Batch<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
