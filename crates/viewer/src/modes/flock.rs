//! Flock: the lab's boids, which flee from the mouse.

use std::f32::consts::PI;

use anyhow::Result;
use eframe::egui::{Key, Mesh, Slider, Ui, vec2};
use quadrille::Aabb;
use quadrille_lab::simulations::Flock;

use super::{Cost, Mode, SEED};
use crate::{canvas::Canvas, meter::Meter, panel, theme};

const COUNTS: [(usize, &str); 3] = [(5000, "5,000"), (20_000, "20,000"), (100_000, "100,000")];

/// From a bird's middle to its beak.
const BEAK: f32 = 2.0;

pub struct Boids {
    flock: Flock,
    count: usize,
    sight: f32,
    paused: bool,
    show_leaves: bool,
    sightings: usize,
    refresh: Meter,
    pass: Meter,
    visible: Vec<u32>,
}

impl Boids {
    pub fn new() -> Result<Self> {
        let count = COUNTS[1].0;
        Ok(Self {
            flock: Flock::new(count, SEED)?,
            count,
            sight: 10.0,
            paused: false,
            show_leaves: false,
            sightings: 0,
            refresh: Meter::default(),
            pass: Meter::default(),
            visible: Vec::new(),
        })
    }

    fn draw(&self, canvas: &Canvas) {
        let (mut mesh, length) = (Mesh::default(), (BEAK * canvas.camera.scale()).max(2.5));
        for bird in self.visible.iter().map(|&id| self.flock.birds()[id as usize]) {
            let (middle, ahead) =
                (canvas.camera.to_screen(bird.position), vec2(bird.heading[0], -bird.heading[1]));
            let (color, first) =
                (theme::heat(0.15 + 0.85 * ahead.angle().abs() / PI), mesh.vertices.len() as u32);
            for corner in [ahead, 0.5 * ahead.rot90() - ahead, -0.5 * ahead.rot90() - ahead] {
                mesh.colored_vertex(middle + length * corner, color);
            }
            mesh.add_triangle(first, first + 1, first + 2);
        }
        canvas.painter.add(mesh);
    }
}

impl Mode for Boids {
    fn world(&self) -> Aabb {
        self.flock.sky()
    }

    fn first_view(&self) -> Aabb {
        Aabb::from_center_half_size(self.world().center(), [200.0; 2])
    }

    fn controls(&mut self, ui: &mut Ui) -> Result<()> {
        ui.weak("One parallel pass hands each bird its neighbours, and it steers by them. Colour is heading. Birds flee from the mouse.");
        let before = self.count;
        panel::choice(ui, "Birds", Key::C, &mut self.count, &COUNTS);
        ui.add(Slider::new(&mut self.sight, 2.0..=25.0).integer().text("sight"));
        if panel::button(ui, "Restart", Key::R) || self.count != before {
            self.flock = Flock::new(self.count, SEED)?;
        }
        panel::toggle(ui, "Pause", Key::Space, &mut self.paused);
        panel::toggle(ui, "Show leaves", Key::L, &mut self.show_leaves);
        panel::section(ui, "A frame");
        panel::count(ui, "in view", self.visible.len(), theme::TEXT);
        panel::count(ui, "neighbours seen", self.sightings, theme::TEXT);
        panel::section(ui, "Its phases");
        panel::reading(ui, "neighbours, with steering", &self.pass.text(), theme::LEAF);
        panel::reading(ui, "refresh", &self.refresh.text(), theme::LEAF);
        Ok(())
    }

    fn frame(&mut self, canvas: &Canvas) -> Result<Cost> {
        let (mut cost, threat) = (Cost::default(), canvas.around_mouse(60.0));
        if !self.paused {
            let flight = self.flock.step(self.sight, threat)?;
            self.sightings = flight.sightings;
            self.refresh.add(flight.refresh);
            self.pass.add(flight.pass);
            cost.index = flight.refresh + flight.pass;
            canvas.animate();
        }
        cost.indexing(|| self.flock.tree().query(canvas.camera.view().expanded(BEAK), &mut self.visible));

        canvas.rect(self.world(), theme::CELL, 0.0);
        if self.show_leaves {
            canvas.leaves(&**self.flock.tree());
        }
        self.draw(canvas);
        if let Some(threat) = threat {
            canvas.circle(threat, theme::FAINT);
        }
        Ok(cost)
    }
}
