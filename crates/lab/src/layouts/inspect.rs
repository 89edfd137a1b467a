//! A look inside a tree: its cells, and those that a query visits.

use std::collections::HashSet;

use quadrille::{Aabb, Circle, Handle, Id, Nearest, Part, Ray, Region, Search, Source};

use super::textbook::is_window;
use crate::measure::{self, Direction};

/// A node or a leaf.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    /// Its square of the plane. Quadrille's leaves have none, nor have some of its nodes: see [`Part::cell`].
    pub square: Option<Aabb>,
    /// What a query must meet to visit it: the square, the square doubled in `loose`, or Quadrille's tight box.
    pub bounds: Aabb,
    /// The number of nodes above it.
    pub depth: usize,
    /// The boxes in it and below it.
    pub count: usize,
    /// The boxes in it alone.
    pub own: usize,
    /// Whether it has no children.
    pub is_leaf: bool,
}

/// What a query did.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trace {
    /// The cells that it opened.
    pub visited: Vec<Cell>,
    /// The ids that it found, sorted. In a [`quadrille::Quadtree`] they are the indices of the handles.
    pub hits: Vec<u32>,
}

/// A query to trace.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Query {
    /// The boxes that overlap a box.
    Window(Aabb),
    /// The boxes within a radius of a centre.
    Circle([f32; 2], f32),
    /// Every box on a ray from an origin in a direction.
    Ray([f32; 2], [f32; 2]),
    /// So many boxes nearest to a point.
    Nearest([f32; 2], usize),
}

impl Query {
    /// How far along the query the box is, if the query can find it.
    pub(super) fn distance(self, aabb: Aabb) -> Option<f32> {
        let offsets = |from: [f32; 2]| {
            let is_finite = Aabb::from_point(from).is_valid();
            is_finite.then(|| measure::offsets(<[f32; 4]>::from(aabb).map(f64::from), from.map(f64::from)))
        };
        match self {
            Self::Window(window) => (is_window(window) && window.overlaps(&aabb)).then_some(0.0),
            Self::Circle(center, radius) => Circle::new(center, radius).overlaps(&aabb).then_some(0.0),
            Self::Ray(origin, [0.0, 0.0]) => Self::Window(Aabb::from_point(origin)).distance(aabb),
            Self::Ray(origin, direction) => {
                Some(Direction::new(direction.map(f64::from))?.along(offsets(origin)?)? as f32)
            }
            Self::Nearest(point, _) => Some(measure::straight(offsets(point)?) as f32),
        }
    }

    pub(super) fn most_hits(self) -> usize {
        if let Self::Nearest(_, count) = self { count } else { usize::MAX }
    }
}

/// A tree that shows its cells. Quadrille's trees deref to one.
pub trait Inspect {
    /// Shows `enter` each cell before its children, and skips those if it gives `false`.
    fn walk(&self, enter: &mut dyn FnMut(Cell) -> bool);

    /// Runs a query, and tells where it went.
    fn trace(&self, query: Query) -> Trace;

    /// Every cell, in the order of [`walk`](Self::walk).
    fn cells(&self) -> Vec<Cell> {
        let mut cells = Vec::new();
        self.walk(&mut |cell| {
            cells.push(cell);
            true
        });
        cells
    }
}

/// One of Quadrille's ids, as the number that the lab knows it by.
pub trait Numbered: Id {
    fn number(self) -> u32;
}

impl Numbered for u32 {
    fn number(self) -> u32 {
        self
    }
}

impl Numbered for Handle {
    fn number(self) -> u32 {
        self.index()
    }
}

impl<S: Source<Id: Numbered>> Inspect for Search<S> {
    fn walk(&self, enter: &mut dyn FnMut(Cell) -> bool) {
        Search::walk(self, |part, depth| enter(describe(part, depth)));
    }

    fn trace(&self, query: Query) -> Trace {
        let (mut opened, mut ids, mut hits) = (HashSet::new(), Vec::new(), Vec::new());
        let traced = self.traced(|part| _ = opened.insert(part.key()));
        match query {
            Query::Window(window) => traced.query(window, &mut ids),
            Query::Circle(center, radius) => traced.query(Circle::new(center, radius), &mut ids),
            Query::Ray(origin, direction) => traced.query(Ray::new(origin, direction), &mut hits),
            Query::Nearest(point, count) => traced.query(Nearest::new(point, count), &mut hits),
        }
        ids.extend(hits.iter().map(|hit| hit.id));
        let mut trace = Trace { visited: Vec::new(), hits: ids.into_iter().map(Numbered::number).collect() };
        trace.hits.sort_unstable();
        // Only a walk knows the depths.
        Search::walk(self, |part, depth| {
            let is_open = opened.contains(&part.key());
            trace.visited.extend(is_open.then(|| describe(part, depth)));
            is_open
        });
        trace
    }
}

fn describe<I: Id>(part: Part<'_, I>, depth: usize) -> Cell {
    let (count, is_leaf) = (part.count(), part.is_leaf());
    let own = if is_leaf { count } else { 0 };
    Cell { square: part.cell(), bounds: part.bounds(), depth, count, own, is_leaf }
}
