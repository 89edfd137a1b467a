//! Where a textbook tree's nodes live: each in an allocation of its own, or all in one pool.

use quadrille_pool::{Handle, Pool};

use super::textbook::Entry;

/// `FAN` is the number of children: 4 in 2D, and 8 in 3D.
pub struct Node<E: Entry, Link, const FAN: usize> {
    pub cell: E::Aabb,
    /// The boxes in it and below it.
    pub count: usize,
    pub entries: Vec<E>,
    pub children: Option<[Link; FAN]>,
}

impl<E: Entry, Link, const FAN: usize> Node<E, Link, FAN> {
    fn new(cell: E::Aabb) -> Self {
        Self { cell, count: 0, entries: Vec::new(), children: None }
    }
}

/// The owner of a tree's nodes.
pub trait Nodes<E: Entry, const FAN: usize>: Send + 'static {
    type Link;
    /// A node that is being changed.
    type Cursor<'a>;

    fn new(world: E::Aabb) -> Self;
    fn root(&self) -> &Node<E, Self::Link, FAN>;
    fn follow<'a>(&'a self, link: &'a Self::Link) -> &'a Node<E, Self::Link, FAN>;

    fn edit(&mut self) -> Self::Cursor<'_>;
    fn node<'a>(at: &'a mut Self::Cursor<'_>) -> &'a mut Node<E, Self::Link, FAN>;
    /// The child of a node that is split.
    fn child<'a>(at: &'a mut Self::Cursor<'_>, index: usize) -> Self::Cursor<'a>;
    /// Makes an empty leaf.
    fn allocate(at: &mut Self::Cursor<'_>, cell: E::Aabb) -> Self::Link;
}

pub struct Boxed<E: Entry, const FAN: usize>(pub Box<Node<E, Self, FAN>>);

impl<E: Entry, const FAN: usize> Nodes<E, FAN> for Boxed<E, FAN> {
    type Link = Self;
    type Cursor<'a> = &'a mut Node<E, Self, FAN>;

    fn new(world: E::Aabb) -> Self {
        Self(Box::new(Node::new(world)))
    }

    fn root(&self) -> &Node<E, Self, FAN> {
        &self.0
    }

    fn follow<'a>(&'a self, link: &'a Self) -> &'a Node<E, Self, FAN> {
        &link.0
    }

    fn edit(&mut self) -> Self::Cursor<'_> {
        &mut self.0
    }

    fn node<'a>(at: &'a mut Self::Cursor<'_>) -> &'a mut Node<E, Self, FAN> {
        at
    }

    fn child<'a>(at: &'a mut Self::Cursor<'_>, index: usize) -> Self::Cursor<'a> {
        &mut at.children.as_mut().expect("the node is split")[index].0
    }

    fn allocate(_: &mut Self::Cursor<'_>, cell: E::Aabb) -> Self {
        Self::new(cell)
    }
}

pub struct Pooled<E: Entry, const FAN: usize> {
    pool: Pool<Node<E, Handle, FAN>>,
    root: Handle,
}

impl<E: Entry, const FAN: usize> Nodes<E, FAN> for Pooled<E, FAN> {
    type Link = Handle;
    type Cursor<'a> = (&'a mut Pool<Node<E, Handle, FAN>>, Handle);

    fn new(world: E::Aabb) -> Self {
        let mut pool = Pool::new();
        Self { root: pool.insert(Node::new(world)), pool }
    }

    fn root(&self) -> &Node<E, Handle, FAN> {
        &self.pool[self.root]
    }

    fn follow<'a>(&'a self, link: &'a Handle) -> &'a Node<E, Handle, FAN> {
        &self.pool[*link]
    }

    fn edit(&mut self) -> Self::Cursor<'_> {
        (&mut self.pool, self.root)
    }

    fn node<'a>((pool, handle): &'a mut Self::Cursor<'_>) -> &'a mut Node<E, Handle, FAN> {
        &mut pool[*handle]
    }

    fn child<'a>((pool, handle): &'a mut Self::Cursor<'_>, index: usize) -> Self::Cursor<'a> {
        let child = pool[*handle].children.expect("the node is split")[index];
        (pool, child)
    }

    fn allocate((pool, _): &mut Self::Cursor<'_>, cell: E::Aabb) -> Handle {
        pool.insert(Node::new(cell))
    }
}
