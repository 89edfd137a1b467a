//! packed_spatial_index's Hilbert R-tree, which is built anew in each frame.
//!
//! Its default node size is as fast as any. Pairs are fastest on its scalar index, windows on its SIMD `f32` one.

use std::ops::ControlFlow;

use packed_spatial_index::{Box2D, Index2DBuilder, SimdIndex2DF32};

use crate::Rect;

pub const NAME: &str = "packed_spatial_index";

/// With fewer boxes, its parallel build is slower on two threads than its serial one.
const PARALLEL_FROM: usize = 500_000;

pub fn box2d(rect: &Rect) -> Box2D {
    let [min_x, min_y, max_x, max_y] = rect.map(f64::from);
    Box2D::new(min_x, min_y, max_x, max_y)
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

/// The index for windows, which is also the smallest. It is exact, since the boxes are `f32` already.
pub fn window_index(boxes: &[Rect]) -> SimdIndex2DF32 {
    builder(boxes).finish_simd_f32().expect("the boxes are valid")
}

fn builder(boxes: &[Rect]) -> Index2DBuilder {
    let mut builder = Index2DBuilder::new(boxes.len());
    boxes.iter().for_each(|rect| builder.add(box2d(rect)));
    builder
}
