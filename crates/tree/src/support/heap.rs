//! A priority queue that lives on the stack while it is short, and borrows its thread's spare memory when it is long.

use smallvec::SmallVec;

/// How many elements fit on the stack.
const SHORT: usize = 128;

/// Gives its least element first. All heaps hold plain numbers, so that one can take over the memory of another.
pub(crate) struct Heap(SmallVec<[u128; SHORT]>);

impl Heap {
    #[inline(always)]
    pub fn new() -> Self {
        Self(SmallVec::new())
    }

    #[inline]
    pub fn peek(&self) -> Option<u128> {
        self.0.first().copied()
    }

    #[inline]
    pub fn push(&mut self, value: u128) {
        let gap = self.0.len();
        #[cfg(feature = "std")]
        if gap == SHORT && !self.0.spilled() {
            self.take_spare();
        }
        self.0.push(value);
        Self::rise(&mut self.0, gap, value);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<u128> {
        let last = self.0.pop()?;
        let items = &mut self.0[..];
        let Some(&least) = items.first() else { return Some(last) };
        // The gap sinks to the bottom without a branch, since that is near where `last` belongs.
        let mut gap = 0;
        while let Some(&[left, right]) = items.get(2 * gap + 1..2 * gap + 3) {
            items[gap] = left.min(right);
            gap = 2 * gap + 1 + usize::from(right < left);
        }
        if let Some(&only_child) = items.get(2 * gap + 1) {
            items[gap] = only_child;
            gap = 2 * gap + 1;
        }
        Self::rise(items, gap, last);
        Some(least)
    }

    #[inline]
    fn rise(items: &mut [u128], mut gap: usize, value: u128) {
        while gap > 0 && value < items[(gap - 1) / 2] {
            items[gap] = items[(gap - 1) / 2];
            gap = (gap - 1) / 2;
        }
        items[gap] = value;
    }
}

#[cfg(feature = "std")]
mod spares {
    use core::cell::RefCell;
    use std::vec::Vec;

    use super::{Heap, SmallVec};

    /// A thread keeps this many buffers, each for at most so many elements, which is 1 MiB.
    const MOST_KEPT: usize = 4;
    const LONGEST_KEPT: usize = 1 << 16;

    std::thread_local!(static SPARES: RefCell<Vec<Vec<u128>>> = const { RefCell::new(Vec::new()) });

    // A fiber may change threads within a function, so each use of the variable is a call of its own.
    impl Heap {
        #[cold]
        #[inline(never)]
        pub(super) fn take_spare(&mut self) {
            if let Ok(Some(mut spare)) = SPARES.try_with(|spares| spares.borrow_mut().pop()) {
                spare.clear();
                spare.extend_from_slice(&self.0);
                self.0 = SmallVec::from_vec(spare);
            }
        }

        #[cold]
        #[inline(never)]
        fn leave_spare(&mut self) {
            let spare = core::mem::take(&mut self.0).into_vec();
            let _ = SPARES.try_with(|spares| {
                let mut spares = spares.borrow_mut();
                if spares.len() < MOST_KEPT && spare.capacity() <= LONGEST_KEPT {
                    spares.push(spare);
                }
            });
        }
    }

    impl Drop for Heap {
        #[inline]
        fn drop(&mut self) {
            if self.0.spilled() {
                self.leave_spare();
            }
        }
    }
}
