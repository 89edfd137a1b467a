//! packed_spatial_index's Hilbert R-tree, which cannot be edited.
//!
//! Its default node size is as fast as any. Pairs are fastest on its scalar index, windows on its SIMD `f32` one.
//! For rays, nearest queries and builds, several of its layouts race, and the best is shown.

use std::ops::ControlFlow;

use packed_spatial_index::{
    Box2D, Index2D, Index2DBuilder, NeighborWorkspace, Point2D, Ray2D, SearchWorkspace, SimdIndex2D,
    SimdIndex2DF32,
};

use crate::Rect;
use crate::index::{Answers, Index};
use crate::questions::{Cast, Near};

pub const NAME: &str = "packed_spatial_index";

/// With fewer boxes, its parallel build is slower on two threads than its serial one.
const PARALLEL_FROM: usize = 500_000;

pub fn box2d(rect: &Rect) -> Box2D {
    let [min_x, min_y, max_x, max_y] = rect.map(f64::from);
    Box2D::new(min_x, min_y, max_x, max_y)
}

pub fn point([x, y]: [f32; 2]) -> Point2D {
    Point2D::new(x.into(), y.into())
}

pub fn ray(cast: &Cast) -> Ray2D {
    Ray2D::new(point(cast.origin), cast.direction[0].into(), cast.direction[1].into(), cast.reach.into())
}

/// With `parallel`, a large build runs on rayon. The search has no parallel form.
pub fn find_pairs(pairs: &mut Vec<[u32; 2]>, boxes: &[Rect], parallel: bool) {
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

fn builder(boxes: &[Rect]) -> Index2DBuilder {
    let mut builder = Index2DBuilder::new(boxes.len());
    boxes.iter().for_each(|rect| builder.add(box2d(rect)));
    builder
}

/// Its layouts have the same methods, but no trait in common.
macro_rules! layout {
    ($layout:ty, $finish:ident $(, $closest:ident)?) => {
        impl Index for $layout {
            const NAME: &str = NAME;

            fn build(boxes: &[Rect]) -> Self {
                builder(boxes).$finish().expect("the boxes are valid")
            }
        }

        impl Answers<Rect> for $layout {
            type Scratch = SearchWorkspace;

            fn answer(&self, window: &Rect, scratch: &mut SearchWorkspace) -> impl ExactSizeIterator<Item = u32> {
                self.search_with(box2d(window), scratch).iter().map(|&id| id as u32)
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

layout!(Index2D, finish, raycast_closest_with);
layout!(SimdIndex2D, finish_simd, raycast_closest_with);
// The smallest. It is exact, since the boxes are `f32` already.
layout!(SimdIndex2DF32, finish_simd_f32);
