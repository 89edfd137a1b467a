//! Everything that a tree can be asked.

use alloc::vec::Vec;
use core::cell::RefCell;
use core::convert::Infallible;
use core::marker::PhantomData;
use core::ops::ControlFlow;

use bumpalo::Bump;

use crate::geometry::d2::aabb::Aabb;
use crate::geometry::metric::Metric;
use crate::geometry::probe::{Probe, Refine};
use crate::geometry::space::Space;
use crate::pairs::list::Pairs;
use crate::pairs::pass;
use crate::query::batch::Batch;
use crate::query::kind::Query;
use crate::query::source::{Among, Filtered, Source, Traced, WholeTree};
use crate::storage::fold;
use crate::storage::part::Part;
use crate::support::error::Error;
use crate::support::work::Work;
use crate::support::workers::Workers;

/// The queries. Every tree derefs to this, so they are called on the tree itself.
///
/// | to find | pass | and get |
/// |---|---|---|
/// | what overlaps a region | an [`Aabb`], a point, a [`Circle`](crate::Circle), a [`Polygon`](crate::Polygon), or your own [`Region`](crate::Region) | ids, in the tree's order |
/// | what lies wholly in one | [`Inside`](crate::Inside) | the same |
/// | what a ray, a segment or a moving box meets | a [`Ray`](crate::Ray) | [`Hit`](crate::Hit)s, nearest first |
/// | what is near a point | a [`Nearest`](crate::Nearest) | the same |
///
/// A region may be infinite. One with a NaN, or with `min` above `max`, finds nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Search<S, B = Aabb> {
    pub(crate) source: S,
    space: PhantomData<B>,
}

impl<S, B> Search<S, B> {
    #[inline]
    pub(crate) const fn of(source: S) -> Self {
        Self { source, space: PhantomData }
    }
}

impl<B: Space, S: Source<B>> Search<S, B> {
    /// Replaces the contents of `answers` with what the query finds.
    #[inline]
    pub fn query<Q: Query<S::Id, B>>(&self, query: Q, answers: &mut Vec<Q::Answer>) {
        answers.clear();
        query.append(&self.source, answers);
    }

    /// What [`query`](Self::query) finds, as a slice in an arena that lives for a frame.
    pub fn query_in<'b, Q: Query<S::Id, B>>(&self, query: Q, arena: &'b Bump) -> &'b mut [Q::Answer] {
        let mut answers = bumpalo::collections::Vec::new_in(arena);
        let ControlFlow::Continue(()) = self.visit::<Q, Infallible>(query, |answer| {
            answers.push(answer);
            ControlFlow::Continue(())
        });
        answers.into_bump_slice_mut()
    }

    /// Calls `visit` on what [`query`](Self::query) would list, in its order, until `visit` breaks.
    ///
    /// ```
    /// use std::ops::ControlFlow::{Break, Continue};
    /// use quadrille::{Aabb, LinearQuadtree, Ray};
    ///
    /// let (armor, mut energy) = ([2, 5, 1], 6);
    /// let mut tree = LinearQuadtree::new();
    /// tree.rebuild(&[[1.0, 0.0], [2.0, 0.0], [3.0, 0.0]].map(Aabb::from_point))?;
    /// let stuck_in = tree.visit(Ray::new([0.0, 0.0], [1.0, 0.0]), |hit| {
    ///     energy -= armor[hit.id as usize];
    ///     if energy > 0 { Continue(()) } else { Break(hit.id) }
    /// });
    /// assert_eq!(stuck_in, Break(1));
    /// # Ok::<(), quadrille::Error>(())
    /// ```
    #[inline]
    pub fn visit<Q: Query<S::Id, B>, R>(
        &self,
        query: Q,
        visit: impl FnMut(Q::Answer) -> ControlFlow<R>,
    ) -> ControlFlow<R> {
        query.visit(&self.source, visit)
    }

    /// One of the answers that [`query`](Self::query) would list, whichever is quickest to find.
    #[inline]
    pub fn any<Q: Query<S::Id, B>>(&self, query: Q) -> Option<Q::Answer> {
        query.any(&self.source)
    }

    /// The nearest hit of a [`Ray`](crate::Ray) or a [`Nearest`](crate::Nearest).
    #[inline]
    pub fn closest<M: Metric<Space = B>, F: Refine<S::Id, B::Float>>(
        &self,
        probe: Probe<M, F>,
    ) -> Option<B::Hit<S::Id>> {
        probe.closest(&self.source)
    }

    /// Runs many queries in an order that suits the cache, and answers them in the order given.
    ///
    /// ```
    /// use quadrille::{Aabb, Batch, LinearQuadtree, Ray};
    ///
    /// let (mut tree, mut hits) = (LinearQuadtree::new(), Batch::new());
    /// tree.rebuild(&[[1.0, 0.0], [2.0, 0.0]].map(Aabb::from_point))?;
    /// let rays = [[1.0, 0.0], [0.0, 1.0]].map(|direction| Ray::new([0.0, 0.0], direction).take(1));
    /// tree.batch(&rays, &mut hits)?;
    /// assert_eq!((hits[0][0].id, hits[1].len()), (0, 0));
    /// # Ok::<(), quadrille::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If there are more answers than the limit of `answers`, or more queries than a tree holds objects.
    pub fn batch<Q>(&self, queries: &[Q], answers: &mut Batch<Q::Answer>) -> Result<(), Error>
    where
        S: Sync,
        Q: Query<S::Id, B> + Clone + Sync,
    {
        answers.fill(Workers::Serial, &self.source, queries)
    }

    /// [`batch`](Self::batch), in parallel.
    #[cfg(feature = "parallel")]
    pub fn par_batch<Q>(&self, queries: &[Q], answers: &mut Batch<Q::Answer>) -> Result<(), Error>
    where
        S: Sync,
        Q: Query<S::Id, B> + Clone + Sync,
    {
        answers.fill(Workers::Parallel, &self.source, queries)
    }

    /// The same queries, on only the objects that `keep` accepts.
    ///
    /// ```
    /// use quadrille::{Aabb, LinearQuadtree, Nearest};
    ///
    /// let mut tree = LinearQuadtree::new();
    /// tree.rebuild(&[[0.0, 0.0], [3.0, 4.0]].map(Aabb::from_point))?;
    /// let other = tree.filtered(|id| id != 0).closest(Nearest::new([0.0, 0.0], 1));
    /// assert_eq!(other.map(|hit| hit.distance), Some(5.0));
    /// # Ok::<(), quadrille::Error>(())
    /// ```
    pub fn filtered<F: Fn(S::Id) -> bool>(&self, keep: F) -> Search<Filtered<'_, S, F>, B> {
        Search::of(Filtered { source: &self.source, keep })
    }

    /// The same queries, which report each node and leaf whose boxes they test. Other queries pay nothing.
    pub fn traced<F: FnMut(Part<'_, S::Id, B>)>(&self, report: F) -> Search<Traced<'_, S, F>, B> {
        Search::of(Traced { source: &self.source, report: RefCell::new(report) })
    }

    /// Shows `enter` the nodes and leaves depth first, each with its depth, and skips what lies below a
    /// node for which it gives `false`. It is not [`filtered`](Self::filtered).
    pub fn walk<'a>(&'a self, mut enter: impl FnMut(Part<'a, S::Id, B>, usize) -> bool) {
        for view in self.source.views() {
            view.geometry.walk(|link, depth| enter(Part::unplaced(view, link), depth));
        }
    }
}

