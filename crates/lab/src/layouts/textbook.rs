//! What the scans and the textbook trees share: each search is written once, and runs with or without counting.

use std::marker::PhantomData;

use quadrille::DEFAULT_LIMIT;

use super::{Error, Inspect, Layout, Work};
use crate::face::Face;

/// Hears what a search does. `()` does not listen, and compiles to nothing.
pub trait Meter {
    fn count(&mut self, _visits: usize, _box_tests: usize) {}
}

impl Meter for () {}

impl Meter for Work {
    fn count(&mut self, visits: usize, box_tests: usize) {
        *self += Work { visits: visits as u64, box_tests: box_tests as u64 };
    }
}

/// A box or a point, with its id.
pub trait Entry: Copy + Send + 'static {
    type Aabb: Face;

    fn new(id: u32, aabb: Self::Aabb) -> Self;
    fn id(&self) -> u32;
    fn aabb(&self) -> Self::Aabb;
}

#[derive(Clone, Copy, PartialEq)]
pub struct BoxEntry<B> {
    id: u32,
    aabb: B,
}

impl<B: Face> Entry for BoxEntry<B> {
    type Aabb = B;

    fn new(id: u32, aabb: B) -> Self {
        Self { id, aabb }
    }

    fn id(&self) -> u32 {
        self.id
    }

    fn aabb(&self) -> B {
        self.aabb
    }
}

#[derive(Clone, Copy)]
pub struct PointEntry<B: Face> {
    id: u32,
    point: B::Point,
}

impl<B: Face> Entry for PointEntry<B> {
    type Aabb = B;

    fn new(id: u32, aabb: B) -> Self {
        Self { id, point: aabb.corners()[0] }
    }

    fn id(&self) -> u32 {
        self.id
    }

    fn aabb(&self) -> B {
        B::from_point(self.point)
    }
}

/// Calls `hit` with the id of each entry that overlaps `window`.
#[inline]
pub fn scan<'a, E: Entry>(
    entries: impl IntoIterator<Item = &'a E>,
    window: E::Aabb,
    mut hit: impl FnMut(u32),
) {
    entries.into_iter().filter(|entry| entry.aabb().overlaps(&window)).for_each(|entry| hit(entry.id()));
}

/// Tests each entry against those after it.
#[inline]
pub fn each_with_each<'a, E: Entry>(
    mut entries: impl Iterator<Item = &'a E> + Clone,
    pairs: &mut Vec<[u32; 2]>,
) -> Result<(), Error> {
    while let Some(entry) = entries.next() {
        scan(entries.clone(), entry.aabb(), |other| pairs.push([entry.id(), other]));
        check_room(pairs.len())?;
    }
    Ok(())
}

/// The tests that [`each_with_each`] makes.
pub fn tests_among(count: usize) -> usize {
    count.saturating_mul(count.saturating_sub(1)) / 2
}

pub fn check_room(pairs: usize) -> Result<(), Error> {
    if pairs > DEFAULT_LIMIT { Err(Error::TooManyPairs) } else { Ok(()) }
}

pub fn check_boxes<B: Face>(boxes: &[B]) -> Result<(), Error> {
    boxes.iter().position(|aabb| !aabb.is_valid()).map_or(Ok(()), |id| Err(Error::InvalidBox(id)))
}

/// Whether a window can hold anything: it has no NaN, and no min above its max.
pub fn is_window<B: Face>(window: B) -> bool {
    window.overlaps(&window)
}

/// A layout whose searches append to an empty list, and report to a [`Meter`].
pub trait Textbook<B: Face>: Send + 'static {
    fn fill(&mut self, boxes: &[B]) -> Result<(), Error>;
    fn find(&self, window: B, hits: &mut Vec<u32>, meter: &mut impl Meter);
    fn find_pairs(&self, pairs: &mut Vec<[u32; 2]>, meter: &mut impl Meter) -> Result<(), Error>;
    fn size(&self) -> usize;

    fn as_tree(&self) -> Option<&dyn Inspect<B>> {
        None
    }
}

/// Makes a [`Layout`] of a [`Textbook`].
pub struct Adapter<T, B> {
    index: T,
    pairs: Vec<[u32; 2]>,
    face: PhantomData<B>,
}

impl<B: Face, T: Textbook<B>> Adapter<T, B> {
    pub fn boxed(index: T) -> Box<dyn Layout<B>> {
        Box::new(Self { index, pairs: Vec::new(), face: PhantomData })
    }

    fn run_query(&self, window: B, hits: &mut Vec<u32>, meter: &mut impl Meter) {
        hits.clear();
        if is_window(window) {
            self.index.find(window, hits, meter);
        }
    }

    fn run_pairs(&mut self, meter: &mut impl Meter) -> Result<usize, Error> {
        self.pairs.clear();
        self.index.find_pairs(&mut self.pairs, meter).inspect_err(|_| self.pairs.clear())?;
        Ok(self.pairs.len())
    }
}

impl<B: Face, T: Textbook<B>> Layout<B> for Adapter<T, B> {
    fn build(&mut self, boxes: &[B]) -> Result<(), Error> {
        check_boxes(boxes)?;
        self.index.fill(boxes)
    }

    fn query(&mut self, window: B, hits: &mut Vec<u32>) {
        self.run_query(window, hits, &mut ());
    }

    fn pairs(&mut self) -> Result<usize, Error> {
        self.run_pairs(&mut ())
    }

    fn found_pairs(&self) -> Vec<[u32; 2]> {
        self.pairs.clone()
    }

    fn query_work(&mut self, window: B) -> Work {
        let mut work = Work::default();
        self.run_query(window, &mut Vec::new(), &mut work);
        work
    }

    fn pair_work(&mut self) -> Work {
        let mut work = Work::default();
        // A search that gives up has still cost this much.
        let _ = self.run_pairs(&mut work);
        work
    }

    fn bytes(&self) -> usize {
        self.index.size()
    }

    fn tree(&self) -> Option<&dyn Inspect<B>> {
        self.index.as_tree()
    }
}
