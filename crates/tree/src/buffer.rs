//! Working memory for traversals: on the stack for ordinary trees, on the heap when that is not enough.

use alloc::vec::Vec;
use core::ops::Range;

use bytemuck::Zeroable;

/// An array that starts with `N` elements inline and grows without bound. Its user keeps the cursors.
pub(crate) struct Buffer<T, const N: usize> {
    inline: [T; N],
    heap: Vec<T>,
}

impl<T: Copy + Zeroable, const N: usize> Buffer<T, N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { inline: [T::zeroed(); N], heap: Vec::new() }
    }

    /// All the elements, of which there are now `len` or more.
    #[inline(always)]
    pub fn at_least(&mut self, len: usize) -> &mut [T] {
        if len <= N && self.heap.is_empty() { &mut self.inline } else { self.spill(len) }
    }

    #[cold]
    fn spill(&mut self, len: usize) -> &mut [T] {
        if self.heap.is_empty() {
            self.heap.extend_from_slice(&self.inline);
        }
        if self.heap.len() < len {
            self.heap.resize(2 * len, T::zeroed());
        }
        &mut self.heap
    }
}

/// A stack that allocates only beyond `N` elements.
pub(crate) struct Stack<T, const N: usize> {
    buffer: Buffer<T, N>,
    len: usize,
}

impl<T: Copy + Zeroable, const N: usize> Stack<T, N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { buffer: Buffer::new(), len: 0 }
    }

    #[inline(always)]
    pub fn push(&mut self, value: T) {
        self.buffer.at_least(self.len + 1)[self.len] = value;
        self.len += 1;
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        Some(self.buffer.at_least(0)[self.len])
    }

    #[inline(always)]
    pub fn as_slice(&mut self) -> &mut [T] {
        &mut self.buffer.at_least(0)[..self.len]
    }
}

/// The nodes that a search has yet to open, in a borrowed [`Buffer`] so that the cursors stay in registers.
///
/// It goes breadth first, so that the cache misses of one level overlap. When it grows long it turns depth
/// first, which keeps it short.
pub(crate) struct Queue<'a, T> {
    items: &'a mut [T],
    head: usize,
    tail: usize,
}

pub(crate) type QueueBuffer<T> = Buffer<T, 96>;

impl<'a, T: Copy + Zeroable> Queue<'a, T> {
    /// The length from which it is used as a stack.
    const BREADTH: usize = 32;
    /// The children of a node.
    const ROOM: usize = 4;

    #[inline(always)]
    pub fn new(buffer: &'a mut QueueBuffer<T>) -> Self {
        Self { items: buffer.at_least(0), head: 0, tail: 0 }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.head == self.tail
    }

    #[inline(always)]
    pub fn take(&mut self) -> T {
        if self.tail - self.head > Self::BREADTH {
            self.tail -= 1;
            self.items[self.tail]
        } else {
            self.head += 1;
            self.items[self.head - 1]
        }
    }

    /// Whether there is room for the children of a node. If not, [`Self::regrow`] makes it.
    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.tail + Self::ROOM <= self.items.len()
    }

    /// Ends the borrow, and gives where the items lie.
    #[inline(always)]
    pub fn into_span(self) -> Range<usize> {
        self.head..self.tail
    }

    #[inline(always)]
    pub fn regrow(span: Range<usize>, buffer: &'a mut QueueBuffer<T>) -> Self {
        let len = span.len();
        buffer.at_least(0).copy_within(span, 0);
        Self { items: buffer.at_least(len + Self::ROOM), head: 0, tail: len }
    }

    /// Where the next items are written, to be [claimed](Self::claim) or not.
    #[inline(always)]
    pub fn room(&mut self) -> &mut [T] {
        &mut self.items[self.tail..]
    }

    #[inline(always)]
    pub fn claim(&mut self, count: usize) {
        self.tail += count;
    }
}

/// A queue that gives its least element first, and allocates only beyond `N` of them.
pub(crate) struct Heap<T, const N: usize>(Stack<T, N>);

impl<T: Copy + Zeroable + Ord, const N: usize> Heap<T, N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self(Stack::new())
    }

    #[inline]
    pub fn push(&mut self, value: T) {
        self.0.push(value);
        let items = self.0.as_slice();
        Self::rise(items, items.len() - 1, value);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        let last = self.0.pop()?;
        let items = self.0.as_slice();
        let Some(&least) = items.first() else { return Some(last) };
        // The gap sinks to the bottom without a branch, since that is near where `last` belongs.
        let mut gap = 0;
        while let Some(&[left, right]) = items.get(2 * gap + 1..2 * gap + 3) {
            items[gap] = left.min(right);
            gap = 2 * gap + 1 + usize::from(right < left);
        }
        if let Some(&only) = items.get(2 * gap + 1) {
            (items[gap], gap) = (only, 2 * gap + 1);
        }
        Self::rise(items, gap, last);
        Some(least)
    }

    #[inline]
    fn rise(items: &mut [T], mut gap: usize, value: T) {
        while gap > 0 && value < items[(gap - 1) / 2] {
            items[gap] = items[(gap - 1) / 2];
            gap = (gap - 1) / 2;
        }
        items[gap] = value;
    }
}

/// The bytes that a vector has reserved.
pub(crate) fn reserved<T>(vec: &Vec<T>) -> usize {
    vec.capacity() * size_of::<T>()
}

/// The first `count` elements of a list of reusable buffers, which grows if it must and never shrinks.
pub(crate) fn first_parts<T: Default>(parts: &mut Vec<T>, count: usize) -> &mut [T] {
    if parts.len() < count {
        parts.resize_with(count, T::default);
    }
    &mut parts[..count]
}

/// Splits `len` elements off the front of a slice.
pub(crate) fn take_front<'a, T>(slice: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    let (front, rest) = core::mem::take(slice).split_at_mut(len);
    *slice = rest;
    front
}

/// Empties a task's vector and fills it again. It grows in a local, as it shares a cache line with others.
///
/// One that had to grow is left with room to double, so that later frames that vary do not allocate.
pub(crate) fn refill<T, R>(part: &mut Vec<T>, fill: impl FnOnce(&mut Vec<T>) -> R) -> R {
    let mut own = core::mem::take(part);
    own.clear();
    let capacity = own.capacity();
    let outcome = fill(&mut own);
    if own.capacity() > capacity {
        // The room is a courtesy: go without it rather than run out of memory.
        let _ = own.try_reserve_exact(own.len());
    }
    *part = own;
    outcome
}

/// Makes room for `len` elements in all. It is for the arrays that are most of a tree, so it does not double.
pub(crate) fn make_room<T>(vec: &mut Vec<T>, len: usize) {
    if len > vec.capacity() {
        vec.reserve_exact(len + (len / 8).max(len.min(256)) - vec.len());
    }
}

/// Resizes a vector whose length varies from frame to frame, with room to spare if it must grow.
pub(crate) fn resize_with_room<T: Clone>(vec: &mut Vec<T>, len: usize, filler: T) {
    if len > vec.capacity() {
        vec.reserve(len + len / 2 - vec.len());
    }
    vec.resize(len, filler);
}

/// Repairs a value when it is dropped, by a panic or otherwise. Forgetting it calls the repair off.
pub(crate) struct OnUnwind<'a, T>(pub &'a mut T, pub fn(&mut T));

impl<T> Drop for OnUnwind<'_, T> {
    fn drop(&mut self) {
        self.1(self.0);
    }
}
