//! What the suites ask of an index. Each library implements these once, and can then enter any suite.
//!
//! An id is a box's position in the slice that the index was built from. `B` is the box of one of the four faces.

/// An index that is built in bulk.
pub trait Index<B>: 'static {
    /// The heading of its column.
    const NAME: &str;

    fn build(boxes: &[B]) -> Self;
}

/// An index that answers questions of type `Q`. A box asks for those that it overlaps.
pub trait Answers<Q>: Sync + 'static {
    /// Buffers that are kept from one question to the next.
    type Scratch: Default + Send;

    /// Does the whole search before it returns, so that reading the ids adds nothing but their conversion.
    fn answer(&self, question: &Q, scratch: &mut Self::Scratch) -> impl ExactSizeIterator<Item = u32>;
}

/// An index that is edited a box at a time, and can be searched after each edit.
pub trait Editable<B>: Index<B> + Answers<B> + Default {
    /// What the caller keeps in order to name a box again.
    type Key: Copy + 'static;

    fn add(&mut self, id: u32, aabb: &B) -> Self::Key;

    /// Moves a box anywhere.
    fn teleport(&mut self, key: Self::Key, from: &B, to: &B);

    /// Moves a box a short way.
    fn nudge(&mut self, key: Self::Key, from: &B, to: &B) {
        self.teleport(key, from, to);
    }

    fn erase(&mut self, key: Self::Key, aabb: &B);
}
