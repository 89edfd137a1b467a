//! The questions that the tools ask, as one type.

use quadrille::Aabb;
use quadrille::generic::{Line, Point, Probe, Search, Source};

use crate::face::Face;

/// A query of any kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Query<B: Face = Aabb> {
    /// The boxes that overlap a box.
    Window(B),
    /// The boxes within a radius of a centre: in 3D, a sphere.
    Circle(B::Point, B::Float),
    /// Every box on a ray from an origin in a direction.
    Ray(B::Point, B::Point),
    /// So many boxes nearest to a point.
    Nearest(B::Point, usize),
}

/// What a query found.
pub enum Answers<I, B: Face> {
    /// The ids in a region, in the tree's order.
    Ids(Vec<I>),
    /// Ids with their distances, nearest first.
    Hits(Vec<(I, B::Float)>),
}

impl<B: Face> Query<B> {
    /// Asks one of Quadrille's trees.
    pub fn ask<S: Source<B>>(self, tree: &Search<S, B>) -> Answers<S::Id, B> {
        let (mut ids, mut hits) = (Vec::new(), Vec::new());
        match self {
            Self::Window(window) => window.find(tree, &mut ids),
            Self::Circle(center, radius) => B::find_in_ball((center, radius), tree, &mut ids),
            Self::Ray(origin, direction) => tree.query(Probe::<Line<B>>::new(origin, direction), &mut hits),
            Self::Nearest(point, count) => tree.query(Probe::<Point<B>>::new(point, count), &mut hits),
        }
        match self {
            Self::Window(_) | Self::Circle(..) => Answers::Ids(ids),
            Self::Ray(..) | Self::Nearest(..) => Answers::Hits(hits.into_iter().map(Into::into).collect()),
        }
    }

    /// How far along the query a box is, if the query can find it. A region finds its boxes at 0.
    pub(crate) fn distance(self, aabb: &B) -> Option<f64> {
        match self {
            Self::Window(window) => (window.overlaps(&window) && window.overlaps(aabb)).then_some(0.0),
            Self::Circle(center, radius) => aabb.overlaps_ball((center, radius)).then_some(0.0),
            Self::Ray(origin, direction) => {
                Probe::<Line<B>>::new(origin, direction).distance(aabb).map(Into::into)
            }
            Self::Nearest(point, _) => Probe::<Point<B>>::new(point, 1).distance(aabb).map(Into::into),
        }
    }

    pub(crate) fn most_hits(self) -> usize {
        if let Self::Nearest(_, count) = self { count } else { usize::MAX }
    }
}
