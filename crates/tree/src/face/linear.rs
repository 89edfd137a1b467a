//! The public calls of the linear tree.

use core::fmt;
use core::ops::Deref;

use super::{Aabb, Float, LinearTree};
use crate::pairs::neighbors::Neighbors;
use crate::query::search::Search;
use crate::storage::arena::Arena;
use crate::storage::filter::Filter;
use crate::storage::stats::Stats;
use crate::storage::validate::validate_packed;
use crate::support::error::Error;
use crate::support::workers::Workers;
use crate::trees::linear::{Linear, Load};

impl LinearTree {
    /// An empty tree. It does not allocate.
    pub fn new() -> Self {
        Self { core: Linear::default() }
    }

    /// A tree that is built once, such as that of a level. It keeps no working memory.
    ///
    /// # Errors
    ///
    /// As for [`rebuild`](Self::rebuild).
    pub fn from_boxes(boxes: &[Aabb]) -> Result<Self, Error> {
        Linear::from_boxes(boxes).map(|core| Self { core })
    }

    /// Removes every box, and keeps the memory.
    pub fn clear(&mut self) {
        self.rebuild(&[]).expect("no box is invalid");
    }

    /// Gives back spare capacity and working memory.
    pub fn shrink_to_fit(&mut self) {
        self.core.shrink_to_fit();
    }

    /// Builds the tree from scratch.
    ///
    /// # Errors
    ///
    /// If a box is not [valid](Aabb::is_valid), or there are too many. The tree is then unchanged.
    pub fn rebuild(&mut self, boxes: &[Aabb]) -> Result<(), Error> {
        self.core.load(Workers::Serial, boxes, None, Load::Rebuild)
    }

    /// Brings the tree up to date: refits it to the boxes, and rebuilds it when that pays.
    ///
    /// Any slice is right. It is fastest when each box is near where the same position was last time.
    ///
    /// # Errors
    ///
    /// As for [`rebuild`](Self::rebuild).
    pub fn refresh(&mut self, boxes: &[Aabb]) -> Result<(), Error> {
        self.core.load(Workers::Serial, boxes, None, Load::Refresh)
    }

    /// [`refresh`](Self::refresh), with a filter for each box. Pairs and neighbours are then those that the filters
    /// allow, and overlaps that they turn down cost next to nothing. [`among`](Search::among) picks by category.
    ///
    /// The filters are saved with the tree. A plain `refresh` or `rebuild` clears them.
    ///
    /// ```
    /// use quadrille::{Aabb, Filter, LinearQuadtree, Pairs};
    ///
    /// const BULLET: u64 = 1;
    /// const SHIP: u64 = 2;
    /// let filters = [Filter::new(BULLET, SHIP), Filter::new(BULLET, SHIP), Filter::new(SHIP, BULLET)];
    /// let (mut tree, mut pairs) = (LinearQuadtree::new(), Pairs::new());
    /// tree.refresh_filtered(&[Aabb::from_point([0.0, 0.0]); 3], &filters)?;
    /// tree.pairs(&mut pairs)?;
    /// assert!(pairs.len() == 2 && !pairs.contains(&[0, 1]));
    /// assert_eq!(tree.among(SHIP).any([0.0, 0.0]), Some(2));
    /// # Ok::<(), quadrille::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`rebuild`](Self::rebuild), or if the two slices differ in length.
    pub fn refresh_filtered(&mut self, boxes: &[Aabb], filters: &[Filter]) -> Result<(), Error> {
        self.core.load(Workers::Serial, boxes, Some(filters), Load::Refresh)
    }

    /// The per-entity pass: calls `visit` with each id, its element of `items`, and its neighbours.
    ///
    /// The neighbours of a box are the others that overlap it once it is [expanded](Aabb::expanded) by `margin`,
    /// and that its filter allows.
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
        margin: Float,
        scratch: &mut Neighbors,
        items: &mut [T],
        visit: impl FnMut(u32, &mut T, &[u32]),
    ) -> Result<(), Error> {
        self.core.neighbors(margin, scratch, items, visit)
    }

    /// The tree's size and shape.
    pub fn stats(&self) -> Stats {
        self.core.stats()
    }

    /// Checks every invariant, in linear time.
    ///
    /// # Errors
    ///
    /// With the first that is broken, which would be a bug in this crate.
    pub fn validate(&self) -> Result<(), Error> {
        validate_packed(self.core.view())
    }
}

/// The parallel calls. They run in the current rayon pool, and stay on the calling thread when the input is
/// too small to gain. Their errors are those of their serial twins.
#[cfg(feature = "parallel")]
impl LinearTree {
    /// [`rebuild`](Self::rebuild), in parallel.
    pub fn par_rebuild(&mut self, boxes: &[Aabb]) -> Result<(), Error> {
        self.core.load(Workers::Parallel, boxes, None, Load::Rebuild)
    }

    /// [`refresh`](Self::refresh), in parallel.
    pub fn par_refresh(&mut self, boxes: &[Aabb]) -> Result<(), Error> {
        self.core.load(Workers::Parallel, boxes, None, Load::Refresh)
    }

    /// [`refresh_filtered`](Self::refresh_filtered), in parallel.
    pub fn par_refresh_filtered(&mut self, boxes: &[Aabb], filters: &[Filter]) -> Result<(), Error> {
        self.core.load(Workers::Parallel, boxes, Some(filters), Load::Refresh)
    }

    /// [`neighbors`](Self::neighbors), in parallel.
    pub fn par_neighbors<T: Send>(
        &self,
        margin: Float,
        scratch: &mut Neighbors,
        items: &mut [T],
        visit: impl Fn(u32, &mut T, &[u32]) + Sync,
    ) -> Result<(), Error> {
        self.core.par_neighbors(margin, scratch, items, visit)
    }
}

impl Deref for LinearTree {
    type Target = Search<Arena<Aabb, u32>, Aabb>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.core.search
    }
}

/// A clone goes on as its source would. Working memory is not copied.
impl Clone for LinearTree {
    fn clone(&self) -> Self {
        let mut copy = Self::new();
        copy.clone_from(self);
        copy
    }

    /// It allocates nothing if this tree has been as large.
    fn clone_from(&mut self, source: &Self) {
        self.core.copy_from(&source.core);
    }
}

impl Default for LinearTree {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for LinearTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(Self::NAME).field("len", &self.len()).finish_non_exhaustive()
    }
}
