//! The layouts by name.

use std::{collections::LinkedList, fmt};

use super::nodes::{Boxed, Pooled};
use super::ours::{Editable, Linear};
use super::placement::{Duplicating, Loose, Point, Strict};
use super::scan::Scan;
use super::textbook::Adapter;
use super::tree::Tree;
use super::{Grid, Layout, Settings};
use crate::face::Face;

/// A kind of [`Layout`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    /// A `Vec`, in which every box is tested.
    Scan,
    /// The same scan over a linked list.
    List,
    /// Boxed nodes that hold points, and split at a capacity.
    Point,
    /// A box stays in the deepest node that contains it.
    Strict,
    /// A box goes into every leaf that it touches.
    Duplicating,
    /// A box stays in the deepest node that contains it when its cell is doubled.
    Loose,
    /// A uniform grid.
    Grid,
    /// [`Strict`](Self::Strict), with its nodes in a pool.
    Pooled,
    /// Quadrille's editable tree, filled one box at a time.
    Editable,
    /// Quadrille's linear tree.
    Linear,
}

impl Name {
    /// Every layout.
    pub const ALL: [Self; 10] = [
        Self::Scan,
        Self::List,
        Self::Point,
        Self::Strict,
        Self::Duplicating,
        Self::Loose,
        Self::Grid,
        Self::Pooled,
        Self::Editable,
        Self::Linear,
    ];

    /// The lower-case name, as printed and parsed.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scan => "scan",
            Self::List => "list",
            Self::Point => "point",
            Self::Strict => "strict",
            Self::Duplicating => "duplicating",
            Self::Loose => "loose",
            Self::Grid => "grid",
            Self::Pooled => "pooled",
            Self::Editable => "editable",
            Self::Linear => "linear",
        }
    }

    /// Whether it has cells to [inspect](Layout::tree).
    pub fn is_tree(self) -> bool {
        !matches!(self, Self::Scan | Self::List | Self::Grid)
    }

    /// Whether it is a tree that heeds [`Settings`].
    pub fn is_textbook_tree(self) -> bool {
        self.is_tree() && !matches!(self, Self::Editable | Self::Linear)
    }

    /// An empty layout of this kind.
    pub fn layout<B: Face>(self, settings: Settings) -> Box<dyn Layout<B>> {
        // In a `const` block, the test keeps the other fan from being compiled.
        if const { B::AXES == 2 } { self.with_fan::<B, 4>(settings) } else { self.with_fan::<B, 8>(settings) }
    }

    fn with_fan<B: Face, const FAN: usize>(self, settings: Settings) -> Box<dyn Layout<B>> {
        let world = B::default();
        match self {
            Self::Scan => Adapter::boxed(Scan(Vec::new())),
            Self::List => Adapter::boxed(Scan(LinkedList::new())),
            Self::Point => Adapter::boxed(Tree::<B, Point, Boxed<_, FAN>, FAN>::new(world, settings)),
            Self::Strict => Adapter::boxed(Tree::<B, Strict, Boxed<_, FAN>, FAN>::new(world, settings)),
            Self::Duplicating => {
                Adapter::boxed(Tree::<B, Duplicating, Boxed<_, FAN>, FAN>::new(world, settings))
            }
            Self::Loose => Adapter::boxed(Tree::<B, Loose, Boxed<_, FAN>, FAN>::new(world, settings)),
            Self::Grid => Box::new(Grid::default()),
            Self::Pooled => Adapter::boxed(Tree::<B, Strict, Pooled<_, FAN>, FAN>::new(world, settings)),
            Self::Editable => Box::new(Editable::default()),
            Self::Linear => Box::new(Linear::default()),
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
