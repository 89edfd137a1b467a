//! The boxes of a user's file, made ready to show.

use std::{path::Path, sync::Arc};

use anyhow::{Result, ensure};
use quadrille::Aabb;
use quadrille_scenes::box_file;

/// The most boxes that the viewer takes. Every frame lists those in view, which may be all of them.
const MAX_BOXES: usize = 20_000_000;

/// Some boxes, and what to call them.
#[derive(Clone)]
pub struct Data {
    pub name: String,
    pub boxes: Arc<[Aabb]>,
}

impl Data {
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Self::from_rows(&name, &box_file::open(path)?)
    }

    /// Moves the rows so that the median corner is at the origin, where `f32` is finest.
    fn from_rows(name: &str, rows: &[[f64; 4]]) -> Result<Self> {
        ensure!(!rows.is_empty(), "{name} has no boxes to show");
        ensure!(
            rows.len() <= MAX_BOXES,
            "{name} has {} boxes, and the viewer shows {MAX_BOXES} at most",
            rows.len()
        );
        let origin = [0, 1].map(|axis| {
            let mut values: Vec<f64> = rows.iter().map(|row| row[axis]).collect();
            *values.select_nth_unstable_by(rows.len() / 2, f64::total_cmp).1
        });
        let corner = |row: &[f64]| {
            [0, 1].map(|axis| (row[axis] - origin[axis]).clamp(f32::MIN.into(), f32::MAX.into()))
        };
        let boxes = rows.iter().map(|row| Aabb::from_f64(corner(row), corner(&row[2..]))).collect();
        Ok(Self { name: name.to_owned(), boxes })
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
    fn points_far_from_the_origin_stay_apart() {
        let data = Data::from_rows("far", &[[1e9; 4], [1e9 + 0.25; 4]]).unwrap();
        assert_eq!(data.boxes[..], [[-0.25; 2], [0.0; 2]].map(Aabb::from_point));
    }

    #[test]
    fn a_sample_of_any_boxes_lies_in_the_square() {
        let (square, max) = (Aabb::new([0.0; 2], [8.0; 2]), f64::from(f32::MAX));
        let sample = |rows: &[[f64; 4]]| Data::from_rows("rows", rows).unwrap().sample(2, square);
        assert_eq!(sample(&[[5.0; 4]; 7]), [Aabb::from_point([4.0; 2]); 2]);
        assert_eq!(sample(&[[1.0, 1.0, 3.0, 2.0]]), [Aabb::new([0.0, 2.0], [8.0, 6.0])]);
        assert_eq!(sample(&[[-max; 4], [max; 4]]), [[0.0; 2], [8.0; 2]].map(Aabb::from_point));
    }

    #[test]
    fn an_empty_file_is_refused() {
        assert_eq!(Data::from_rows("a.csv", &[]).err().unwrap().to_string(), "a.csv has no boxes to show");
    }
}
