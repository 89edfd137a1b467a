//! The three layouts of one number of axes, for boxes in either float.

use std::ops::ControlFlow;

use packed_spatial_index::{NeighborWorkspace, SearchWorkspace};
use quadrille_lab::face::Face;

use super::{Builder, Narrow, Scalar, Wide, point, ray, window};
use crate::digest::Digest;
use crate::index::{Answers, Index};
use crate::peers::packed::NAME;
use crate::questions::{Cast, Near};
use crate::race::Contender;
use crate::work::pairs;

/// With fewer boxes, its parallel build is slower on two threads than its serial one.
const PARALLEL_FROM: usize = 500_000;

/// With `parallel`, a large build runs on rayon. The search has no parallel form.
pub fn pairing<B: Face>(parallel: bool) -> Contender<Vec<B>> {
    let frame = move |pairs: &mut Vec<[u32; 2]>, boxes: &[B]| find_pairs(pairs, boxes, parallel);
    pairs::peer(NAME, frame, |pairs| Digest::of_pairs(pairs)).stateless()
}

fn find_pairs<B: Face>(pairs: &mut Vec<[u32; 2]>, boxes: &[B], parallel: bool) {
    pairs.clear();
    let _ = builder(boxes)
        .parallel(parallel && boxes.len() >= PARALLEL_FROM)
        .finish()
        .expect("the boxes are valid")
        .pairs_each(|a, b| {
            pairs.push([a as u32, b as u32]);
            ControlFlow::<()>::Continue(())
        });
}

fn builder<B: Face>(boxes: &[B]) -> Builder {
    let mut builder = Builder::new(boxes.len());
    boxes.iter().for_each(|aabb| builder.add(window(aabb)));
    builder
}

/// Its layouts have the same methods, but no trait in common.
macro_rules! layout {
    ($layout:ty, $finish:ident $(, $closest:ident)?) => {
        impl<B: Face> Index<B> for $layout {
            const NAME: &str = NAME;

            fn build(boxes: &[B]) -> Self {
                builder(boxes).$finish().expect("the boxes are valid")
            }
        }

        impl<B: Face> Answers<B> for $layout {
            type Scratch = SearchWorkspace;

            fn answer(&self, aabb: &B, scratch: &mut SearchWorkspace) -> impl ExactSizeIterator<Item = u32> {
                self.search_with(window(aabb), scratch).iter().map(|&id| id as u32)
            }
        }

        impl Answers<Near> for $layout {
            type Scratch = NeighborWorkspace;

            fn answer(&self, near: &Near, scratch: &mut Self::Scratch) -> impl ExactSizeIterator<Item = u32> {
                let hits = self.neighbors_with(point(near.point), near.k, f64::INFINITY, scratch);
                hits.iter().map(|&id| id as u32)
            }
        }

        $(impl Answers<Cast> for $layout {
            type Scratch = NeighborWorkspace;

            fn answer(&self, cast: &Cast, scratch: &mut Self::Scratch) -> impl ExactSizeIterator<Item = u32> {
                self.$closest(ray(cast), scratch).map(|(id, _)| id as u32).into_iter()
            }
        })?
    };
}

layout!(Scalar, finish, raycast_closest_with);
layout!(Wide, finish_simd, raycast_closest_with);
// The smallest. It is exact for boxes in `f32`.
layout!(Narrow, finish_simd_f32);

/// The smallest layout for boxes in `f64`, which confirms what lies near the edge of a window.
pub struct Confirmed<B> {
    index: Narrow,
    boxes: Vec<B>,
}

impl<B: Face> Index<B> for Confirmed<B> {
    const NAME: &str = NAME;

    fn build(boxes: &[B]) -> Self {
        Self { index: Narrow::build(boxes), boxes: boxes.to_vec() }
    }
}

impl<B: Face> Answers<B> for Confirmed<B> {
    type Scratch = SearchWorkspace;

    fn answer(&self, aabb: &B, scratch: &mut SearchWorkspace) -> impl ExactSizeIterator<Item = u32> {
        let hits = self.index.search_exact_with(window(aabb), |id| window(&self.boxes[id]), scratch);
        hits.iter().map(|&id| id as u32)
    }
}
