//! rstar's R*-tree: loaded in bulk, and searched by internal iteration where it offers that.

use std::ops::ControlFlow;

use quadrille_lab::face::Face;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, Point, RTree};

use crate::index::{Answers, Editable, Index};
use crate::questions::{self, Near};

type Entry<P> = GeomWithData<Rectangle<P>, u32>;

pub struct Rstar<B: Face<Point: Point>>(RTree<Entry<B::Point>>);

impl<B: Face<Point: Point>> Default for Rstar<B> {
    fn default() -> Self {
        Self(RTree::new())
    }
}

fn envelope<B: Face<Point: Point>>(aabb: &B) -> AABB<B::Point> {
    let [min, max] = aabb.corners();
    AABB::from_corners(min, max)
}

fn entry<B: Face<Point: Point>>(id: u32, aabb: &B) -> Entry<B::Point> {
    Entry::new(envelope(aabb).into(), id)
}

impl<B: Face<Point: Point>> Index<B> for Rstar<B> {
    const NAME: &str = "rstar";

    fn build(boxes: &[B]) -> Self {
        Self(RTree::bulk_load((0..).zip(boxes).map(|(id, aabb)| entry(id, aabb)).collect()))
    }
}

impl<B: Face<Point: Point>> Answers<B> for Rstar<B> {
    type Scratch = Vec<u32>;

    fn answer(&self, window: &B, hits: &mut Vec<u32>) -> impl ExactSizeIterator<Item = u32> {
        hits.clear();
        let _ = self.0.locate_in_envelope_intersecting_int(envelope(window), |entry| {
            hits.push(entry.data);
            ControlFlow::<()>::Continue(())
        });
        hits.iter().copied()
    }
}

impl<B: Face<Point: Point>> Answers<Near> for Rstar<B> {
    type Scratch = Vec<u32>;

    fn answer(&self, &Near { point, k }: &Near, hits: &mut Vec<u32>) -> impl ExactSizeIterator<Item = u32> {
        hits.clear();
        let point = questions::point::<B>(point);
        if k == 1 {
            hits.extend(self.0.nearest_neighbor(point).map(|entry| entry.data));
        } else {
            hits.extend(self.0.nearest_neighbor_iter(point).take(k).map(|entry| entry.data));
        }
        hits.iter().copied()
    }
}

impl<B: Face<Point: Point>> Editable<B> for Rstar<B> {
    type Key = u32;

    fn add(&mut self, id: u32, aabb: &B) -> u32 {
        self.0.insert(entry(id, aabb));
        id
    }

    fn teleport(&mut self, id: u32, from: &B, to: &B) {
        self.erase(id, from);
        self.add(id, to);
    }

    fn erase(&mut self, id: u32, aabb: &B) {
        self.0.remove(&entry(id, aabb));
    }
}
