//! Where a textbook tree's nodes live: each in an allocation of its own, or all in one pool.

use quadrille::Aabb;
use quadrille_pool::{Handle, Pool};

use super::textbook::Entry;

pub struct Node<E, Link> {
    pub cell: Aabb,
    /// The boxes in it and below it.
    pub count: usize,
    pub entries: Vec<E>,
    pub children: Option<[Link; 4]>,
}

impl<E, Link> Node<E, Link> {
    fn new(cell: Aabb) -> Self {
        Self { cell, count: 0, entries: Vec::new(), children: None }
    }
}

/// The owner of a tree's nodes.
pub trait Nodes: Send + 'static {
    type Entry: Entry;
    type Link;
    /// A node that is being changed.
    type Cursor<'a>;

    fn new(world: Aabb) -> Self;
    fn root(&self) -> &Node<Self::Entry, Self::Link>;
    fn follow<'a>(&'a self, link: &'a Self::Link) -> &'a Node<Self::Entry, Self::Link>;

    fn edit(&mut self) -> Self::Cursor<'_>;
    fn node<'a>(at: &'a mut Self::Cursor<'_>) -> &'a mut Node<Self::Entry, Self::Link>;
    /// The child of a node that is split.
    fn child<'a>(at: &'a mut Self::Cursor<'_>, index: usize) -> Self::Cursor<'a>;
    /// Makes an empty leaf.
    fn allocate(at: &mut Self::Cursor<'_>, cell: Aabb) -> Self::Link;
}

pub struct Boxed<E>(pub Box<Node<E, Self>>);

impl<E: Entry> Nodes for Boxed<E> {
    type Entry = E;
    type Link = Self;
    type Cursor<'a> = &'a mut Node<E, Self>;

    fn new(world: Aabb) -> Self {
        Self(Box::new(Node::new(world)))
    }

    fn root(&self) -> &Node<E, Self> {
        &self.0
    }

    fn follow<'a>(&'a self, link: &'a Self) -> &'a Node<E, Self> {
        &link.0
    }

    fn edit(&mut self) -> Self::Cursor<'_> {
        &mut self.0
    }

    fn node<'a>(at: &'a mut Self::Cursor<'_>) -> &'a mut Node<E, Self> {
        at
    }

    fn child<'a>(at: &'a mut Self::Cursor<'_>, index: usize) -> Self::Cursor<'a> {
        &mut at.children.as_mut().expect("the node is split")[index].0
    }

    fn allocate(_: &mut Self::Cursor<'_>, cell: Aabb) -> Self {
        Self::new(cell)
    }
}

pub struct Pooled<E> {
    pool: Pool<Node<E, Handle>>,
    root: Handle,
}

impl<E: Entry> Nodes for Pooled<E> {
    type Entry = E;
    type Link = Handle;
    type Cursor<'a> = (&'a mut Pool<Node<E, Handle>>, Handle);

    fn new(world: Aabb) -> Self {
        let mut pool = Pool::new();
        Self { root: pool.insert(Node::new(world)), pool }
    }

    fn root(&self) -> &Node<E, Handle> {
        &self.pool[self.root]
    }

    fn follow<'a>(&'a self, link: &'a Handle) -> &'a Node<E, Handle> {
        &self.pool[*link]
    }

    fn edit(&mut self) -> Self::Cursor<'_> {
        (&mut self.pool, self.root)
    }

    fn node<'a>((pool, handle): &'a mut Self::Cursor<'_>) -> &'a mut Node<E, Handle> {
        &mut pool[*handle]
    }

    fn child<'a>((pool, handle): &'a mut Self::Cursor<'_>, index: usize) -> Self::Cursor<'a> {
        let child = pool[*handle].children.expect("the node is split")[index];
        (pool, child)
    }

    fn allocate((pool, _): &mut Self::Cursor<'_>, cell: Aabb) -> Handle {
        pool.insert(Node::new(cell))
    }
}
