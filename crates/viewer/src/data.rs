//! The boxes of a user's file, made ready to show.

use std::{path::Path, sync::Arc};

use anyhow::{Result, ensure};
use quadrille::{Aabb, d2_f64};
use quadrille_lab::input::{self, MAX_BOXES};
use quadrille_scenes::box_file;

/// Some boxes, and what to call them.
#[derive(Clone)]
pub struct Data {
    pub name: String,
    pub boxes: Arc<[Aabb]>,
}

impl Data {
    pub fn open(path: &Path) -> Result<Self> {
        Self::new(input::caption(path), in_f32(bytemuck::cast_slice(&box_file::open(path)?)))
    }

    fn new(name: String, boxes: Vec<Aabb>) -> Result<Self> {
        let count = boxes.len();
        ensure!(count > 0, "{name} has no boxes to show");
        // Every frame lists the boxes in view, which may be all of them.
        ensure!(count <= MAX_BOXES, "{name} has {count} boxes, more than the viewer's limit of {MAX_BOXES}");
        Ok(Self { name, boxes: boxes.into() })
    }

    /// Up to `count` boxes from all over the file, scaled alike on both axes to lie in the middle of `square`.
    pub fn sample(&self, count: usize, square: Aabb) -> Vec<Aabb> {
        let sample = self.boxes.iter().copied().step_by(self.boxes.len().div_ceil(count));
        let Some(around) = sample.clone().reduce(|a, b| a.union(&b)) else { return Vec::new() };
        let [width, height] = around.half_size().map(f64::from);
        let scale = f64::from(square.half_size()[0]) / width.max(height).max(1e-60);
        let place = |corner: [f32; 2]| {
            let offset = |axis: usize| f64::from(corner[axis]) - f64::from(around.center()[axis]);
            let along = |axis: usize| square.center()[axis] + (scale * offset(axis)) as f32;
            [0, 1].map(|axis| along(axis).clamp(square.min[axis], square.max[axis]))
        };
        sample.map(|aabb| Aabb::new(place(aabb.min), place(aabb.max))).collect()
    }
}

/// The window draws in `f32`. Boxes stay where they are, so that the cells are those that an engine would get,
/// unless `f32` is too coarse there.
fn in_f32(boxes: &[d2_f64::Aabb]) -> Vec<Aabb> {
    /// A crowd is moved to zero when it is this many times as far from there as it is wide.
    const FAR: f64 = 256.0;
    let quartiles = [0, 1].map(|axis| input::quartiles(boxes, axis));
    let width = quartiles.iter().map(|[low, _, high]| high - low).fold(0.0, f64::max);
    let origin = quartiles.map(|[_, median, _]| if median.abs() > FAR * width { median } else { 0.0 });
    let moved =
        |at: [f64; 2]| [0, 1].map(|axis| ((at[axis] - origin[axis]) as f32).clamp(f32::MIN, f32::MAX));
    boxes.iter().map(|aabb| Aabb::new(moved(aabb.min), moved(aabb.max))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_far_crowd_is_moved_and_its_points_stay_apart() {
        let shown = |xs: [f64; 2]| in_f32(&xs.map(|x| d2_f64::Aabb::from_point([x; 2])));
        assert_eq!(shown([5.0, 9.0]), [[5.0; 2], [9.0; 2]].map(Aabb::from_point));
        assert_eq!(shown([1e9, 1e9 + 0.25]), [[-0.25; 2], [0.0; 2]].map(Aabb::from_point));
    }

    #[test]
    fn a_sample_of_any_boxes_lies_in_the_square() {
        let (square, max) = (Aabb::new([0.0; 2], [8.0; 2]), f32::MAX);
        let sample = |rows: &[[f32; 4]]| {
            Data::new("rows".into(), bytemuck::cast_slice(rows).to_vec()).unwrap().sample(2, square)
        };
        assert_eq!(sample(&[[5.0; 4]; 7]), [Aabb::from_point([4.0; 2]); 2]);
        assert_eq!(sample(&[[1.0, 1.0, 3.0, 2.0]]), [Aabb::new([0.0, 2.0], [8.0, 6.0])]);
        assert_eq!(sample(&[[-max; 4], [max; 4]]), [[0.0; 2], [8.0; 2]].map(Aabb::from_point));
    }

    #[test]
    fn an_empty_file_is_refused() {
        assert_eq!(
            Data::new("a.csv".into(), Vec::new()).err().unwrap().to_string(),
            "a.csv has no boxes to show"
        );
    }
}
