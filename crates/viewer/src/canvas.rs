//! The picture: it pans and zooms, and draws in the world's coordinates.

use eframe::egui::{
    Color32, ColorImage, Key, Mesh, Painter, PointerButton, Rect, Response, Sense, StrokeKind, TextureHandle,
    TextureOptions, Ui, Vec2, pos2,
};
use quadrille::{Aabb, Circle, LinearQuadtree};
use quadrille_lab::layouts::{Cell, Inspect};

use crate::{camera::Camera, coverage::Coverage, panel, theme};

/// All of a texture.
pub const WHOLE: Rect = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));

pub struct Canvas {
    pub camera: Camera,
    pub painter: Painter,
    pub response: Response,
}

impl Canvas {
    /// Takes the rest of `ui`, and lets the mouse and the keys move the camera.
    pub fn new(ui: &mut Ui, mut camera: Camera, left_button_pans: bool) -> Self {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
        camera.screen = response.rect;
        painter.rect_filled(response.rect, 0.0, theme::BACKGROUND);
        if left_button_pans || !response.dragged_by(PointerButton::Primary) {
            camera.pan(response.drag_delta());
        }
        let factor = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 200.0).exp());
        if let Some(mouse) = response.hover_pos().filter(|_| factor != 1.0) {
            camera.zoom(factor, mouse);
        }
        for (key, factor) in [(Key::Plus, 1.5), (Key::Equals, 1.5), (Key::Minus, 1.0 / 1.5)] {
            if panel::pressed(ui, key) {
                camera.zoom(factor, response.rect.center());
            }
        }
        Self { camera, painter, response }
    }

    /// A circle of so many screen points around the mouse, if that is over the picture.
    pub fn around_mouse(&self, points: f32) -> Option<Circle> {
        let mouse = self.response.hover_pos()?;
        Some(Circle::new(self.camera.to_world(mouse), points / self.camera.scale()))
    }

    /// Asks for another frame, though no input comes.
    pub fn animate(&self) {
        self.painter.ctx().request_repaint();
    }

    /// A box with an outline, and that share of the colour inside.
    pub fn rect(&self, aabb: Aabb, color: Color32, fill: f32) {
        let rect = self.camera.project_near(aabb).expand(0.5);
        self.painter.rect(rect, 0.0, color.gamma_multiply(fill), (1.0, color), StrokeKind::Inside);
    }

    pub fn circle(&self, circle: Circle, color: Color32) {
        let (center, radius) = (self.camera.to_screen(circle.center), circle.radius * self.camera.scale());
        self.painter.circle(center, radius, color.gamma_multiply(0.06), (1.5, color));
    }

    /// Many boxes as one mesh. None is drawn too small to see.
    pub fn boxes(&self, boxes: impl Iterator<Item = (Aabb, Color32)>) {
        let mut mesh = Mesh::default();
        for (aabb, color) in boxes {
            let rect = self.camera.project_near(aabb);
            let rect = Rect::from_center_size(rect.center(), rect.size().max(Vec2::splat(2.0)));
            if rect.size().min_elem() < 6.0 {
                mesh.add_colored_rect(rect, color.gamma_multiply(0.8));
                continue;
            }
            mesh.add_colored_rect(rect, color.gamma_multiply(0.25));
            let corners = [rect.left_top(), rect.right_top(), rect.right_bottom(), rect.left_bottom()];
            for side in 0..4 {
                mesh.add_colored_rect(
                    Rect::from_two_pos(corners[side], corners[(side + 1) % 4]).expand(0.5),
                    color,
                );
            }
        }
        self.painter.add(mesh);
    }

    /// The bounds of each leaf in view, or of the node above it if that is already small.
    pub fn leaves(&self, tree: &dyn Inspect) {
        let view = self.camera.view();
        tree.walk(&mut |Cell { bounds, is_leaf, .. }| {
            let (in_view, small) =
                (bounds.overlaps(&view), self.camera.project(bounds).size().min_elem() < 20.0);
            if in_view && (is_leaf || small) {
                self.rect(bounds, theme::TEXT.gamma_multiply(0.4), 0.0);
            }
            in_view && !small
        });
    }

    /// A texture of how many of the tree's boxes cover each pixel, to [`fill`](Self::fill) the picture with.
    pub fn coverage(&self, tree: &LinearQuadtree) -> TextureHandle {
        let coverage = Coverage::of(tree, &self.camera);
        let typical = 4.0 * coverage.mean();
        let mut shades: [Color32; 256] = std::array::from_fn(|shade| theme::heat(shade as f32 / 255.0));
        shades[0] = theme::BACKGROUND;
        let shade = |&count: &i32| {
            (254.0 * count as f32 / (count as f32 + typical)) as usize + usize::from(count > 0)
        };
        let image = ColorImage::new(
            coverage.size,
            coverage.counts.iter().map(|count| shades[shade(count)]).collect(),
        );
        self.painter.ctx().load_texture("coverage", image, TextureOptions::NEAREST)
    }

    pub fn fill(&self, texture: &TextureHandle) {
        self.painter.image(texture.id(), self.camera.screen, WHOLE, Color32::WHITE);
    }
}