impl<B: Space, S: WholeTree<B>> Search<S, B> {
    /// The number of objects.
    pub fn len(&self) -> usize {
        self.source.view().geometry.len()
    }

    /// Whether there are no objects.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A box around all the objects, if there are any. After edits it may be larger than it need be.
    pub fn bounds(&self) -> Option<B> {
        (!self.is_empty()).then(|| self.source.view().geometry.nodes[0].get(0))
    }

    /// The part that holds all the others, unless the tree is empty.
    pub fn root(&self) -> Option<Part<'_, S::Id, B>> {
        Part::root(self.source.view())
    }

    /// Replaces `values` with one for each node and leaf, at its [`index`](Part::index), worked out from the leaves up.
    ///
    /// `value_of` gets a part and the values of its children, of which a leaf has none. About a third of the
    /// indices have no part, and hold the default.
    ///
    /// ```
    /// use quadrille::{Aabb, LinearQuadtree};
    ///
    /// let masses = [2.0; 100];
    /// let tree = LinearQuadtree::from_boxes(&Vec::from_iter((0..100).map(|i| Aabb::from_point([i as f32, 0.0]))))?;
    /// let mut totals = Vec::new();
    /// tree.fold(&mut totals, |part, below: &[f32]| {
    ///     part.boxes().map(|(id, _)| masses[id as usize]).sum::<f32>() + below.iter().sum::<f32>()
    /// });
    /// assert_eq!(tree.root().map(|root| totals[root.index()]), Some(200.0));
    /// # Ok::<(), quadrille::Error>(())
    /// ```
    pub fn fold<'a, V: Default>(
        &'a self,
        values: &mut Vec<V>,
        value_of: impl FnMut(Part<'a, S::Id, B>, &[V]) -> V,
    ) {
        fold::fold(self.source.view(), values, value_of);
    }

    /// Replaces `pairs` with every two objects that overlap and that their filters allow, lower id first.
    ///
    /// # Errors
    ///
    /// If there are more than the limit of `pairs`.
    pub fn pairs(&self, pairs: &mut Pairs<[S::Id; 2]>) -> Result<(), Error> {
        pass::within(self.source.view()).collect(Workers::Serial, pairs)
    }

    /// [`pairs`](Self::pairs) for boxes whose nearest points are at most `distance` apart, in a straight line.
    ///
    /// It loses no pair to rounding. It may add one that is farther apart by less than 1e-15 of the distance.
    ///
    /// ```
    /// use quadrille::{Aabb, LinearQuadtree, Pairs};
    ///
    /// let particles = [[0.0, 0.0], [3.0, 4.0], [-4.0, -4.0]].map(Aabb::from_point);
    /// let mut pairs = Pairs::new();
    /// LinearQuadtree::from_boxes(&particles)?.pairs_within(5.0, &mut pairs)?;
    /// assert_eq!(pairs[..], [[0, 1]]);
    /// # Ok::<(), quadrille::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `distance` is negative or NaN, or there are more pairs than the limit of `pairs`.
    pub fn pairs_within(&self, distance: B::Float, pairs: &mut Pairs<[S::Id; 2]>) -> Result<(), Error> {
        pass::within(self.source.view()).up_to(distance)?.collect(Workers::Serial, pairs)
    }

    /// Calls `visit` on what [`pairs`](Self::pairs) would list, in its order, until `visit` breaks.
    pub fn visit_pairs<R>(&self, mut visit: impl FnMut(S::Id, S::Id) -> ControlFlow<R>) -> ControlFlow<R> {
        pass::within(self.source.view()).visit(Workers::Serial, &mut Pairs::new(), |[a, b]| visit(a, b))
    }

    /// Runs the search of [`pairs`](Self::pairs), and gives what it cost in place of the pairs.
    pub fn pair_work(&self) -> Work {
        pass::within(self.source.view()).work()
    }

    /// Replaces `pairs` with every object of this tree and object of `other` that overlap. Filters count as in
    /// [`pairs`](Self::pairs), and the objects of a tree that was given none have the default.
    ///
    /// # Errors
    ///
    /// If there are more than the limit of `pairs`.
    pub fn pairs_with<O: WholeTree<B>>(
        &self,
        other: &Search<O, B>,
        pairs: &mut Pairs<(S::Id, O::Id)>,
    ) -> Result<(), Error> {
        pass::between(self.source.view(), other.source.view()).collect(Workers::Serial, pairs)
    }

    /// Calls `visit` on what [`pairs_with`](Self::pairs_with) would list, in its order, until `visit` breaks.
    pub fn visit_pairs_with<O: WholeTree<B>, R>(
        &self,
        other: &Search<O, B>,
        mut visit: impl FnMut(S::Id, O::Id) -> ControlFlow<R>,
    ) -> ControlFlow<R> {
        pass::between(self.source.view(), other.source.view()).visit(
            Workers::Serial,
            &mut Pairs::new(),
            |(a, b)| visit(a, b),
        )
    }
}

