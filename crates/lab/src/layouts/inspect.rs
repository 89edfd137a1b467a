//! A look inside a tree: its cells, and those that a query visits.

use std::collections::HashSet;

use quadrille::generic::{Part, Search, Source};
use quadrille::{Aabb, Handle, Id};

use crate::face::Face;
use crate::query::{Answers, Query};

/// A node or a leaf.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell<B = Aabb> {
    /// Its square or cube of space. Quadrille's leaves have none, nor have some of its nodes: see [`Part::cell`].
    pub square: Option<B>,
    /// What a query must meet to visit it: the square, the square doubled in `loose`, or Quadrille's tight box.
    pub bounds: B,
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
pub struct Trace<B = Aabb> {
    /// The cells that it opened.
    pub visited: Vec<Cell<B>>,
    /// The ids that it found, sorted. In a [`quadrille::Quadtree`] they are the indices of the handles.
    pub hits: Vec<u32>,
}

/// A tree that shows its cells. Quadrille's trees deref to one.
pub trait Inspect<B: Face = Aabb> {
    /// Shows `enter` each cell before its children, and skips those if it gives `false`.
    fn walk(&self, enter: &mut dyn FnMut(Cell<B>) -> bool);

    /// Runs a query, and tells where it went.
    fn trace(&self, query: Query<B>) -> Trace<B>;

    /// Every cell, in the order of [`walk`](Self::walk).
    fn cells(&self) -> Vec<Cell<B>> {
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

impl<B: Face, S: Source<B, Id: Numbered>> Inspect<B> for Search<S, B> {
    fn walk(&self, enter: &mut dyn FnMut(Cell<B>) -> bool) {
        Search::walk(self, |part, depth| enter(describe(part, depth)));
    }

    fn trace(&self, query: Query<B>) -> Trace<B> {
        let mut opened = HashSet::new();
        let ids = match query.ask(&self.traced(|part| _ = opened.insert(part.key()))) {
            Answers::Ids(ids) => ids,
            Answers::Hits(hits) => hits.into_iter().map(|(id, _)| id).collect(),
        };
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

fn describe<I: Id, B: Face>(part: Part<'_, I, B>, depth: usize) -> Cell<B> {
    let (count, is_leaf) = (part.count(), part.is_leaf());
    let own = if is_leaf { count } else { 0 };
    Cell { square: part.cell(), bounds: part.bounds(), depth, count, own, is_leaf }
}
