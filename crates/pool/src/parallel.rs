//! Walking the objects of a pool on rayon's threads.

use rayon::prelude::*;

use crate::slot::Open;
use crate::{GenericPool, Handle, Storage};

impl<T, S: Storage<T>> GenericPool<T, S> {
    /// Every handle and its object, in the caller's rayon pool. Collecting them keeps index order.
    pub fn par_iter(&self) -> impl ParallelIterator<Item = (Handle, &T)>
    where
        T: Sync,
    {
        self.slots.as_ref().par_iter().enumerate().filter_map(|(index, slot)| slot.entry(index))
    }

    /// Every handle and its object, in the caller's rayon pool. Collecting them keeps index order.
    ///
    /// ```
    /// use rayon::prelude::*;
    ///
    /// let mut heights: quadrille_pool::Pool<f32> = [4.0, 9.0].into_iter().collect();
    /// heights.par_iter_mut().for_each(|(_, height)| *height -= 1.0);
    /// assert!(heights.values().eq(&[3.0, 8.0]));
    /// ```
    pub fn par_iter_mut(&mut self) -> impl ParallelIterator<Item = (Handle, &mut T)>
    where
        T: Send,
    {
        self.slots.as_mut().par_iter_mut().enumerate().filter_map(|(index, slot)| slot.entry(index))
    }
}
