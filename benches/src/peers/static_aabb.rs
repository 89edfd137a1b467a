//! static_aabb2d_index's Hilbert R-tree, on `f32` and with its unchecked indexing turned on.

use static_aabb2d_index::{StaticAABB2DIndex, StaticAABB2DIndexBuilder};

use crate::Rect;
use crate::index::{Answers, Index};

pub type StaticAabb = StaticAABB2DIndex<f32>;

impl Index for StaticAabb {
    const NAME: &str = "static_aabb2d_index";

    fn build(boxes: &[Rect]) -> Self {
        let mut builder = StaticAABB2DIndexBuilder::new(boxes.len());
        for &[min_x, min_y, max_x, max_y] in boxes {
            builder.add(min_x, min_y, max_x, max_y);
        }
        builder.build().expect("the boxes are valid")
    }
}

impl Answers<Rect> for StaticAabb {
    type Scratch = (Vec<u32>, Vec<usize>);

    fn answer(&self, window: &Rect, (hits, stack): &mut Self::Scratch) -> impl ExactSizeIterator<Item = u32> {
        let &[min_x, min_y, max_x, max_y] = window;
        hits.clear();
        self.visit_query_with_stack(min_x, min_y, max_x, max_y, &mut |id: usize| hits.push(id as u32), stack);
        hits.iter().copied()
    }
}
