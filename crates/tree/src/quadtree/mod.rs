//! The editable tree: a container of objects with boxes.

mod neighbors;
#[cfg(target_has_atomic = "32")]
mod reserve;
#[cfg(feature = "serde")]
mod stored;
mod traits;

use alloc::vec::Vec;

use quadrille_pool::{Iter, IterMut};

use crate::edit::Editor;
use crate::error::{check_box, ensure};
use crate::workers::Workers;
use crate::{Aabb, Error, Handle, MAX_OBJECTS, Pool, Region, Search, Stats};

/// A quadtree that owns its objects, and is edited one object at a time. Ids are [`Handle`]s.
///
/// It grows to wherever the boxes go, and stays as good as a fresh tree however long it is edited. It derefs
/// to [`Search`], which has the queries and the search for pairs.
///
/// ```
/// use quadrille::{Aabb, Quadtree};
///
/// let mut world = Quadtree::new();
/// let ship = world.insert(Aabb::new([0.0, 0.0], [2.0, 2.0]), "ship")?;
/// world.update(ship, Aabb::new([5.0, 0.0], [7.0, 2.0]))?;
///
/// let under_cursor = world.any([6.0, 1.0]);
/// assert_eq!(under_cursor.map(|handle| world[handle]), Some("ship"));
/// assert_eq!(world.remove(ship), Some("ship"));
/// # Ok::<(), quadrille::Error>(())
/// ```
pub struct Quadtree<T> {
    tree: Search<Editor>,
    objects: Pool<T>,
    /// Working memory for `remove_in`.
    doomed: Vec<Handle>,
}

impl<T> Quadtree<T> {
    /// An empty tree. It does not allocate.
    pub fn new() -> Self {
        Self::with_capacity(0)
    }

    /// An empty tree with room for about `capacity` objects.
    pub fn with_capacity(capacity: usize) -> Self {
        let capacity = capacity.min(MAX_OBJECTS);
        Self::from_parts(Pool::with_capacity(capacity), Editor::with_capacity(capacity))
    }

    pub(crate) fn from_parts(objects: Pool<T>, editor: Editor) -> Self {
        Self { tree: Search(editor), objects, doomed: Vec::new() }
    }

    /// Builds a tree in bulk, which is faster than inserting. The objects get the indices 0, 1, 2 and so on.
    ///
    /// # Errors
    ///
    /// If a box is not [valid](Aabb::is_valid), or there are too many.
    pub fn try_from_iter(objects: impl IntoIterator<Item = (Aabb, T)>) -> Result<Self, Error> {
        let objects = objects.into_iter();
        let (mut pool, mut boxes) = (Pool::with_capacity(objects.size_hint().0.min(MAX_OBJECTS)), Vec::new());
        boxes.reserve(pool.capacity());
        for (index, (aabb, value)) in objects.enumerate() {
            check_box(aabb, Some(index))?;
            if index == MAX_OBJECTS {
                return Err(Error::TooManyObjects);
            }
            boxes.push(aabb);
            pool.insert(value);
        }
        let editor = Editor::from_objects(Workers::Serial, pool.handles().zip(boxes));
        Ok(Self::from_parts(pool, editor))
    }

    /// Adds an object.
    ///
    /// # Errors
    ///
    /// If the box is not [valid](Aabb::is_valid), or the tree is full. The value is then dropped.
    #[inline]
    pub fn insert(&mut self, aabb: Aabb, value: T) -> Result<Handle, Error> {
        self.check_room(aabb)?;
        let handle = self.objects.insert(value);
        self.tree.0.insert(handle, aabb);
        Ok(handle)
    }

    #[inline]
    fn check_room(&self, aabb: Aabb) -> Result<(), Error> {
        check_box(aabb, None)?;
        if self.objects.len() < MAX_OBJECTS && !self.objects.is_full() {
            Ok(())
        } else {
            Err(Error::TooManyObjects)
        }
    }

    /// Gives an object a new box. A small move is rewritten in place.
    ///
    /// # Errors
    ///
    /// If the box is not [valid](Aabb::is_valid), or the handle is stale.
    #[inline]
    pub fn update(&mut self, handle: Handle, aabb: Aabb) -> Result<(), Error> {
        check_box(aabb, None)?;
        self.objects.get(handle).ok_or(Error::StaleHandle(handle))?;
        self.tree.0.update(handle, aabb);
        Ok(())
    }

    /// Gives many objects new boxes, by editing, refitting or rebuilding, whichever is cheapest. Of two boxes
    /// for one object, the later counts.
    ///
    /// # Errors
    ///
    /// As for [`update`](Self::update). Then no object has moved.
    pub fn update_many(&mut self, moves: &[(Handle, Aabb)]) -> Result<(), Error> {
        self.move_all(Workers::Serial, moves)
    }

    fn move_all(&mut self, workers: Workers, moves: &[(Handle, Aabb)]) -> Result<(), Error> {
        for (index, &(handle, aabb)) in moves.iter().enumerate() {
            check_box(aabb, Some(index))?;
            self.objects.get(handle).ok_or(Error::StaleHandle(handle))?;
        }
        self.tree.0.update_many(workers, moves);
        Ok(())
    }

    /// Takes an object out, or gives `None` if the handle is stale.
    #[inline]
    pub fn remove(&mut self, handle: Handle) -> Option<T> {
        let value = self.objects.remove(handle)?;
        self.tree.0.remove(handle);
        Some(value)
    }

