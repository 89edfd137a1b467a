//! What queries run on: the views of one tree or several, and what is to be left out or reported.

use core::cell::RefCell;
use core::fmt::Debug;

use quadrille_pool::Handle;

use crate::Part;
use crate::layout::{Link, Spacing};
use crate::view::View;

/// What names an object: a `u32` in the linear layout, and a [`Handle`] in the editable one.
pub trait Id: Copy + Ord + Debug + Send + Sync + 'static {
    #[doc(hidden)]
    const SPACING: Spacing;

    /// The ids, if kernels can list them as they are. Otherwise they list slots.
    #[doc(hidden)]
    fn as_tags(ids: &[Self]) -> Option<&[u32]>;

    /// The id that a kernel listed as `tag`. Any other number gives any id.
    #[doc(hidden)]
    fn of_tag(tag: u32, ids: &[Self]) -> Self;

    /// A number that sorts as the id does.
    #[doc(hidden)]
    fn pack(self) -> u64;

    #[doc(hidden)]
    fn unpack(bits: u64) -> Self;
}

impl Id for u32 {
    const SPACING: Spacing = Spacing::Packed;

    #[inline]
    fn as_tags(ids: &[Self]) -> Option<&[u32]> {
        Some(ids)
    }

    #[inline]
    fn of_tag(tag: u32, _: &[Self]) -> Self {
        tag
    }

    #[inline]
    fn pack(self) -> u64 {
        self.into()
    }

    #[inline]
    fn unpack(bits: u64) -> Self {
        bits as u32
    }
}

impl Id for Handle {
    const SPACING: Spacing = Spacing::Roomy;

    #[inline]
    fn as_tags(_: &[Self]) -> Option<&[u32]> {
        None
    }

    #[inline]
    fn of_tag(slot: u32, ids: &[Self]) -> Self {
        ids.get(slot as usize).copied().unwrap_or(Self::DANGLING)
    }

    #[inline]
    fn pack(self) -> u64 {
        self.to_bits()
    }

    #[inline]
    fn unpack(bits: u64) -> Self {
        Self::from_bits(bits).unwrap_or(Self::DANGLING)
    }
}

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
pub trait Source {
    /// What names its objects.
    type Id: Id;

    /// Whether `admits` is ever false.
    #[doc(hidden)]
    const FILTERS: bool = false;

    /// Whether `visited` does anything.
    #[doc(hidden)]
    const TRACES: bool = false;

    #[doc(hidden)]
    fn views(&self) -> impl Iterator<Item = View<'_, Self::Id>>;

    #[doc(hidden)]
    #[inline]
    fn admits(&self, _: Self::Id) -> bool {
        true
    }

    #[doc(hidden)]
    #[inline]
    fn visited(&self, _: View<'_, Self::Id>, _: Link) {}
}

/// A [`Source`] that is all of one tree, and so can be searched for pairs.
pub trait WholeTree: Source {
    #[doc(hidden)]
    fn view(&self) -> View<'_, Self::Id>;
}

/// Makes a source of a type that gives one view.
macro_rules! whole_tree {
    ([$($generics:tt)*] $tree:ty, $id:ty, |$this:ident| $view:expr) => {
        impl<$($generics)*> $crate::Source for $tree {
            type Id = $id;

            #[inline]
            fn views(&self) -> impl Iterator<Item = $crate::view::View<'_, $id>> {
                core::iter::once($crate::WholeTree::view(self))
            }
        }

        impl<$($generics)*> $crate::WholeTree for $tree {
            #[inline]
            fn view(&self) -> $crate::view::View<'_, $id> {
                let $this = self;
                $view
            }
        }
    };
}
pub(crate) use whole_tree;

whole_tree!([I: Id] crate::arena::Arena<I>, I, |arena| View::new(&arena.nodes, &arena.branches, &arena.coords, &arena.ids));
whole_tree!([] View<'_, u32>, u32, |view| *view);

/// A source without the objects that a predicate turns down.
pub struct Filtered<'a, S, F>(pub(crate) &'a S, pub(crate) F);

impl<S: Source, F: Fn(S::Id) -> bool> Source for Filtered<'_, S, F> {
    type Id = S::Id;
    const FILTERS: bool = true;
    const TRACES: bool = S::TRACES;

    fn views(&self) -> impl Iterator<Item = View<'_, S::Id>> {
        self.0.views()
    }

    fn admits(&self, id: S::Id) -> bool {
        self.0.admits(id) && self.1(id)
    }

    fn visited(&self, view: View<'_, S::Id>, link: Link) {
        self.0.visited(view, link);
    }
}

/// A source that reports the nodes and leaves which are opened.
pub struct Traced<'a, S, F>(pub(crate) &'a S, pub(crate) RefCell<F>);

impl<S: Source, F: FnMut(Part<'_, S::Id>)> Source for Traced<'_, S, F> {
    type Id = S::Id;
    const FILTERS: bool = S::FILTERS;
    const TRACES: bool = true;

    fn views(&self) -> impl Iterator<Item = View<'_, S::Id>> {
        self.0.views()
    }

    fn admits(&self, id: S::Id) -> bool {
        self.0.admits(id)
    }

    fn visited(&self, view: View<'_, S::Id>, link: Link) {
        self.0.visited(view, link);
        self.1.borrow_mut()(Part { view, link });
    }
}
