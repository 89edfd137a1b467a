//! Balls: the lab's collisions, with brushes that add and erase.

use anyhow::Result;
use eframe::egui::{
    Color32, ColorImage, Context, Key, Mesh, Slider, TextureHandle, TextureOptions, Ui, pos2,
};
use quadrille::Aabb;
use quadrille_lab::simulations::{Balls, PHASES};
use quadrille_scenes::{Rng, Scene};

use super::{Cost, Mode, SEED};
use crate::{
    canvas::{Canvas, WHOLE},
    meter::Meter,
    panel, theme,
};

const COUNTS: [(usize, &str); 3] = [(100_000, "100,000"), (300_000, "300,000"), (1_000_000, "1,000,000")];

/// The radius of an added ball, which is that of the scene's average one.
const RADIUS: f32 = 0.5;

/// With more balls in view than this, their coverage is drawn.
const MOST_BALLS: usize = 200_000;

/// The speed that gets the hottest colour.
const FAST: f32 = 0.25;

#[derive(Clone, Copy, PartialEq)]
enum Brush {
    Add,
    Erase,
}

pub struct Collisions {
    balls: Balls,
    count: usize,
    brush: Brush,
    brush_points: f32,
    paused: bool,
    show_leaves: bool,
    rng: Rng,
    phases: [Meter; PHASES.len()],
    visible: Vec<u32>,
    disc: Option<TextureHandle>,
    coverage: Option<TextureHandle>,
}

impl Collisions {
    pub fn new() -> Result<Self> {
        let count = COUNTS[0].0;
        Ok(Self {
            balls: scatter(count)?,
            count,
            brush: Brush::Add,
            brush_points: 50.0,
            paused: false,
            show_leaves: false,
            rng: Rng::new(SEED),
            phases: Default::default(),
            visible: Vec::new(),
            disc: None,
            coverage: None,
        })
    }

    fn draw(&mut self, canvas: &Canvas) {
        if self.visible.len() > MOST_BALLS {
            return canvas.fill(self.coverage.insert(canvas.coverage(self.balls.tree())));
        }
        let mut mesh = Mesh::with_texture(self.disc.get_or_insert_with(|| disc(canvas.painter.ctx())).id());
        for &id in &self.visible {
            let rect = canvas.camera.project(self.balls.boxes()[id as usize]);
            mesh.add_rect_with_uv(rect.expand(0.25), WHOLE, theme::heat(self.balls.speed(id) / FAST));
        }
        canvas.painter.add(mesh);
    }
}

impl Mode for Collisions {
    fn world(&self) -> Aabb {
        self.balls.walls()
    }

    fn first_view(&self) -> Aabb {
        Aabb::from_center_half_size(self.world().center(), [45.0; 2])
    }

    fn uses_left_button(&self) -> bool {
        true
    }

    fn controls(&mut self, ui: &mut Ui) -> Result<()> {
        ui.weak(
            "Each frame refreshes the tree and finds all overlapping pairs, on every core. Colour is speed.",
        );
        panel::choice(ui, "Brush", Key::B, &mut self.brush, &[(Brush::Add, "Add"), (Brush::Erase, "Erase")]);
        ui.add(Slider::new(&mut self.brush_points, 10.0..=200.0).integer().text("size"));
        ui.weak("Hold the left button to paint.");
        let before = self.count;
        panel::choice(ui, "Start with", Key::C, &mut self.count, &COUNTS);
        if panel::button(ui, "Restart", Key::R) || self.count != before {
            self.balls = scatter(self.count)?;
        }
        panel::toggle(ui, "Pause", Key::Space, &mut self.paused);
        panel::toggle(ui, "Show leaves", Key::L, &mut self.show_leaves);
        panel::section(ui, "A frame");
        panel::count(ui, "balls", self.balls.boxes().len(), theme::TEXT);
        panel::count(ui, "in view", self.visible.len(), theme::TEXT);
        panel::count(ui, "overlapping pairs", self.balls.pairs().len(), theme::TEXT);
        let colors = [theme::TEXT, theme::LEAF, theme::LEAF, theme::TEXT];
        panel::section(ui, "Its phases");
        for ((name, meter), color) in PHASES.into_iter().zip(&self.phases).zip(colors) {
            panel::reading(ui, name, &meter.text(), color);
        }
        Ok(())
    }

    fn frame(&mut self, canvas: &Canvas) -> Result<Cost> {
        let mut cost = Cost::default();
        if !self.paused {
            let times = self.balls.step()?.times;
            self.phases.iter_mut().zip(times).for_each(|(meter, time)| meter.add(time));
            let [moving, refreshing, pairing, colliding] = times;
            cost = Cost { index: refreshing + pairing, simulation: moving + colliding };
            canvas.animate();
        }
        let brush = canvas.around_mouse(self.brush_points);
        let held = canvas.response.is_pointer_button_down_on()
            && canvas.painter.ctx().input(|input| input.pointer.primary_down());
        if let Some(brush) = brush.filter(|_| held || canvas.response.clicked()) {
            let tries = (brush.radius * brush.radius).clamp(1.0, 5000.0) as usize;
            cost.indexing(|| match self.brush {
                Brush::Add => self.balls.spray(brush, RADIUS, tries, &mut self.rng),
                Brush::Erase => self.balls.erase(brush),
            })?;
            canvas.animate();
        }
        cost.indexing(|| self.balls.tree().query(canvas.camera.view(), &mut self.visible));

        self.draw(canvas);
        canvas.rect(self.world(), theme::CELL, 0.0);
        if self.show_leaves {
            canvas.leaves(&**self.balls.tree());
        }
        if let Some(brush) = brush {
            canvas.circle(brush, if self.brush == Brush::Add { theme::TEXT } else { theme::HIT });
        }
        Ok(cost)
    }
}

fn scatter(count: usize) -> Result<Balls> {
    Ok(Balls::new(&Scene::Balls.boxes(count, SEED), SEED)?)
}

/// A white disc, so that a ball is two triangles.
fn disc(context: &Context) -> TextureHandle {
    const SIDE: usize = 128;
    let radius = SIDE as f32 / 2.0;
    let pixel = |at: usize| {
        let distance =
            pos2((at % SIDE) as f32 + 0.5, (at / SIDE) as f32 + 0.5).distance(pos2(radius, radius));
        Color32::WHITE.gamma_multiply((radius - distance).clamp(0.0, 1.0))
    };
    let options = TextureOptions::LINEAR.with_mipmap_mode(Some(TextureOptions::LINEAR.minification));
    context.load_texture("disc", ColorImage::new([SIDE; 2], (0..SIDE * SIDE).map(pixel).collect()), options)
}
