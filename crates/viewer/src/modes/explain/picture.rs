//! Draws the board: its cells and their counts, the objects, and the query with what it visited and hit.

use eframe::egui::{Align2, Color32, FontId, Pos2, Rect, Sense, Ui, Vec2, vec2};
use quadrille::{Aabb, Circle};
use quadrille_lab::layouts::{Cell, Query};

use super::{Explain, GLOW};
use crate::{
    board::{BOARD, Change, Placement},
    canvas::Canvas,
    panel, theme,
};

const STUCK: Color32 = Color32::from_rgb(190, 146, 255);

impl Explain {
    pub(super) fn draw(&self, canvas: &Canvas, now: f64) {
        let (view, mut cells) = (canvas.camera.view(), Vec::new());
        self.board.tree(self.placement).walk(&mut |cell| {
            cells.push(cell);
            cell.square.is_none_or(|square| canvas.camera.project(square).width() > 2.0)
        });
        cells.retain(|cell| cell.bounds.union(&cell.square.unwrap_or(cell.bounds)).overlaps(&view));

        self.draw_cells(canvas, &cells);
        for &(square, change, time) in &self.glows {
            let color = if change == Change::Split { theme::TEXT } else { STUCK };
            canvas.rect(square, color.gamma_multiply((1.0 - (now - time) / GLOW) as f32), 0.2);
        }
        self.draw_objects(canvas);
        if self.show_counts {
            cells.iter().rev().for_each(|cell| self.draw_count(canvas, cell));
        }
        if let Some(query) = self.query() {
            self.draw_query(canvas, query);
        }
    }

    fn draw_cells(&self, canvas: &Canvas, cells: &[Cell]) {
        canvas.rect(BOARD, theme::CELL, 0.08);
        for square in cells.iter().filter(|cell| !cell.is_leaf).filter_map(|cell| cell.square) {
            let (Aabb { min, max }, [x, y]) = (square, square.center());
            for part in [square, Aabb::new([x, min[1]], [x, max[1]]), Aabb::new([min[0], y], [max[0], y])] {
                canvas.rect(part, theme::CELL, 0.0);
            }
        }
        for cell in cells.iter().filter(|cell| cell.is_leaf && cell.square.is_none()) {
            canvas.rect(cell.bounds, theme::LEAF.gamma_multiply(0.75), 0.1);
        }
        for cell in &self.trace.visited {
            let (strength, fill) = if cell.is_leaf { (1.0, 0.14) } else { (0.45, 0.02) };
            canvas.rect(cell.bounds, theme::VISITED.gamma_multiply(strength), fill);
        }
    }

    fn draw_objects(&self, canvas: &Canvas) {
        for (handle, aabb) in self.board.objects() {
            let color = if self.trace.hits.binary_search(&handle.index()).is_ok() {
                theme::HIT
            } else if self.placement == Placement::Strict && self.board.straddles(aabb) {
                STUCK
            } else {
                theme::OBJECT
            };
            let rect = canvas.camera.project(aabb);
            if rect.size().max_elem() < 4.0 {
                canvas.painter.circle_filled(rect.center(), 2.5, color);
            } else {
                canvas.rect(aabb, color, if rect.size().min_elem() < 40.0 { 0.35 } else { 0.15 });
            }
        }
        if let Some(next) = self.board.waiting().last() {
            canvas.painter.circle_stroke(canvas.camera.to_screen(next.center()), 7.0, (1.5, theme::TEXT));
        }
    }

    /// A leaf's count stands in its middle, and a node's on a badge where it divides.
    fn draw_count(&self, canvas: &Canvas, cell: &Cell) {
        let rect = canvas.camera.project(cell.square.filter(Aabb::is_valid).unwrap_or(cell.bounds));
        let font = FontId::proportional(11.5);
        if cell.is_leaf && cell.count > 0 && rect.size().min_elem() > 26.0 {
            let color = if cell.square.is_none() { theme::LEAF } else { theme::FAINT };
            canvas.painter.text(rect.center(), Align2::CENTER_CENTER, cell.count, font, color);
        } else if !cell.is_leaf && rect.size().min_elem() > 60.0 {
            let text = canvas.painter.layout_no_wrap(cell.count.to_string(), font, theme::TEXT);
            // A node that divides by size or by count has no square, and would share a middle with its child.
            let place = if cell.square.is_some() { rect.center() } else { rect.center_top() };
            let label = Rect::from_center_size(place, text.size());
            canvas.painter.rect_filled(label.expand2(vec2(4.0, 1.0)), 7.0, theme::WIDGET);
            canvas.painter.galley(label.min, text, theme::TEXT);
        }
    }

    fn draw_query(&self, canvas: &Canvas, query: Query) {
        let dot = |point: [f32; 2]| -> Pos2 {
            let position = canvas.camera.to_screen(point);
            canvas.painter.circle_filled(position, 3.5, theme::TEXT);
            position
        };
        match query {
            Query::Window(window) => canvas.rect(window, theme::TEXT, 0.05),
            Query::Circle(center, radius) => canvas.circle(Circle::new(center, radius), theme::TEXT),
            Query::Ray(origin, [x, y]) => {
                let (start, screen) = (dot(origin), canvas.camera.screen);
                let length = start.distance(screen.center()) + screen.size().length();
                canvas
                    .painter
                    .line_segment([start, start + length * vec2(x, -y).normalized()], (1.5, theme::TEXT));
            }
            Query::Nearest(point, _) => {
                let start = dot(point);
                let hits =
                    self.board.objects().filter(|(handle, _)| self.trace.hits.contains(&handle.index()));
                for (_, aabb) in hits {
                    let end = canvas.camera.project(aabb).clamp(start);
                    canvas.painter.line_segment([start, end], (1.0, theme::HIT.gamma_multiply(0.7)));
                }
            }
        }
    }
}

pub(super) fn legend(ui: &mut Ui, placement: Placement) {
    panel::section(ui, "Key");
    let own = match placement {
        Placement::Strict => (STUCK, "stuck above the leaves"),
        Placement::Quadrille => (theme::LEAF, "a leaf's tight box"),
    };
    for row in
        [[(theme::VISITED, "visited"), (theme::HIT, "hit"), (theme::OBJECT, "object")].as_slice(), &[own]]
    {
        ui.horizontal(|ui| {
            for &(color, name) in row {
                let (rect, _) = ui.allocate_exact_size(Vec2::splat(10.0), Sense::hover());
                ui.painter().rect_filled(rect, 2.0, color);
                ui.weak(name);
            }
        });
    }
    ui.weak("A number counts the objects in a leaf, or on a badge, all those below a node. The ring marks the next object.");
}