    /// Takes out every object that a query of `region` finds, and gives each to `take`, in index order.
    ///
    /// ```
    /// use quadrille::{Aabb, Circle, Quadtree};
    ///
    /// let mut coins = Quadtree::try_from_iter((0..10).map(|i| (Aabb::from_point([i as f32, 0.0]), i)))?;
    /// let mut purse = 0;
    /// coins.remove_in(Circle::new([4.0, 0.0], 1.0), |_, worth| purse += worth);
    /// assert_eq!((purse, coins.len()), (3 + 4 + 5, 7));
    /// # Ok::<(), quadrille::Error>(())
    /// ```
    pub fn remove_in(&mut self, region: impl Region, mut take: impl FnMut(Handle, T)) {
        self.tree.query(region, &mut self.doomed);
        // The order decides which handles come next, so it must not depend on the tree's shape.
        self.doomed.sort_unstable_by(|a, b| b.cmp(a));
        while let Some(handle) = self.doomed.pop() {
            self.remove(handle).into_iter().for_each(|value| take(handle, value));
        }
    }

    /// Removes the objects for which `keep` is false, in index order.
    pub fn retain(&mut self, mut keep: impl FnMut(Handle, &mut T) -> bool) {
        for index in 0..self.objects.slot_count() as u32 {
            if let Some(handle) = self.objects.handle_at(index)
                && !keep(handle, &mut self.objects[handle])
            {
                self.remove(handle);
            }
        }
    }

    /// Removes every object, and keeps the memory. All handles become stale.
    pub fn clear(&mut self) {
        if core::mem::needs_drop::<T>() {
            // One at a time, so that a `Drop` which panics leaves a valid tree.
            self.retain(|_, _| false);
        }
        self.tree.0.clear();
        self.objects.clear();
    }

    /// Packs the tree into Morton order, which makes searches of a large one faster. Handles stay valid.
    pub fn linearize(&mut self) {
        self.tree.0.linearize(Workers::Serial);
    }

    /// [Linearizes](Self::linearize) the tree, and gives back spare capacity and working memory.
    pub fn shrink_to_fit(&mut self) {
        self.linearize();
        self.objects.shrink_to_fit();
        self.tree.0.shrink_to_fit(self.objects.slot_count());
        self.doomed = Vec::new();
    }

    /// Whether the handle's object is still here.
    #[inline]
    pub fn contains(&self, handle: Handle) -> bool {
        self.objects.contains(handle)
    }

    /// The box of an object, or `None` if the handle is stale.
    #[inline]
    pub fn aabb(&self, handle: Handle) -> Option<Aabb> {
        self.contains(handle).then(|| self.tree.0.aabb(handle))
    }

    /// An object, or `None` if the handle is stale.
    #[inline]
    pub fn get(&self, handle: Handle) -> Option<&T> {
        self.objects.get(handle)
    }

    /// An object, or `None` if the handle is stale.
    #[inline]
    pub fn get_mut(&mut self, handle: Handle) -> Option<&mut T> {
        self.objects.get_mut(handle)
    }

    /// Several objects at once, such as the two of a pair, or `None` if a handle is stale or given twice.
    #[inline]
    pub fn get_disjoint_mut<const K: usize>(&mut self, handles: [Handle; K]) -> Option<[&mut T; K]> {
        self.objects.get_disjoint_mut(handles)
    }

    /// Every handle and its object, in index order and without a walk of the tree.
    pub fn iter(&self) -> Iter<'_, T> {
        self.objects.iter()
    }

    /// Every handle and its object, in index order and without a walk of the tree.
    pub fn iter_mut(&mut self) -> IterMut<'_, T> {
        self.objects.iter_mut()
    }

    /// The pool that holds the objects, for its other iterators and its capacity.
    pub fn objects(&self) -> &Pool<T> {
        &self.objects
    }

    /// The tree's size and shape. Its bytes include the pool's, but not what the objects own.
    pub fn stats(&self) -> Stats {
        self.tree.0.stats([self.objects.bytes_in_use(), self.objects.bytes_reserved()])
    }

    /// Checks every invariant, in linear time.
    ///
    /// # Errors
    ///
    /// With the first that is broken, which would be a bug in this crate.
    pub fn validate(&self) -> Result<(), Error> {
        ensure(self.objects.validate().is_ok(), "the pool is not valid")?;
        ensure(self.objects.len() == self.len(), "the pool and the tree differ in number")?;
        self.tree.0.validate(|handle| self.objects.contains(handle))
    }
}

/// The parallel calls. They run in the current rayon pool, and stay on the calling thread when the input is
/// too small to gain. Their results and errors are those of their serial twins.
#[cfg(feature = "parallel")]
impl<T> Quadtree<T> {
    /// [`update_many`](Self::update_many), in parallel.
    pub fn par_update_many(&mut self, moves: &[(Handle, Aabb)]) -> Result<(), Error> {
        self.move_all(Workers::Parallel, moves)
    }

    /// [`linearize`](Self::linearize), in parallel.
    pub fn par_linearize(&mut self) {
        self.tree.0.linearize(Workers::Parallel);
    }

    /// [`iter_mut`](Self::iter_mut), in parallel.
    pub fn par_iter_mut(&mut self) -> impl rayon::iter::ParallelIterator<Item = (Handle, &mut T)>
    where
        T: Send,
    {
        self.objects.par_iter_mut()
    }
}
