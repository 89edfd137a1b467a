//! What queries run on: the views of one tree or several, and what is to be left out or reported.

use core::cell::RefCell;

use quadrille_pool::Handle;

use crate::edit::editor::Editor;
use crate::geometry::d2::aabb::Aabb;
use crate::geometry::space::Space;
use crate::storage::arena::Arena;
use crate::storage::id::Id;
use crate::storage::link::Link;
use crate::storage::part::Part;
use crate::storage::view::View;

/// Hears of each node and leaf that is opened.
pub(crate) type Trace<'a> = dyn Fn(Link) + 'a;

/// What a [`Search`](crate::Search) looks in. Name it to write code for every kind of tree:
///
/// ```
/// use quadrille::{Ray, Search, Source};
///
/// fn can_see(walls: &Search<impl Source>, eye: [f32; 2], target: [f32; 2]) -> bool {
///     walls.any(Ray::segment(eye, target)).is_none()
/// }
///
/// assert!(can_see(&quadrille::LinearQuadtree::new(), [0.0, 0.0], [1.0, 1.0]));
/// assert!(can_see(&quadrille::Quadtree::<()>::new(), [0.0, 0.0], [1.0, 1.0]));
/// ```
pub trait Source<B: Space = Aabb> {
    /// What names its objects.
    type Id: Id;

    /// Whether `admits` is ever false.
    #[doc(hidden)]
    const FILTERS: bool = false;

    /// Whether `visited` does anything.
    #[doc(hidden)]
    const TRACES: bool = false;

    #[doc(hidden)]
    fn views(&self) -> impl Iterator<Item = View<'_, B, Self::Id>>;

    #[doc(hidden)]
    #[inline]
    fn admits(&self, _: Self::Id) -> bool {
        true
    }

    #[doc(hidden)]
    #[inline]
    fn visited(&self, _: View<'_, B, Self::Id>, _: Link) {}
}

/// A [`Source`] that is all of one tree, and so can be searched for pairs.
pub trait WholeTree<B: Space = Aabb>: Source<B> {
    #[doc(hidden)]
    fn view(&self) -> View<'_, B, Self::Id>;
}

/// Makes a source of a type that gives one view.
macro_rules! whole_tree {
    ($tree:ty, $id:ty, |$this:ident| $view:expr) => {
        impl<B: Space> $crate::query::source::Source<B> for $tree {
            type Id = $id;

            #[inline]
            fn views(&self) -> impl Iterator<Item = View<'_, B, $id>> {
                core::iter::once($crate::query::source::WholeTree::view(self))
            }
        }

        impl<B: Space> $crate::query::source::WholeTree<B> for $tree {
            #[inline]
            fn view(&self) -> View<'_, B, $id> {
                let $this = self;
                $view
            }
        }
    };
}
#[cfg(target_endian = "little")]
pub(crate) use whole_tree;

whole_tree!(Arena<B, u32>, u32, |arena| arena.borrow());
whole_tree!(Editor<B>, Handle, |editor| editor.arena.borrow());

/// A source without the objects that a predicate turns down, from [`filtered`](crate::Search::filtered).
pub struct Filtered<'a, S, F> {
    pub(crate) source: &'a S,
    pub(crate) keep: F,
}

impl<B: Space, S: Source<B>, F: Fn(S::Id) -> bool> Source<B> for Filtered<'_, S, F> {
    type Id = S::Id;
    const FILTERS: bool = true;
    const TRACES: bool = S::TRACES;

    fn views(&self) -> impl Iterator<Item = View<'_, B, S::Id>> {
        self.source.views()
    }

    fn admits(&self, id: S::Id) -> bool {
        self.source.admits(id) && (self.keep)(id)
    }

    fn visited(&self, view: View<'_, B, S::Id>, link: Link) {
        self.source.visited(view, link);
    }
}

/// The boxes of one tree whose categories have a bit of a mask, from [`among`](crate::Search::among).
#[derive(Clone, Copy)]
pub struct Among<'a, B: Space> {
    pub(crate) view: View<'a, B, u32>,
    pub(crate) mask: u64,
}

impl<B: Space> Source<B> for Among<'_, B> {
    type Id = u32;
    const FILTERS: bool = true;

    #[inline]
    fn views(&self) -> impl Iterator<Item = View<'_, B, u32>> {
        self.view.among(self.mask).into_iter()
    }

    #[inline]
    fn admits(&self, id: u32) -> bool {
        self.mask == u64::MAX || self.view.filter(id).category & self.mask != 0
    }
}

/// A source that reports the nodes and leaves which are opened, from [`traced`](crate::Search::traced).
pub struct Traced<'a, S, F> {
    pub(crate) source: &'a S,
    pub(crate) report: RefCell<F>,
}

impl<B: Space, S: Source<B>, F: FnMut(Part<'_, S::Id, B>)> Source<B> for Traced<'_, S, F> {
    type Id = S::Id;
    const FILTERS: bool = S::FILTERS;
    const TRACES: bool = true;

    fn views(&self) -> impl Iterator<Item = View<'_, B, S::Id>> {
        self.source.views()
    }

    fn admits(&self, id: S::Id) -> bool {
        self.source.admits(id)
    }

    fn visited(&self, view: View<'_, B, S::Id>, link: Link) {
        self.source.visited(view, link);
        self.report.borrow_mut()(Part::unplaced(view, link));
    }
}
