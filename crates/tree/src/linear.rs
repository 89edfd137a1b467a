//! The linear layout: a tree over a slice of boxes, packed in Morton order.

use alloc::vec::Vec;
use core::fmt;
use core::ops::ControlFlow;

use crate::arena::Arena;
use crate::buffer::reserved;
use crate::build::{Builder, LeafPlan, Plan, refit};
use crate::decay::Decay;
use crate::layout::Spacing;
use crate::view::View;
use crate::workers::Workers;
use crate::{Aabb, Error, Neighbors, Pairs, Stats, pairs, query, validate};

const ENTITIES_A_TASK: usize = 2048;

/// A quadtree over a slice of boxes, packed in Morton order. Ids are positions in the slice.
///
/// Give it the slice every frame with [`refresh`](Self::refresh). It keeps its memory, so a warm frame
/// allocates nothing. A `par_` call gives the same tree and the same order as its serial twin.
///
/// ```
/// use quadrille::{Aabb, LinearQuadtree};
///
/// let tiles: Vec<Aabb> = (0..100).map(|i| Aabb::from_position_size([i as f32, 0.0], [1.0, 1.0])).collect();
/// let mut tree = LinearQuadtree::new();
/// tree.rebuild(&tiles)?;
///
/// let mut hits = Vec::new();
/// tree.query(Aabb::new([10.5, 0.0], [11.5, 1.0]), &mut hits);
/// hits.sort();
/// assert_eq!(hits, [10, 11]);
/// # Ok::<(), quadrille::Error>(())
/// ```
#[derive(Clone)]
pub struct LinearQuadtree {
    arena: Arena<u32>,
    leaves: Vec<LeafPlan>,
    decay: Decay,
    builder: Builder,
    leaf_bounds: Vec<Aabb>,
}

impl LinearQuadtree {
    /// An empty tree. It does not allocate.
    pub fn new() -> Self {
        let (leaves, decay, builder, leaf_bounds) = Default::default();
        Self { arena: Arena::new(), leaves, decay, builder, leaf_bounds }
    }

    /// The number of boxes.
    pub fn len(&self) -> usize {
        self.view().geometry.len()
    }

    /// Whether there are no boxes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Builds the tree from scratch.
    ///
    /// # Errors
    ///
    /// If a box is not [valid](Aabb::is_valid), or there are too many. The tree is then unchanged.
    pub fn rebuild(&mut self, boxes: &[Aabb]) -> Result<(), Error> {
        self.load(Workers::Serial, boxes, false)
    }

    /// Brings the tree up to date: refits it to the boxes, and rebuilds it when that pays.
    ///
    /// Any slice is right. It is fastest when each box is near where the same position was last time.
    ///
    /// # Errors
    ///
    /// As for [`rebuild`](Self::rebuild).
    pub fn refresh(&mut self, boxes: &[Aabb]) -> Result<(), Error> {
        self.load(Workers::Serial, boxes, true)
    }

    /// Replaces `pairs` with every two boxes that overlap, lower id first.
    ///
    /// # Errors
    ///
    /// If there are more than the limit of `pairs`.
    pub fn pairs(&self, pairs: &mut Pairs) -> Result<(), Error> {
        pairs::within(self.view()).collect(Workers::Serial, pairs)
    }

    /// Calls `visit` on what [`pairs`](Self::pairs) would list, in its order, until `visit` breaks.
    pub fn visit_pairs<B>(&self, mut visit: impl FnMut(u32, u32) -> ControlFlow<B>) -> ControlFlow<B> {
        pairs::within(self.view()).visit(Workers::Serial, &mut Pairs::new(), |[a, b]| visit(a, b))
    }

    /// The per-entity pass: calls `visit` with each id, its element of `items`, and its neighbours.
    ///
    /// The neighbours of a box are the others that overlap it once it is [expanded](Aabb::expanded) by `margin`.
    ///
    /// ```
    /// use quadrille::{Aabb, LinearQuadtree, Neighbors};
    ///
    /// let birds = [[0.0, 0.0], [1.0, 0.0], [2.0, 0.0], [9.0, 9.0]];
    /// let mut tree = LinearQuadtree::new();
    /// tree.refresh(&birds.map(Aabb::from_point))?;
    ///
    /// let mut crowding = [0; 4];
    /// tree.neighbors(1.5, &mut Neighbors::new(), &mut crowding, |_, crowding, near| *crowding = near.len())?;
    /// assert_eq!(crowding, [1, 2, 1, 0]);
    /// # Ok::<(), quadrille::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `items` is not as long as the tree, `margin` is negative or NaN, or there are more neighbours than
    /// the limit of `scratch`. `visit` is then not called at all.
    pub fn neighbors<T>(
        &self,
        margin: f32,
        scratch: &mut Neighbors,
        items: &mut [T],
        mut visit: impl FnMut(u32, &mut T, &[u32]),
    ) -> Result<(), Error> {
        self.list_neighbors(Workers::Serial, margin, scratch, items.len())?;
        items.iter_mut().enumerate().for_each(|(id, item)| visit(id as u32, item, scratch.of(id)));
        Ok(())
    }

