//! How many boxes cover each pixel: the picture of a view that holds too many to draw one by one.
//!
//! A box costs four additions whatever its size, and a subtree that fits in a pixel or two counts as one heavy box.

use eframe::egui::Rect;
use quadrille::LinearQuadtree;

use crate::camera::Camera;

/// The side, in screen points, below which a subtree is not opened.
const SPECK: f32 = 2.0;

pub struct Coverage {
    /// Columns and rows. A pixel is one screen point.
    pub size: [usize; 2],
    /// Row by row from the top.
    pub counts: Vec<i32>,
}

impl Coverage {
    pub fn of(tree: &LinearQuadtree, camera: &Camera) -> Self {
        let size = [0, 1].map(|axis| (camera.screen.size()[axis] as usize).max(1));
        let mut coverage = Self { size, counts: vec![0; size[0] * size[1]] };
        let (view, corner) = (camera.view(), camera.screen.min.to_vec2());
        tree.walk(|part, _| {
            let bounds = part.bounds();
            if !bounds.overlaps(&view) {
                return false;
            }
            let rect = camera.project(bounds).translate(-corner);
            if rect.size().max_elem() < SPECK {
                coverage.mark(Rect::from_pos(rect.center()), part.count() as i32);
                return false;
            }
            for (_, aabb) in part.boxes().filter(|(_, aabb)| aabb.overlaps(&view)) {
                coverage.mark(camera.project(aabb).translate(-corner), 1);
            }
            true
        });
        coverage.accumulate();
        coverage
    }

    /// The mean count of the pixels that are covered at all.
    pub fn mean(&self) -> f32 {
        let total: i64 = self.counts.iter().copied().map(i64::from).sum();
        total as f32 / self.counts.iter().filter(|&&count| count > 0).count().max(1) as f32
    }

    /// Notes where the count steps up and down at the corners of a rectangle.
    fn mark(&mut self, rect: Rect, weight: i32) {
        let [width, height] = self.size;
        let [left, top] = [rect.min.x, rect.min.y].map(|edge| edge as usize);
        let [right, bottom] = [rect.max.x, rect.max.y].map(|edge| (edge + 1.0) as usize);
        for (x, y, step) in [(left, top, 1), (right, top, -1), (left, bottom, -1), (right, bottom, 1)] {
            if x < width && y < height {
                self.counts[y * width + x] += step * weight;
            }
        }
    }

    /// Turns the steps into counts.
    fn accumulate(&mut self) {
        let mut above = vec![0; self.size[0]];
        for row in self.counts.chunks_mut(self.size[0]) {
            let mut before = 0;
            for (count, above) in row.iter_mut().zip(&mut above) {
                before += *count;
                *above += before;
                *count = *above;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use eframe::egui::{pos2, vec2};
    use quadrille::Aabb;
    use quadrille_scenes::Scene;

    use super::*;

    const SCREEN: Rect = Rect::from_min_max(pos2(0.0, 0.0), pos2(40.0, 30.0));

    fn tree(boxes: &[Aabb]) -> LinearQuadtree {
        let mut tree = LinearQuadtree::new();
        tree.rebuild(boxes).unwrap();
        tree
    }

    #[test]
    fn each_pixel_counts_the_boxes_that_touch_it() {
        let boxes: Vec<Aabb> = bytemuck::cast_vec(Scene::Mixed.boxes(500, 1));
        let camera = Camera::framing(Aabb::new([20.0; 2], [50.0; 2]), SCREEN);
        for (pixel, &count) in Coverage::of(&tree(&boxes), &camera).counts.iter().enumerate() {
            let square = Rect::from_min_size(pos2((pixel % 40) as f32, (pixel / 40) as f32), vec2(1.0, 1.0));
            assert_eq!(
                count as usize,
                boxes.iter().filter(|&&aabb| camera.project(aabb).intersects(square)).count()
            );
        }
    }

    #[test]
    fn from_far_away_no_box_is_lost() {
        let tree = tree(bytemuck::cast_slice(&Scene::Balls.boxes(5000, 1)));
        let camera = Camera::framing(Aabb::new([-3000.0; 2], [3000.0; 2]), SCREEN);
        assert_eq!(Coverage::of(&tree, &camera).mean(), 5000.0);
    }
}
