//! Single edits of the textbook's strict quadtree.

use quadrille::Aabb;

use super::nodes::{Boxed, Node, Nodes};
use super::placement::{Placement, Strict, indices};
use super::textbook::{BoxEntry, Entry};
use super::tree::Tree;
use super::{Cell, Error, Inspect, Query, Settings, Trace};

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

type StrictNodes = Boxed<BoxEntry<Aabb>, 4>;
type StrictNode = Node<BoxEntry<Aabb>, StrictNodes, 4>;
type BoxedStrict = Tree<Aabb, Strict, StrictNodes, 4>;

impl StrictTree {
    /// An empty tree that divides `world`. Boxes outside it stay in the root.
    pub fn new(world: Aabb, settings: Settings) -> Self {
        Self(Tree::new(world, settings))
    }

    /// Adds a box, and splits the cells that it overfills.
    pub fn insert(&mut self, id: u32, aabb: Aabb) -> Result<(), Error> {
        BoxedStrict::add(&mut self.0.nodes.edit(), checked(id, aabb)?, 0, self.0.settings);
        Ok(())
    }

    /// Takes out a box, and merges the cells that no longer need splitting. Gives whether it was there.
    pub fn remove(&mut self, id: u32, aabb: Aabb) -> bool {
        remove(self.0.nodes.edit(), Entry::new(id, aabb), 0, self.0.settings)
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
        let found = remove(node, Entry::new(id, from), depth, settings);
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

fn checked(id: u32, aabb: Aabb) -> Result<BoxEntry<Aabb>, Error> {
    if aabb.is_valid() { Ok(Entry::new(id, aabb)) } else { Err(Error::InvalidBox(id as usize)) }
}

fn taker(node: &StrictNode, aabb: Aabb) -> Option<usize> {
    indices(Strict::takers(&node.cell, &aabb)).next()
}

fn remove(node: &mut StrictNode, entry: BoxEntry<Aabb>, depth: usize, settings: Settings) -> bool {
    let found = match (taker(node, entry.aabb()), &mut node.children) {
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
