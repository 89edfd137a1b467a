//! kiddo's immutable k-d tree, for boxes that are points.
//!
//! Its batch call is a rayon loop over single queries that keeps a `Vec` for each, so the race's own loop is used.

use std::num::NonZero;

use kiddo::{ImmutableKdTree, SquaredEuclidean};

use crate::Rect;
use crate::index::{Answers, Index};
use crate::questions::Near;

pub type Kiddo = ImmutableKdTree<f32, 2>;

impl Index for Kiddo {
    const NAME: &str = "kiddo";

    fn build(points: &[Rect]) -> Self {
        let points: Vec<[f32; 2]> = points.iter().map(|&[x, y, ..]| [x, y]).collect();
        Self::new_from_slice(&points).expect("an immutable tree takes any points")
    }
}

impl Answers<Near> for Kiddo {
    type Scratch = Vec<u32>;

    fn answer(&self, near: &Near, hits: &mut Vec<u32>) -> impl ExactSizeIterator<Item = u32> {
        hits.clear();
        let query = self.query(&near.point);
        match NonZero::new(near.k) {
            Some(NonZero::<usize>::MIN) => {
                hits.push(query.nearest_one::<SquaredEuclidean<f32>>().execute().item)
            }
            Some(k) => {
                hits.extend(query.nearest_n::<SquaredEuclidean<f32>>(k).execute().iter().map(|hit| hit.item))
            }
            None => {}
        }
        hits.iter().copied()
    }
}
