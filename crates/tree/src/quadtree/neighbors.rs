//! The per-entity pass on the editable tree, where an entity's element is its value.

use crate::pairs::ENTITIES_A_FETCH;
use crate::workers::Workers;
use crate::{Error, Handle, Neighbors, Quadtree, WholeTree};

impl<T> Quadtree<T> {
    /// The per-entity pass: calls `visit` with each handle, its object, and its neighbours, in index order.
    ///
    /// The neighbours of a box are the others that overlap it once it is [expanded](crate::Aabb::expanded) by `margin`.
    ///
    /// # Errors
    ///
    /// If `margin` is negative or NaN, or there are more neighbours than the limit of `scratch`. `visit` is then
    /// not called at all.
    pub fn neighbors(
        &mut self,
        margin: f32,
        scratch: &mut Neighbors<Handle>,
        visit: impl FnMut(Handle, &mut T, &[Handle]),
    ) -> Result<(), Error> {
        scratch.find(Workers::Serial, self.tree.0.view(), margin)?;
        call_back(scratch, self.tree.0.slots(), self.objects.iter_mut(), visit);
        Ok(())
    }

    /// [`neighbors`](Self::neighbors), in parallel.
    #[cfg(feature = "parallel")]
    pub fn par_neighbors(
        &mut self,
        margin: f32,
        scratch: &mut Neighbors<Handle>,
        visit: impl Fn(Handle, &mut T, &[Handle]) + Sync,
    ) -> Result<(), Error>
    where
        T: Send,
    {
        let (workers, slots) = (Workers::Parallel.for_entities(self.len()), self.tree.0.slots());
        scratch.find(workers, self.tree.0.view(), margin)?;
        let tasks = self.objects.chunks_mut(crate::pairs::ENTITIES_A_TASK);
        workers.run(tasks, |objects| call_back(scratch, slots, objects, &visit));
        Ok(())
    }
}

/// Gives each of the objects its neighbours.
fn call_back<'a, T: 'a>(
    lists: &Neighbors<Handle>,
    slots: &[u32],
    objects: impl Iterator<Item = (Handle, &'a mut T)>,
    mut visit: impl FnMut(Handle, &mut T, &[Handle]),
) {
    let mut warmed = 0;
    for (handle, value) in objects {
        let index = handle.index() as usize;
        if index >= warmed {
            warmed = slots.len().min(index + ENTITIES_A_FETCH);
            lists.warm(&slots[index..warmed]);
        }
        visit(handle, value, lists.of(slots[index]));
    }
}
