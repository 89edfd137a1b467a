//! The boxes of a user's file, made ready to show.

use std::{path::Path, sync::Arc};

use anyhow::{Result, ensure};
use quadrille::Aabb;
use quadrille_lab::input::{Input, MAX_BOXES};

/// Some boxes, and what to call them.
#[derive(Clone)]
pub struct Data {
    pub name: String,
    pub boxes: Arc<[Aabb]>,
}

impl Data {
    pub fn open(path: &Path) -> Result<Self> {
        let Input { name, boxes, .. } = Input::open(path)?;
        Self::new(name, boxes)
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

#[cfg(test)]
mod tests {
    use super::*;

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
