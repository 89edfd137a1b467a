//! The textbook quadtree and octree, written once for every [`Placement`] and every kind of [`Nodes`].
//!
//! A node is split exactly when more boxes than the capacity are in it or below it and the depth allows, so the
//! shape depends on the boxes alone, and not on the order of edits.

use std::{cmp::Reverse, collections::BinaryHeap, marker::PhantomData, mem};

use super::nodes::{Node, Nodes};
use super::placement::{Partners, Placement, child_cell, indices, world};
use super::textbook::{Entry, Meter, Textbook, check_room, each_with_each, scan, tests_among};
use super::{Cell, Error, Inspect, Query, Settings, Trace};
use crate::face::Face;

pub struct Tree<B, P, N, const FAN: usize> {
    pub(super) nodes: N,
    pub(super) settings: Settings,
    rules: PhantomData<(B, P)>,
}

impl<B: Face, P: Placement<B>, N: Nodes<P::Entry, FAN>, const FAN: usize> Tree<B, P, N, FAN> {
    pub fn new(world: B, settings: Settings) -> Self {
        Self { nodes: N::new(world), settings, rules: PhantomData }
    }

    pub(super) fn add(at: &mut N::Cursor<'_>, entry: P::Entry, depth: usize, settings: Settings) {
        let node = N::node(at);
        node.count += 1;
        if node.children.is_some() {
            return Self::sink(at, entry, depth, settings);
        }
        node.entries.push(entry);
        if settings.splits(node.count, depth) {
            let (cell, entries) = (node.cell, mem::take(&mut node.entries));
            N::node(at).children =
                Some(std::array::from_fn(|index| N::allocate(at, child_cell(&cell, index))));
            entries.into_iter().for_each(|entry| Self::sink(at, entry, depth, settings));
        }
    }

    /// Hands an entry to the children that take it, or else keeps it.
    fn sink(at: &mut N::Cursor<'_>, entry: P::Entry, depth: usize, settings: Settings) {
        let node = N::node(at);
        let takers = P::takers(&node.cell, &entry.aabb());
        if takers == 0 {
            node.entries.push(entry);
        }
        indices(takers).for_each(|index| Self::add(&mut N::child(at, index), entry, depth + 1, settings));
    }

    fn children<'a>(
        &'a self,
        node: &'a Node<P::Entry, N::Link, FAN>,
    ) -> impl Iterator<Item = &'a Node<P::Entry, N::Link, FAN>> {
        node.children.as_ref().map_or(&[][..], |links| links).iter().map(|link| self.nodes.follow(link))
    }

    /// Shows `enter` a node and, if it gives `true`, those below.
    fn descend(
        &self,
        node: &Node<P::Entry, N::Link, FAN>,
        depth: usize,
        enter: &mut impl FnMut(&Node<P::Entry, N::Link, FAN>, usize) -> bool,
    ) {
        if enter(node, depth) {
            self.children(node).for_each(|child| self.descend(child, depth + 1, enter));
        }
    }

    fn search(
        &self,
        node: &Node<P::Entry, N::Link, FAN>,
        window: B,
        hit: &mut impl FnMut(u32),
        meter: &mut impl Meter,
    ) {
        meter.count(1, node.entries.len());
        scan(&node.entries, window, &mut *hit);
        for child in self.children(node).filter(|child| P::reach(&child.cell).overlaps(&window)) {
            self.search(child, window, hit, meter);
        }
    }

    /// Finds the pairs in and below a node. `above[first..]` are the boxes of its ancestors that reach it.
    fn pairs_below(
        &self,
        node: &Node<P::Entry, N::Link, FAN>,
        (above, first): (&mut Vec<P::Entry>, usize),
        pairs: &mut Vec<[u32; 2]>,
        meter: &mut impl Meter,
    ) -> Result<(), Error> {
        meter.count(1, tests_among(node.entries.len()) + node.entries.len() * (above.len() - first));
        each_with_each(node.entries.iter(), pairs)?;
        for entry in &node.entries {
            scan(&above[first..], entry.aabb(), |other| pairs.push([entry.id(), other]));
            check_room(pairs.len())?;
        }
        if node.children.is_some() {
            above.extend(&node.entries);
        }
        let end = above.len();
        for child in self.children(node).filter(|child| child.count > 0) {
            meter.count(0, end - first);
            for index in first..end {
                if above[index].aabb().overlaps(&child.cell) {
                    above.push(above[index]);
                }
            }
            self.pairs_below(child, (above, end), pairs, meter)?;
            above.truncate(end);
        }
        Ok(())
    }

    /// Lets each box in and below a node query the tree. In the tree's order, a query finds its nodes cached.
    fn pairs_by_query(
        &self,
        node: &Node<P::Entry, N::Link, FAN>,
        pairs: &mut Vec<[u32; 2]>,
        meter: &mut impl Meter,
    ) -> Result<(), Error> {
        for entry in &node.entries {
            let mut hit = |other| pairs.extend((entry.id() < other).then_some([entry.id(), other]));
            self.search(self.nodes.root(), entry.aabb(), &mut hit, meter);
            check_room(pairs.len())?;
        }
        self.children(node).try_for_each(|child| self.pairs_by_query(child, pairs, meter))
    }

    fn describe(node: &Node<P::Entry, N::Link, FAN>, depth: usize) -> Cell<B> {
        let (count, own, is_leaf) = (node.count, node.entries.len(), node.children.is_none());
        Cell { square: Some(node.cell), bounds: P::reach(&node.cell), depth, count, own, is_leaf }
    }
}

