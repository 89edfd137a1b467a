//! The standard traits of the editable tree.

use core::fmt;
use core::ops::{Deref, Index, IndexMut};

use quadrille_pool::{Iter, IterMut};

use crate::buffer::OnUnwind;
use crate::edit::Editor;
use crate::{Handle, Pool, Quadtree, Search};

impl<T> Deref for Quadtree<T> {
    type Target = Search<Editor>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.tree
    }
}

/// A clone answers to the same handles as its source, and will issue the same ones.
impl<T: Clone> Clone for Quadtree<T> {
    fn clone(&self) -> Self {
        Self::from_parts(self.objects.clone(), self.tree.0.clone())
    }

    /// Reuses this tree's memory. If an object's `clone` panics, the tree is left empty.
    fn clone_from(&mut self, source: &Self) {
        let unfinished = OnUnwind(self, |tree: &mut Self| {
            tree.tree.0.clear();
            tree.objects.clear();
        });
        unfinished.0.objects.clone_from(&source.objects);
        unfinished.0.tree.0.clone_from(&source.tree.0);
        core::mem::forget(unfinished);
    }
}

impl<T> Default for Quadtree<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: fmt::Debug> fmt::Debug for Quadtree<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entries(self.iter().map(|(handle, value)| (handle, (self.0.aabb(handle), value))))
            .finish()
    }
}

/// Panics if the handle is stale.
impl<T> Index<Handle> for Quadtree<T> {
    type Output = T;

    #[inline]
    fn index(&self, handle: Handle) -> &T {
        &self.objects[handle]
    }
}

/// Panics if the handle is stale.
impl<T> IndexMut<Handle> for Quadtree<T> {
    #[inline]
    fn index_mut(&mut self, handle: Handle) -> &mut T {
        &mut self.objects[handle]
    }
}

impl<T> IntoIterator for Quadtree<T> {
    type Item = (Handle, T);
    type IntoIter = <Pool<T> as IntoIterator>::IntoIter;

    fn into_iter(self) -> Self::IntoIter {
        self.objects.into_iter()
    }
}

impl<'a, T> IntoIterator for &'a Quadtree<T> {
    type Item = (Handle, &'a T);
    type IntoIter = Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T> IntoIterator for &'a mut Quadtree<T> {
    type Item = (Handle, &'a mut T);
    type IntoIter = IterMut<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}
