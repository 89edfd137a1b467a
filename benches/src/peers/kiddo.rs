//! kiddo's immutable k-d tree, for boxes that are points.
//!
//! Its batch call is a rayon loop over single queries that keeps a `Vec` for each, so the race's own loop is used.

use std::num::NonZero;

use kiddo::SquaredEuclidean;
use quadrille::{Aabb, d2_f64, d3, d3_f64};

use crate::index::{Answers, Index};
use crate::questions::{Near, point};

pub type Kiddo<F, const AXES: usize> = kiddo::ImmutableKdTree<F, AXES>;

macro_rules! driver {
    ($Aabb:ty, $float:ty, $axes:literal) => {
        impl Index<$Aabb> for Kiddo<$float, $axes> {
            const NAME: &str = "kiddo";

            fn build(points: &[$Aabb]) -> Self {
                let points = Vec::from_iter(points.iter().map(|point| point.min));
                Self::new_from_slice(&points).expect("an immutable tree takes any points")
            }
        }

        impl Answers<Near> for Kiddo<$float, $axes> {
            type Scratch = Vec<u32>;

            fn answer(&self, near: &Near, hits: &mut Vec<u32>) -> impl ExactSizeIterator<Item = u32> {
                hits.clear();
                let point = point::<$Aabb>(near.point);
                let query = self.query(&point);
                match NonZero::new(near.k) {
                    Some(NonZero::<usize>::MIN) => {
                        hits.push(query.nearest_one::<SquaredEuclidean<$float>>().execute().item)
                    }
                    Some(k) => {
                        let nearest = query.nearest_n::<SquaredEuclidean<$float>>(k).execute();
                        hits.extend(nearest.iter().map(|hit| hit.item))
                    }
                    None => {}
                }
                hits.iter().copied()
            }
        }
    };
}

driver!(Aabb, f32, 2);
driver!(d3::Aabb, f32, 3);
driver!(d2_f64::Aabb, f64, 2);
driver!(d3_f64::Aabb, f64, 3);