    /// Replaces `hits` with the ids of the boxes that overlap `window`.
    ///
    /// The window may be infinite. One with a NaN, or with `min` above `max`, finds nothing.
    pub fn query(&self, window: Aabb, hits: &mut Vec<u32>) {
        query::window(self.view(), window, hits);
    }

    /// The tree's size and shape.
    pub fn stats(&self) -> Stats {
        let scratch = self.builder.reserved() + reserved(&self.leaves) + reserved(&self.leaf_bounds);
        Stats::of(self.view(), size_of_val(&self.leaves[..]), self.arena.reserved() + scratch)
    }

    /// Checks every invariant, in linear time.
    ///
    /// # Errors
    ///
    /// With the first that is broken, which would be a bug in this crate.
    pub fn validate(&self) -> Result<(), Error> {
        validate::validate_packed(self.view())
    }

    #[inline]
    pub(crate) fn view(&self) -> View<'_, u32> {
        self.arena.view(Spacing::Packed)
    }

    fn load(&mut self, workers: Workers, boxes: &[Aabb], keep_shape: bool) -> Result<(), Error> {
        let workers = workers.for_boxes(boxes.len());
        let centers = self.builder.check(workers, boxes)?;
        if keep_shape && boxes.len() == self.len() {
            let (count, leaf) = (self.leaves.len(), |leaf: usize| self.leaves[leaf].link);
            self.decay.before_refit(self.arena.view(Spacing::Packed).geometry, count, leaf);
            refit(workers, &mut self.arena, &self.leaves, boxes, &mut self.leaf_bounds);
            if !self.decay.is_due(self.arena.view(Spacing::Packed).geometry, count, leaf) {
                return Ok(());
            }
        }

        self.arena.resize_slots(boxes.len(), 0);
        self.arena.nodes.clear();
        let mut plan = Plan {
            branches: core::mem::take(&mut self.arena.branches),
            leaves: core::mem::take(&mut self.leaves),
        };
        self.builder.plan(workers, boxes, &centers, &mut plan, &mut self.arena.ids[..boxes.len()]);
        (self.arena.branches, self.leaves, self.decay) = (plan.branches, plan.leaves, Decay::default());
        refit(workers, &mut self.arena, &self.leaves, boxes, &mut self.leaf_bounds);
        Ok(())
    }

    fn list_neighbors(
        &self,
        workers: Workers,
        margin: f32,
        lists: &mut Neighbors,
        items: usize,
    ) -> Result<(), Error> {
        if items != self.len() {
            return Err(Error::LengthMismatch { expected: self.len(), found: items });
        }
        lists.find(workers, self.view(), margin)
    }
}

/// The parallel calls. They run in the current rayon pool, and stay on the calling thread when the input is
/// too small to gain. Their errors are those of their serial twins.
#[cfg(feature = "parallel")]
impl LinearQuadtree {
    /// [`rebuild`](Self::rebuild), in parallel.
    pub fn par_rebuild(&mut self, boxes: &[Aabb]) -> Result<(), Error> {
        self.load(Workers::Rayon, boxes, false)
    }

    /// [`refresh`](Self::refresh), in parallel.
    pub fn par_refresh(&mut self, boxes: &[Aabb]) -> Result<(), Error> {
        self.load(Workers::Rayon, boxes, true)
    }

    /// [`pairs`](Self::pairs), in parallel.
    pub fn par_pairs(&self, pairs: &mut Pairs) -> Result<(), Error> {
        pairs::within(self.view()).collect(Workers::Rayon, pairs)
    }

    /// [`visit_pairs`](Self::visit_pairs), with the search in parallel and `visit` on the calling thread.
    ///
    /// `scratch` holds a bounded number of pairs on their way, whatever its limit, and is left empty.
    pub fn par_visit_pairs<B>(
        &self,
        scratch: &mut Pairs,
        mut visit: impl FnMut(u32, u32) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        pairs::within(self.view()).visit(Workers::Rayon, scratch, |[a, b]| visit(a, b))
    }

    /// [`neighbors`](Self::neighbors), in parallel.
    pub fn par_neighbors<T: Send>(
        &self,
        margin: f32,
        scratch: &mut Neighbors,
        items: &mut [T],
        visit: impl Fn(u32, &mut T, &[u32]) + Sync,
    ) -> Result<(), Error> {
        // An entity is several times the work of a box in the other passes.
        let workers = Workers::Rayon.for_boxes(2 * items.len());
        self.list_neighbors(workers, margin, scratch, items.len())?;
        workers.run(
            items.chunks_mut(ENTITIES_A_TASK).zip((0..).step_by(ENTITIES_A_TASK)),
            |(items, first)| {
                items.iter_mut().zip(first..).for_each(|(item, id)| visit(id as u32, item, scratch.of(id)));
            },
        );
        Ok(())
    }
}

impl Default for LinearQuadtree {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for LinearQuadtree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LinearQuadtree").field("len", &self.len()).finish_non_exhaustive()
    }
}
