//! The map between the world, where y points up, and the screen. It works in `f64`, so any finite box can be framed.

use eframe::egui::{Pos2, Rect, Vec2, pos2};
use quadrille::Aabb;

/// How far off the screen an edge may be drawn. Farther out, the renderer's own `f32` would lose the other edges.
const OVERSCAN: f32 = 16.0;

/// The least and the most screen points that a unit of the world may take.
const SCALES: [f64; 2] = [1e-38, 1e38];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where the picture lies in the window.
    pub screen: Rect,
    center: [f64; 2],
    scale: f64,
}

impl Camera {
    /// A camera that shows all of `world`, with a small margin.
    pub fn framing(world: Aabb, screen: Rect) -> Self {
        let scale = |axis: usize| 0.47 * f64::from(screen.size()[axis]) / f64::from(world.half_size()[axis]);
        let scale = Some(scale(0).min(scale(1))).filter(|scale| scale.is_finite()).unwrap_or(1.0);
        Self { screen, center: world.center().map(f64::from), scale: scale.clamp(SCALES[0], SCALES[1]) }
    }

    /// Drags the world along with the mouse.
    pub fn pan(&mut self, drag: Vec2) {
        self.center[0] -= f64::from(drag.x) / self.scale;
        self.center[1] += f64::from(drag.y) / self.scale;
    }

    /// Magnifies the picture, and keeps what is at `pivot` there.
    pub fn zoom(&mut self, factor: f32, pivot: Pos2) {
        let offset = pivot - self.screen.center();
        self.pan(-offset);
        self.scale = (self.scale * f64::from(factor)).clamp(SCALES[0], SCALES[1]);
        self.pan(offset);
    }

    /// Screen points for each unit of the world.
    pub fn scale(&self) -> f32 {
        self.scale as f32
    }

    pub fn to_screen(self, point: [f32; 2]) -> Pos2 {
        let [x, y] = [0, 1].map(|axis| ((f64::from(point[axis]) - self.center[axis]) * self.scale) as f32);
        self.screen.center() + Vec2::new(x, -y)
    }

    pub fn to_world(self, position: Pos2) -> [f32; 2] {
        let Vec2 { x, y } = position - self.screen.center();
        [0, 1].map(|axis| (self.center[axis] + f64::from([x, -y][axis]) / self.scale) as f32)
    }

    /// Where a box lies on the screen.
    pub fn project(&self, aabb: Aabb) -> Rect {
        let (min, max) = (self.to_screen(aabb.min), self.to_screen(aabb.max));
        Rect::from_min_max(pos2(min.x, max.y), pos2(max.x, min.y))
    }

    /// The same, cut off just outside the screen. The box may be infinite.
    pub fn project_near(&self, aabb: Aabb) -> Rect {
        let (rect, near) = (self.project(aabb), self.screen.expand(OVERSCAN));
        Rect::from_min_max(near.clamp(rect.min), near.clamp(rect.max))
    }

    /// The part of the world in view.
    pub fn view(&self) -> Aabb {
        Aabb::new(self.to_world(self.screen.left_bottom()), self.to_world(self.screen.right_top()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCREEN: Rect = Rect::from_min_max(pos2(100.0, 50.0), pos2(900.0, 650.0));

    #[test]
    fn any_box_can_be_framed() {
        for (min, max) in [([1.0, 2.0], [30.0, 4.0]), ([7.0; 2], [7.0; 2]), ([f32::MIN; 2], [f32::MAX; 2])] {
            let world = Aabb::new(min, max);
            let camera = Camera::framing(world, SCREEN);
            assert!(
                camera.view().contains(&world) && SCREEN.contains_rect(camera.project(world)),
                "{world:?}"
            );
            assert_eq!(camera.project_near(Aabb::EVERYWHERE), SCREEN.expand(OVERSCAN));
        }
    }

    #[test]
    fn the_world_stays_under_the_mouse() {
        let mut camera = Camera::framing(Aabb::new([0.0; 2], [10.0; 2]), SCREEN);
        let (mouse, drag) = (pos2(200.0, 100.0), Vec2::new(30.0, -20.0));
        let spot = camera.to_world(mouse);
        assert!(spot[0] < 5.0 && spot[1] > 5.0);
        camera.zoom(3.0, mouse);
        camera.pan(drag);
        assert!(camera.to_screen(spot).distance(mouse + drag) < 1e-2);
    }
}
