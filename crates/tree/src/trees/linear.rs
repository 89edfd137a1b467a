//! The linear layout: a tree over a slice of boxes, packed in Morton order.

use alloc::vec::Vec;

use crate::build::builder::Builder;
use crate::build::layers::Layers;
use crate::build::pack::{self, LeafPlan};
use crate::build::refit::Refit;
use crate::geometry::space::{Space, precompiled};
use crate::pairs::neighbors::Neighbors;
use crate::query::search::Search;
use crate::storage::arena::Arena;
use crate::storage::filter::{Filter, StoredFilter};
use crate::storage::link::{LEAF_CAPACITY, Spacing};
use crate::storage::stats::Stats;
use crate::storage::view::View;
use crate::support::buffer::reserved;
use crate::support::error::Error;
use crate::support::workers::Workers;
use crate::trees::decay::Decay;

/// Copying a tree of up to this many boxes would save some hundred bytes, and add a third to the time of its build.
const NOT_WORTH_SHRINKING: usize = 256;

#[derive(Debug, Default)]
pub(crate) struct Linear<B: Space> {
    pub search: Search<Arena<B, u32>, B>,
    leaves: Vec<LeafPlan>,
    decay: Decay<B>,
    builder: Builder,
    layers: Layers,
    leaf_bounds: Vec<B>,
}

/// Whether a tree that is given boxes may keep its shape.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Load {
    Rebuild,
    Refresh,
}

impl<B: Space> Linear<B> {
    /// The tree that these arrays, which have been validated, make up.
    #[cfg(target_endian = "little")]
    pub fn adopt(arena: Arena<B, u32>) -> Self {
        let mut leaves = Vec::new();
        for (index, node) in arena.nodes.iter().enumerate() {
            let own = node.children().filter(|(_, link)| link.is_leaf());
            leaves.extend(
                own.map(|(lane, link)| LeafPlan {
                    link,
                    place: crate::storage::link::Place::new(index, lane),
                }),
            );
        }
        leaves.sort_unstable_by_key(|leaf| leaf.link.position());
        Self { search: Search::of(arena), leaves, decay: Decay::overdue(), ..Self::default() }
    }

    /// A tree that keeps no working memory.
    pub fn from_boxes(boxes: &[B]) -> Result<Self, Error> {
        let mut tree = Self::default();
        tree.load(Workers::Serial, boxes, None, Load::Rebuild)?;
        if boxes.len() > NOT_WORTH_SHRINKING {
            tree.shrink_to_fit();
        } else {
            tree.builder = Builder::default();
        }
        Ok(tree)
    }

