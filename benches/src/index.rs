//! What the suites ask of an index. Each library implements these once, and can then enter any suite.
//!
//! An id is a box's position in the slice that the index was built from.

use crate::Rect;

/// An index that is built in bulk.
pub trait Index: 'static {
    /// The heading of its column.
    const NAME: &str;

    fn build(boxes: &[Rect]) -> Self;
}

/// An index that answers questions of type `Q`.
pub trait Answers<Q>: Index + Sync {
    /// Buffers that are kept from one question to the next.
    type Scratch: Default + Send;

    /// Does the whole search before it returns, so that reading the ids adds nothing but their conversion.
    fn answer(&self, question: &Q, scratch: &mut Self::Scratch) -> impl ExactSizeIterator<Item = u32>;
}

/// An index that is edited a box at a time, and can be searched after each edit.
pub trait Editable: Answers<Rect> + Default {
    /// What the caller keeps in order to name a box again.
    type Key: Copy;

    fn add(&mut self, id: u32, rect: &Rect) -> Self::Key;

    /// Moves a box anywhere.
    fn teleport(&mut self, key: Self::Key, from: &Rect, to: &Rect);

    /// Moves a box a short way.
    fn nudge(&mut self, key: Self::Key, from: &Rect, to: &Rect) {
        self.teleport(key, from, to);
    }

    fn erase(&mut self, key: Self::Key, rect: &Rect);
}
