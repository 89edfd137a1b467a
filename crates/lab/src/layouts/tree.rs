//! The textbook quadtree, written once for every [`Placement`] and every kind of [`Nodes`].
//!
//! A node is split exactly when more boxes than the capacity are in it or below it and the depth allows, so the
//! shape depends on the boxes alone, and not on the order of edits.

use std::{cmp::Reverse, collections::BinaryHeap, marker::PhantomData, mem};

use quadrille::Aabb;

use super::nodes::{Boxed, Node, Nodes};
use super::placement::{Partners, Placement, Strict, indices, quadrant, world};
use super::textbook::{Entry, Meter, Textbook, check_room, each_with_each, scan, tests_among};
use super::{Cell, Error, Inspect, Query, Settings, Trace};

type NodeOf<N> = Node<<N as Nodes>::Entry, <N as Nodes>::Link>;

pub struct Tree<P, N> {
    nodes: N,
    settings: Settings,
    placement: PhantomData<P>,
}

impl<P: Placement, N: Nodes<Entry = P::Entry>> Tree<P, N> {
    pub fn empty(settings: Settings) -> Self {
        Self { nodes: N::new(Aabb::default()), settings, placement: PhantomData }
    }

    fn add(at: &mut N::Cursor<'_>, entry: P::Entry, depth: usize, settings: Settings) {
        let node = N::node(at);
        node.count += 1;
        if node.children.is_some() {
            return Self::sink(at, entry, depth, settings);
        }
        node.entries.push(entry);
        if settings.splits(node.count, depth) {
            let (cell, entries) = (node.cell, mem::take(&mut node.entries));
            N::node(at).children = Some([0, 1, 2, 3].map(|index| N::allocate(at, quadrant(&cell, index))));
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

    fn children<'a>(&'a self, node: &'a NodeOf<N>) -> impl Iterator<Item = &'a NodeOf<N>> {
        node.children.as_ref().map_or(&[][..], |links| links).iter().map(|link| self.nodes.follow(link))
    }

    /// Shows `enter` a node and, if it gives `true`, those below.
    fn descend(&self, node: &NodeOf<N>, depth: usize, enter: &mut impl FnMut(&NodeOf<N>, usize) -> bool) {
        if enter(node, depth) {
            self.children(node).for_each(|child| self.descend(child, depth + 1, enter));
        }
    }

    fn search(&self, node: &NodeOf<N>, window: Aabb, hit: &mut impl FnMut(u32), meter: &mut impl Meter) {
        meter.count(1, node.entries.len());
        scan(&node.entries, window, &mut *hit);
        for child in self.children(node).filter(|child| P::reach(&child.cell).overlaps(&window)) {
            self.search(child, window, hit, meter);
        }
    }

    /// Finds the pairs in and below a node. `above[first..]` are the boxes of its ancestors that reach it.
    fn pairs_below(
        &self,
        node: &NodeOf<N>,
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
        node: &NodeOf<N>,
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

    fn describe(node: &NodeOf<N>, depth: usize) -> Cell {
        let (count, own, is_leaf) = (node.count, node.entries.len(), node.children.is_none());
        Cell { square: Some(node.cell), bounds: P::reach(&node.cell), depth, count, own, is_leaf }
    }
}

impl<P: Placement, N: Nodes<Entry = P::Entry>> Textbook for Tree<P, N> {
    fn fill(&mut self, boxes: &[Aabb]) -> Result<(), Error> {
        P::check(boxes)?;
        self.nodes = N::new(world(boxes));
        for (id, &aabb) in (0..).zip(boxes) {
            Self::add(&mut self.nodes.edit(), Entry::new(id, aabb), 0, self.settings);
        }
        Ok(())
    }

    fn find(&self, window: Aabb, hits: &mut Vec<u32>, meter: &mut impl Meter) {
        self.search(self.nodes.root(), window, &mut |id| hits.push(id), meter);
        if P::PARTNERS == Partners::Repeated {
            hits.sort_unstable();
            hits.dedup();
        }
    }

    fn find_pairs(&self, pairs: &mut Vec<[u32; 2]>, meter: &mut impl Meter) -> Result<(), Error> {
        if P::PARTNERS == Partners::Anywhere {
            return self.pairs_by_query(self.nodes.root(), pairs, meter);
        }
        self.pairs_below(self.nodes.root(), (&mut Vec::new(), 0), pairs, meter)?;
        if P::PARTNERS == Partners::Repeated {
            // Every leaf is in the order of ids, so the copies of a pair are equal.
            pairs.sort_unstable_by_key(|&[a, b]| u64::from(a) << 32 | u64::from(b));
            pairs.dedup();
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

    fn as_tree(&self) -> Option<&dyn Inspect> {
        Some(self)
    }
}

impl<P: Placement, N: Nodes<Entry = P::Entry>> Inspect for Tree<P, N> {
    fn walk(&self, enter: &mut dyn FnMut(Cell) -> bool) {
        self.descend(self.nodes.root(), 0, &mut |node, depth| enter(Self::describe(node, depth)));
    }

    /// Takes nodes and boxes from one queue, nearest first. At one distance nodes go first, then lower ids.
    fn trace(&self, query: Query) -> Trace {
        #[derive(PartialEq, Eq, PartialOrd, Ord)]
        enum Next {
            Node(usize),
            Hit(u32),
        }
        // A distance is never negative, so its bits are in order.
        let rank = |aabb: Aabb| query.distance(aabb).map(f32::to_bits);
        let (mut trace, mut reached) = (Trace::default(), vec![(self.nodes.root(), 0)]);
        let mut queue = BinaryHeap::from([Reverse((0, Next::Node(0)))]);
        let mut seen = std::collections::HashSet::new();
        while trace.hits.len() < query.most_hits()
            && let Some(Reverse((_, next))) = queue.pop()
        {
            match next {
                Next::Hit(id) => trace.hits.push(id),
                Next::Node(index) => {
                    let (node, depth) = reached[index];
                    trace.visited.push(Self::describe(node, depth));
                    for entry in &node.entries {
                        let distance = rank(entry.aabb()).filter(|_| seen.insert(entry.id()));
                        queue.extend(distance.map(|distance| Reverse((distance, Next::Hit(entry.id())))));
                    }
                    for child in self.children(node) {
                        if let Some(distance) = rank(P::reach(&child.cell)) {
                            queue.push(Reverse((distance, Next::Node(reached.len()))));
                            reached.push((child, depth + 1));
                        }
                    }
                }
            }
        }
        trace.hits.sort_unstable();
        trace
    }
}

/// The `strict` tree, for edits one at a time. Its ids are the caller's, who also remembers where each box is.
///
/// ```
/// use quadrille::Aabb;
/// use quadrille_lab::layouts::{Inspect, Settings, StrictTree};
///
/// let mut tree = StrictTree::new(Aabb::new([0.0; 2], [8.0; 2]), Settings { capacity: 1, depth: 4 });
/// let [a, b] = [[1.0, 1.0], [7.0, 7.0]].map(Aabb::from_point);
/// tree.insert(0, a)?;
/// tree.insert(1, b)?;
/// assert_eq!(tree.cells().len(), 5);
/// assert!(tree.remove(1, b));
/// assert_eq!(tree.cells().len(), 1);
/// # Ok::<(), quadrille_lab::layouts::Error>(())
/// ```
pub struct StrictTree(BoxedStrict);

type BoxedStrict = Tree<Strict, Boxed<(u32, Aabb)>>;
type StrictNode = NodeOf<Boxed<(u32, Aabb)>>;

impl StrictTree {
    /// An empty tree that divides `world`. Boxes outside it stay in the root.
    pub fn new(world: Aabb, settings: Settings) -> Self {
        Self(Tree { nodes: Boxed::new(world), settings, placement: PhantomData })
    }

    /// Adds a box, and splits the cells that it overfills.
    pub fn insert(&mut self, id: u32, aabb: Aabb) -> Result<(), Error> {
        BoxedStrict::add(&mut self.0.nodes.edit(), checked(id, aabb)?, 0, self.0.settings);
        Ok(())
    }

    /// Takes out a box, and merges the cells that no longer need splitting. Gives whether it was there.
    pub fn remove(&mut self, id: u32, aabb: Aabb) -> bool {
        remove(self.0.nodes.edit(), (id, aabb), 0, self.0.settings)
    }

    /// Moves a box up to the deepest cell that has both its places, and down again. Gives whether it was there.
    pub fn update(&mut self, id: u32, from: Aabb, to: Aabb) -> Result<bool, Error> {
        let (moved, settings) = (checked(id, to)?, self.0.settings);
        let (mut node, mut depth) = (self.0.nodes.edit(), 0);
        while node.children.is_some()
            && let Some(index) = taker(node, from).filter(|&index| taker(node, to) == Some(index))
        {
            (node, depth) = (&mut node.children.as_mut().expect("the node is split")[index].0, depth + 1);
        }
        let found = remove(node, (id, from), depth, settings);
        if found {
            BoxedStrict::add(&mut node, moved, depth, settings);
        }
        Ok(found)
    }
}

impl Inspect for StrictTree {
    fn walk(&self, enter: &mut dyn FnMut(Cell) -> bool) {
        self.0.walk(enter);
    }

    fn trace(&self, query: Query) -> Trace {
        self.0.trace(query)
    }
}

fn checked(id: u32, aabb: Aabb) -> Result<(u32, Aabb), Error> {
    if aabb.is_valid() { Ok((id, aabb)) } else { Err(Error::InvalidBox(id as usize)) }
}

fn taker(node: &StrictNode, aabb: Aabb) -> Option<usize> {
    indices(Strict::takers(&node.cell, &aabb)).next()
}

fn remove(node: &mut StrictNode, entry: (u32, Aabb), depth: usize, settings: Settings) -> bool {
    let found = match (taker(node, entry.1), &mut node.children) {
        (Some(index), Some(children)) => remove(&mut children[index].0, entry, depth + 1, settings),
        _ => {
            node.entries.iter().position(|&own| own == entry).map(|at| node.entries.swap_remove(at)).is_some()
        }
    };
    node.count -= usize::from(found);
    if !settings.splits(node.count, depth) {
        // No child has more boxes than its parent, so these are all leaves.
        node.entries.extend(node.children.take().into_iter().flatten().flat_map(|child| child.0.entries));
    }
    found
}