    #[inline]
    pub fn view(&self) -> View<'_, B, u32> {
        self.search.source.borrow()
    }

    #[inline]
    pub fn load(
        &mut self,
        workers: Workers,
        boxes: &[B],
        filters: Option<&[Filter]>,
        how: Load,
    ) -> Result<(), Error> {
        if let Some(filters) = filters.filter(|filters| filters.len() != boxes.len()) {
            return Err(Error::LengthMismatch { expected: boxes.len(), found: filters.len() });
        }
        precompiled!(
            Linear::take_boxes as fn(&mut Linear<B>, Workers, &[B], &[Filter], Load) -> Result<(), Error>
        )(self, workers, boxes, filters.unwrap_or_default(), how)
    }

    /// `filters` has one for each box, or is empty.
    fn take_boxes(
        &mut self,
        workers: Workers,
        boxes: &[B],
        filters: &[Filter],
        how: Load,
    ) -> Result<(), Error> {
        let workers = workers.for_boxes(boxes.len());
        self.builder.check(workers.for_streams(boxes.len()), boxes)?;
        let stored_filters = filters.iter().map(|&filter| StoredFilter::new(filter));
        // The shape follows the filters, so it is kept only as long as they are.
        if how == Load::Refresh
            && !boxes.is_empty()
            && boxes.len() == self.search.len()
            && stored_filters.clone().eq(self.search.source.filters.iter().copied())
        {
            // One leaf cannot decay.
            if self.leaves.len() == 1 {
                self.refit(workers, boxes);
                return Ok(());
            }
            self.decay.before_refit(self.search.source.borrow().geometry, &self.leaves);
            self.refit(workers, boxes);
            if !self.decay.is_due(self.search.source.borrow().geometry, &self.leaves) {
                return Ok(());
            }
        }

        let arena = &mut self.search.source;
        arena.resize_slots(boxes.len());
        arena.clear_filters();
        let layers = (!filters.is_empty()).then(|| {
            arena.filters.extend(stored_filters);
            self.layers.assign(filters);
            &self.layers
        });
        let order = &mut arena.ids[..boxes.len()];
        if layers.is_none() && (1..=LEAF_CAPACITY).contains(&order.len()) {
            order.iter_mut().zip(0..).for_each(|(slot, id)| *slot = id);
            pack::lone_leaf(order.len(), &mut arena.nodes, &mut arena.branches, &mut self.leaves);
        } else {
            self.builder.sort(workers, boxes, layers, order);
            self.builder.pack(&mut arena.nodes, &mut arena.branches, &mut self.leaves);
        }
        if let Some(layers) = layers {
            layers.summarize(arena, &self.leaves);
        }
        self.decay.reset();
        self.refit(workers, boxes);
        Ok(())
    }

    fn refit(&mut self, workers: Workers, boxes: &[B]) {
        let Arena { nodes, branches, coords, ids, .. } = &mut self.search.source;
        let refit = Refit { spacing: Spacing::Packed, leaves: &self.leaves, order: ids, boxes };
        refit.run(workers.for_streams(boxes.len()), nodes, branches, coords, &mut self.leaf_bounds);
    }

    pub fn neighbors<T>(
        &self,
        margin: B::Float,
        lists: &mut Neighbors,
        entities: &mut [T],
        visit: impl FnMut(u32, &mut T, &[u32]),
    ) -> Result<(), Error> {
        self.list_neighbors(Workers::Serial, margin, lists, entities.len())?;
        lists.call_back(&lists.slots, (0..).zip(entities), visit);
        Ok(())
    }

    #[cfg(feature = "parallel")]
    pub fn par_neighbors<T: Send>(
        &self,
        margin: B::Float,
        lists: &mut Neighbors,
        entities: &mut [T],
        visit: impl Fn(u32, &mut T, &[u32]) + Sync,
    ) -> Result<(), Error> {
        use crate::pairs::neighbors::ENTITIES_PER_TASK;
        let workers = Workers::Parallel.for_entities(entities.len());
        self.list_neighbors(workers, margin, lists, entities.len())?;
        let grain = workers.grain(ENTITIES_PER_TASK);
        let tasks = entities.chunks_mut(grain).zip((0..).step_by(grain));
        workers
            .run(tasks, |(entities, first)| lists.call_back(&lists.slots, (first..).zip(entities), &visit));
        Ok(())
    }

    /// Lists the neighbours of every box, for a caller who has `entities` elements to go with them.
    fn list_neighbors(
        &self,
        workers: Workers,
        margin: B::Float,
        lists: &mut Neighbors,
        entities: usize,
    ) -> Result<(), Error> {
        if entities != self.search.len() {
            return Err(Error::LengthMismatch { expected: self.search.len(), found: entities });
        }
        lists.slots.resize(entities, 0);
        self.view().ids[..entities].iter().zip(0..).for_each(|(&id, slot)| lists.slots[id as usize] = slot);
        lists.find(workers, self.view(), margin)
    }

    /// Working memory is not copied.
    pub fn copy_from(&mut self, source: &Self) {
        self.search.source.copy_from(&source.search.source);
        self.leaves.clone_from(&source.leaves);
        self.decay.copy_from(&source.decay);
    }

    pub fn shrink_to_fit(&mut self) {
        self.builder = Builder::default();
        let roomy = core::mem::take(self);
        self.copy_from(&roomy);
    }

    pub fn stats(&self) -> Stats {
        let scratch = self.builder.reserved()
            + self.layers.reserved()
            + reserved(&self.leaves)
            + reserved(&self.leaf_bounds)
            + self.decay.reserved();
        Stats::of(self.view(), size_of_val(&self.leaves[..]), self.search.source.reserved() + scratch)
    }
}
