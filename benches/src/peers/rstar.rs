//! rstar's R*-tree: loaded in bulk, and searched by internal iteration where it offers that.

use std::ops::ControlFlow;

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use crate::Rect;
use crate::index::{Answers, Editable, Index};
use crate::questions::Near;

type Entry = GeomWithData<Rectangle<[f32; 2]>, u32>;

pub type Rstar = RTree<Entry>;

fn envelope(&[min_x, min_y, max_x, max_y]: &Rect) -> AABB<[f32; 2]> {
    AABB::from_corners([min_x, min_y], [max_x, max_y])
}

fn entry(id: u32, rect: &Rect) -> Entry {
    Entry::new(envelope(rect).into(), id)
}

impl Index for Rstar {
    const NAME: &str = "rstar";

    fn build(boxes: &[Rect]) -> Self {
        Self::bulk_load((0..).zip(boxes).map(|(id, rect)| entry(id, rect)).collect())
    }
}

impl Answers<Rect> for Rstar {
    type Scratch = Vec<u32>;

    fn answer(&self, window: &Rect, hits: &mut Vec<u32>) -> impl ExactSizeIterator<Item = u32> {
        hits.clear();
        let _ = self.locate_in_envelope_intersecting_int(envelope(window), |entry| {
            hits.push(entry.data);
            ControlFlow::<()>::Continue(())
        });
        hits.iter().copied()
    }
}

impl Answers<Near> for Rstar {
    type Scratch = Vec<u32>;

    fn answer(&self, &Near { point, k }: &Near, hits: &mut Vec<u32>) -> impl ExactSizeIterator<Item = u32> {
        hits.clear();
        if k == 1 {
            hits.extend(self.nearest_neighbor(point).map(|entry| entry.data));
        } else {
            hits.extend(self.nearest_neighbor_iter(point).take(k).map(|entry| entry.data));
        }
        hits.iter().copied()
    }
}

impl Editable for Rstar {
    type Key = u32;

    fn add(&mut self, id: u32, rect: &Rect) -> u32 {
        self.insert(entry(id, rect));
        id
    }

    fn teleport(&mut self, id: u32, from: &Rect, to: &Rect) {
        self.erase(id, from);
        self.add(id, to);
    }

    fn erase(&mut self, id: u32, rect: &Rect) {
        self.remove(&entry(id, rect));
    }
}
