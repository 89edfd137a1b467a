//! static_aabb2d_index's Hilbert R-tree, on `f32` and with its unchecked indexing turned on.

use quadrille::Aabb;
use static_aabb2d_index::{StaticAABB2DIndex, StaticAABB2DIndexBuilder};

use crate::index::{Answers, Index};

pub type StaticAabb = StaticAABB2DIndex<f32>;

impl Index<Aabb> for StaticAabb {
    const NAME: &str = "static_aabb2d_index";

    fn build(boxes: &[Aabb]) -> Self {
        let mut builder = StaticAABB2DIndexBuilder::new(boxes.len());
        for &Aabb { min: [min_x, min_y], max: [max_x, max_y] } in boxes {
            builder.add(min_x, min_y, max_x, max_y);
        }
        builder.build().expect("the boxes are valid")
    }
}

impl Answers<Aabb> for StaticAabb {
    type Scratch = (Vec<u32>, Vec<usize>);

    fn answer(&self, window: &Aabb, (hits, stack): &mut Self::Scratch) -> impl ExactSizeIterator<Item = u32> {
        let &Aabb { min: [min_x, min_y], max: [max_x, max_y] } = window;
        hits.clear();
        self.visit_query_with_stack(min_x, min_y, max_x, max_y, &mut |id: usize| hits.push(id as u32), stack);
        hits.iter().copied()
    }
}
