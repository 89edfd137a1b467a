//! No index at all: every box is tested, in a `Vec` or in a linked list.
//!
//! The list is filled in one go, so its links mostly follow each other in memory. That is a list at its best.

use std::collections::LinkedList;

use quadrille::Aabb;

use super::Error;
use super::textbook::{Meter, Textbook, each_with_each, scan, tests_among};

/// A collection to scan.
pub trait Sequence: FromIterator<(u32, Aabb)> + Send + 'static {
    /// Whether each entry is a node of its own, with two pointers.
    const LINKED: bool;
    const ENTRY_BYTES: usize =
        if Self::LINKED { size_of::<(u32, Aabb, [usize; 2])>() } else { size_of::<(u32, Aabb)>() };

    fn entries(&self) -> impl ExactSizeIterator<Item = &(u32, Aabb)> + Clone;
}

impl Sequence for Vec<(u32, Aabb)> {
    const LINKED: bool = false;

    fn entries(&self) -> impl ExactSizeIterator<Item = &(u32, Aabb)> + Clone {
        self.iter()
    }
}

impl Sequence for LinkedList<(u32, Aabb)> {
    const LINKED: bool = true;

    fn entries(&self) -> impl ExactSizeIterator<Item = &(u32, Aabb)> + Clone {
        self.iter()
    }
}

pub struct Scan<S>(pub S);

impl<S: Sequence> Scan<S> {
    fn count(tests: usize, meter: &mut impl Meter) {
        meter.count(if S::LINKED { tests } else { 0 }, tests);
    }
}

impl<S: Sequence> Textbook for Scan<S> {
    fn fill(&mut self, boxes: &[Aabb]) -> Result<(), Error> {
        self.0 = (0..).zip(boxes.iter().copied()).collect();
        Ok(())
    }

    fn find(&self, window: Aabb, hits: &mut Vec<u32>, meter: &mut impl Meter) {
        Self::count(self.0.entries().len(), meter);
        scan(self.0.entries(), window, |id| hits.push(id));
    }

    fn find_pairs(&self, pairs: &mut Vec<[u32; 2]>, meter: &mut impl Meter) -> Result<(), Error> {
        Self::count(tests_among(self.0.entries().len()), meter);
        each_with_each(self.0.entries(), pairs)
    }

    fn size(&self) -> usize {
        self.0.entries().len() * S::ENTRY_BYTES
    }
}
