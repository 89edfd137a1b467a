//! No index at all: every box is tested, in a `Vec` or in a linked list.
//!
//! The list is filled in one go, so its links mostly follow each other in memory. That is a list at its best.

use std::collections::LinkedList;

use super::Error;
use super::textbook::{BoxEntry, Entry, Meter, Textbook, each_with_each, scan, tests_among};
use crate::face::Face;

/// A collection to scan.
pub trait Sequence<E: Entry>: FromIterator<E> + Send + 'static {
    /// Whether each entry is a node of its own, with two pointers.
    const LINKED: bool;
    const ENTRY_BYTES: usize = if Self::LINKED { size_of::<(E, [usize; 2])>() } else { size_of::<E>() };

    fn entries(&self) -> impl ExactSizeIterator<Item = &E> + Clone;
}

impl<E: Entry> Sequence<E> for Vec<E> {
    const LINKED: bool = false;

    fn entries(&self) -> impl ExactSizeIterator<Item = &E> + Clone {
        self.iter()
    }
}

impl<E: Entry> Sequence<E> for LinkedList<E> {
    const LINKED: bool = true;

    fn entries(&self) -> impl ExactSizeIterator<Item = &E> + Clone {
        self.iter()
    }
}

pub struct Scan<S>(pub S);

impl<B: Face, S: Sequence<BoxEntry<B>>> Textbook<B> for Scan<S> {
    fn fill(&mut self, boxes: &[B]) -> Result<(), Error> {
        self.0 = (0..).zip(boxes).map(|(id, &aabb)| BoxEntry::new(id, aabb)).collect();
        Ok(())
    }

    fn find(&self, window: B, hits: &mut Vec<u32>, meter: &mut impl Meter) {
        count(S::LINKED, self.0.entries().len(), meter);
        scan(self.0.entries(), window, |id| hits.push(id));
    }

    fn find_pairs(&self, pairs: &mut Vec<[u32; 2]>, meter: &mut impl Meter) -> Result<(), Error> {
        count(S::LINKED, tests_among(self.0.entries().len()), meter);
        each_with_each(self.0.entries(), pairs)
    }

    fn size(&self) -> usize {
        self.0.entries().len() * S::ENTRY_BYTES
    }
}

fn count(is_linked: bool, tests: usize, meter: &mut impl Meter) {
    meter.count(if is_linked { tests } else { 0 }, tests);
}
