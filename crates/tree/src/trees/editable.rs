//! The editable tree: a pool of objects, and an editor with their boxes, kept in step.

use alloc::vec::Vec;

use quadrille_pool::{Handle, Pool};
use scopeguard::ScopeGuard;

use crate::edit::editor::Editor;
use crate::geometry::bounds::Bounds;
use crate::geometry::space::Space;
use crate::pairs::neighbors::Neighbors;
use crate::query::search::Search;
use crate::support::error::{Error, ensure};
use crate::support::limits::MAX_OBJECTS;
use crate::support::workers::Workers;

pub(crate) struct Editable<B: Space, T> {
    pub search: Search<Editor<B>, B>,
    pub objects: Pool<T>,
    /// Working memory: the objects that are about to be removed.
    pub doomed: Vec<Handle>,
}

impl<B: Space, T> Editable<B, T> {
    pub fn with_capacity(capacity: usize) -> Self {
        let capacity = capacity.min(MAX_OBJECTS);
        Self::from_parts(Pool::with_capacity(capacity), Editor::with_capacity(capacity))
    }

    pub fn from_parts(objects: Pool<T>, editor: Editor<B>) -> Self {
        Self { search: Search::of(editor), objects, doomed: Vec::new() }
    }

    pub fn try_from_iter(objects: impl Iterator<Item = (B, T)>) -> Result<Self, Error> {
        let mut pool = Pool::with_capacity(objects.size_hint().0.min(MAX_OBJECTS));
        let mut boxes = Vec::with_capacity(pool.capacity());
        for (index, (aabb, value)) in objects.enumerate() {
            aabb.check(Some(index))?;
            if index == MAX_OBJECTS {
                return Err(Error::TooManyObjects);
            }
            boxes.push(aabb);
            pool.insert(value);
        }
        let editor = Editor::from_objects(pool.handles().collect(), boxes);
        Ok(Self::from_parts(pool, editor))
    }

    /// Adds the object that `store` puts in the pool, if there is room and the box is valid.
    #[inline]
    pub fn insert(
        &mut self,
        aabb: B,
        store: impl FnOnce(&mut Pool<T>) -> Result<Handle, Error>,
    ) -> Result<Handle, Error> {
        aabb.check(None)?;
        if self.objects.len() >= MAX_OBJECTS || self.objects.is_full() {
            return Err(Error::TooManyObjects);
        }
        let handle = store(&mut self.objects)?;
        self.search.source.insert(0, handle, aabb);
        Ok(handle)
    }

    #[inline]
    fn check_move(&self, handle: Handle, aabb: B, index: Option<usize>) -> Result<(), Error> {
        aabb.check(index)?;
        if self.objects.contains(handle) { Ok(()) } else { Err(Error::StaleHandle(handle)) }
    }

    #[inline]
    pub fn update(&mut self, handle: Handle, aabb: B) -> Result<(), Error> {
        self.check_move(handle, aabb, None)?;
        self.search.source.update(handle, aabb);
        Ok(())
    }

    pub fn update_many(&mut self, workers: Workers, moves: &[(Handle, B)]) -> Result<(), Error> {
        // A loop that only looks up handles keeps many cache misses in flight.
        let are_valid = moves.iter().all(|(_, aabb)| aabb.is_valid())
            && moves.iter().all(|&(handle, _)| self.objects.contains(handle));
        if !are_valid {
            (0..).zip(moves).try_for_each(|(at, &(handle, aabb))| self.check_move(handle, aabb, Some(at)))?;
        }
        self.search.source.update_many(workers, moves);
        Ok(())
    }

    #[inline]
    pub fn remove(&mut self, handle: Handle) -> Option<T> {
        let value = self.objects.remove(handle)?;
        self.search.source.remove(handle);
        Some(value)
    }

    /// Takes out the objects in `doomed`, in index order.
    pub fn remove_doomed(&mut self, mut take: impl FnMut(Handle, T)) {
        // The order decides which handles come next, so it must not depend on the tree's shape.
        self.doomed.sort_unstable_by(|a, b| b.cmp(a));
        while let Some(handle) = self.doomed.pop() {
            self.remove(handle).into_iter().for_each(|value| take(handle, value));
        }
    }

    pub fn neighbors(
        &mut self,
        margin: B::Float,
        lists: &mut Neighbors<Handle>,
        visit: impl FnMut(Handle, &mut T, &[Handle]),
    ) -> Result<(), Error> {
        let editor = &self.search.source;
        lists.find(Workers::Serial, editor.arena.borrow(), margin)?;
        lists.call_back(&editor.slots, self.objects.iter_mut(), visit);
        Ok(())
    }

    #[cfg(feature = "parallel")]
    pub fn par_neighbors(
        &mut self,
        margin: B::Float,
        lists: &mut Neighbors<Handle>,
        visit: impl Fn(Handle, &mut T, &[Handle]) + Sync,
    ) -> Result<(), Error>
    where
        T: Send,
    {
        let editor = &self.search.source;
        let workers = Workers::Parallel.for_entities(self.objects.len());
        lists.find(workers, editor.arena.borrow(), margin)?;
        let tasks = self.objects.chunks_mut(workers.grain(crate::pairs::neighbors::ENTITIES_PER_TASK));
        workers.run(tasks, |objects| lists.call_back(&editor.slots, objects, &visit));
        Ok(())
    }

    pub fn retain(&mut self, mut keep: impl FnMut(Handle, &mut T) -> bool) {
        for index in 0..self.objects.slot_count() as u32 {
            if let Some(handle) = self.objects.handle_at(index)
                && !keep(handle, &mut self.objects[handle])
            {
                self.remove(handle);
            }
        }
    }

    pub fn clear(&mut self) {
        if core::mem::needs_drop::<T>() {
            // One at a time, so that a `Drop` which panics leaves a valid tree.
            self.retain(|_, _| false);
        }
        self.search.source.clear();
        self.objects.clear();
    }

    pub fn shrink_to_fit(&mut self) {
        self.objects.shrink_to_fit();
        self.search.source.shrink_to_fit(self.objects.slot_count());
        self.doomed = Vec::new();
    }

    /// If an object's `clone` panics, this tree is left empty.
    pub fn copy_from(&mut self, source: &Self)
    where
        T: Clone,
    {
        let mut unfinished = scopeguard::guard(self, |tree| {
            tree.search.source.clear();
            tree.objects.clear();
        });
        unfinished.objects.clone_from(&source.objects);
        ScopeGuard::into_inner(unfinished).search.source.copy_from(&source.search.source);
    }

    pub fn validate(&self) -> Result<(), Error> {
        ensure(self.objects.validate().is_ok(), "the pool is not valid")?;
        ensure(self.objects.len() == self.search.len(), "the pool and the tree differ in number")?;
        self.search.source.validate(&|handle| self.objects.contains(handle))
    }
}