impl<B: Face, P: Placement<B>, N: Nodes<P::Entry, FAN>, const FAN: usize> Textbook<B> for Tree<B, P, N, FAN> {
    fn fill(&mut self, boxes: &[B]) -> Result<(), Error> {
        P::check(boxes)?;
        self.nodes = N::new(world(boxes));
        for (id, &aabb) in (0..).zip(boxes) {
            Self::add(&mut self.nodes.edit(), Entry::new(id, aabb), 0, self.settings);
        }
        Ok(())
    }

    fn find(&self, window: B, hits: &mut Vec<u32>, meter: &mut impl Meter) {
        self.search(self.nodes.root(), window, &mut |id| hits.push(id), meter);
        if P::PARTNERS == Partners::Repeated {
            hits.sort_unstable();
            hits.dedup();
        }
    }

    fn find_pairs(&self, pairs: &mut Vec<[u32; 2]>, meter: &mut impl Meter) -> Result<(), Error> {
        if const { matches!(P::PARTNERS, Partners::Anywhere) } {
            return self.pairs_by_query(self.nodes.root(), pairs, meter);
        }
        self.pairs_below(self.nodes.root(), (&mut Vec::new(), 0), pairs, meter)?;
        if P::PARTNERS == Partners::Repeated {
            // Every leaf is in the order of ids, so the copies of a pair are equal.
            drop_repeats(pairs);
        }
        Ok(())
    }

    fn size(&self) -> usize {
        let mut bytes = 0;
        self.descend(self.nodes.root(), 0, &mut |node, _| {
            bytes += size_of_val(node) + node.entries.capacity() * size_of::<P::Entry>();
            true
        });
        bytes
    }

    fn as_tree(&self) -> Option<&dyn Inspect<B>> {
        Some(self)
    }
}

impl<B: Face, P: Placement<B>, N: Nodes<P::Entry, FAN>, const FAN: usize> Inspect<B> for Tree<B, P, N, FAN> {
    fn walk(&self, enter: &mut dyn FnMut(Cell<B>) -> bool) {
        self.descend(self.nodes.root(), 0, &mut |node, depth| enter(Self::describe(node, depth)));
    }

    fn trace(&self, query: Query<B>) -> Trace<B> {
        let mut reached = vec![(self.nodes.root(), 0)];
        best_first(query, &mut |number, boxes, children| {
            let (node, depth) = reached[number];
            boxes.extend(node.entries.iter().map(|entry| (entry.id(), entry.aabb())));
            for child in self.children(node) {
                children.push((reached.len(), P::reach(&child.cell)));
                reached.push((child, depth + 1));
            }
            Self::describe(node, depth)
        })
    }
}

fn drop_repeats(pairs: &mut Vec<[u32; 2]>) {
    pairs.sort_unstable_by_key(|&[a, b]| u64::from(a) << 32 | u64::from(b));
    pairs.dedup();
}

/// Describes the node with a number, and lists its boxes by their ids and its children by their numbers.
type Open<'a, B> = dyn FnMut(usize, &mut Vec<(u32, B)>, &mut Vec<(usize, B)>) -> Cell<B> + 'a;

/// Takes nodes and boxes from one queue, nearest first. At one distance nodes go first, then lower ids.
/// The root has the number 0.
fn best_first<B: Face>(query: Query<B>, open: &mut Open<'_, B>) -> Trace<B> {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Next {
        Node(usize),
        Hit(u32),
    }
    // A distance is never negative, so its bits are in order.
    let rank = |aabb: B| query.distance(&aabb).map(f64::to_bits);
    let (mut trace, mut boxes, mut children) = (Trace::default(), Vec::new(), Vec::new());
    let mut queue = BinaryHeap::from([Reverse((0, Next::Node(0)))]);
    let mut seen = std::collections::HashSet::new();
    while trace.hits.len() < query.most_hits()
        && let Some(Reverse((_, next))) = queue.pop()
    {
        match next {
            Next::Hit(id) => trace.hits.push(id),
            Next::Node(number) => trace.visited.push(open(number, &mut boxes, &mut children)),
        }
        for (id, aabb) in boxes.drain(..) {
            let distance = rank(aabb).filter(|_| seen.insert(id));
            queue.extend(distance.map(|distance| Reverse((distance, Next::Hit(id)))));
        }
        for (number, reach) in children.drain(..) {
            queue.extend(rank(reach).map(|distance| Reverse((distance, Next::Node(number)))));
        }
    }
    trace.hits.sort_unstable();
    trace
}