impl<B: Space, S: WholeTree<B, Id = u32>> Search<S, B> {
    /// The same queries, on the boxes of a linear tree whose category has a bit of `mask`. A full mask takes them all.
    ///
    /// Subtrees without such a box are not entered.
    #[inline]
    pub fn among(&self, mask: u64) -> Search<Among<'_, B>, B> {
        Search::of(Among { view: self.source.view(), mask })
    }
}

/// The parallel calls. They run in the current rayon pool, and stay on the calling thread when the input is
/// too small to gain. Their results and errors are those of their serial twins.
#[cfg(feature = "parallel")]
impl<B: Space, S: WholeTree<B>> Search<S, B> {
    /// [`pairs`](Self::pairs), in parallel.
    pub fn par_pairs(&self, pairs: &mut Pairs<[S::Id; 2]>) -> Result<(), Error> {
        pass::within(self.source.view()).collect(Workers::Parallel, pairs)
    }

    /// [`pairs_within`](Self::pairs_within), in parallel.
    pub fn par_pairs_within(&self, distance: B::Float, pairs: &mut Pairs<[S::Id; 2]>) -> Result<(), Error> {
        pass::within(self.source.view()).up_to(distance)?.collect(Workers::Parallel, pairs)
    }

    /// [`fold`](Self::fold), in parallel.
    pub fn par_fold<'a, V: Default + Send>(
        &'a self,
        values: &mut Vec<V>,
        value_of: impl Fn(Part<'a, S::Id, B>, &[V]) -> V + Sync,
    ) {
        fold::fold_in_parallel(self.source.view(), values, value_of);
    }

    /// [`visit_pairs`](Self::visit_pairs), with the search in parallel and `visit` on the calling thread.
    ///
    /// `scratch` holds a bounded number of pairs on their way, whatever its limit, and is left empty.
    pub fn par_visit_pairs<R>(
        &self,
        scratch: &mut Pairs<[S::Id; 2]>,
        mut visit: impl FnMut(S::Id, S::Id) -> ControlFlow<R>,
    ) -> ControlFlow<R> {
        pass::within(self.source.view()).visit(Workers::Parallel, scratch, |[a, b]| visit(a, b))
    }

    /// [`pairs_with`](Self::pairs_with), in parallel.
    pub fn par_pairs_with<O: WholeTree<B>>(
        &self,
        other: &Search<O, B>,
        pairs: &mut Pairs<(S::Id, O::Id)>,
    ) -> Result<(), Error> {
        pass::between(self.source.view(), other.source.view()).collect(Workers::Parallel, pairs)
    }
}
