//! The four things that the window can show, and what it asks of each.

mod balls;
mod explain;
mod flock;
mod viewport;

use std::time::{Duration, Instant};

use anyhow::Result;
use eframe::egui::Ui;
use quadrille::Aabb;

use crate::{canvas::Canvas, data::Data};

/// Every run starts from the same scenes.
const SEED: u64 = 1;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Name {
    /// Cull a million rectangles, or the file's boxes, to the view
    Viewport,
    /// Collide balls under the parallel pair search
    Balls,
    /// Fly boids on the per-entity pass
    Flock,
    /// Edit a small tree, and watch queries walk it
    Explain,
}

impl Name {
    pub fn start(self, data: Option<&Data>) -> Result<Box<dyn Mode>> {
        Ok(match self {
            Self::Viewport => Box::new(viewport::Viewport::new(data)?),
            Self::Balls => Box::new(balls::Collisions::new()?),
            Self::Flock => Box::new(flock::Boids::new()?),
            Self::Explain => Box::new(explain::Explain::new(data)?),
        })
    }
}

pub trait Mode {
    /// A box around all that there is to see.
    fn world(&self) -> Aabb;

    /// What the camera shows at the start.
    fn first_view(&self) -> Aabb {
        self.world()
    }

    /// Whether the left button has another job than to pan.
    fn uses_left_button(&self) -> bool {
        false
    }

    /// Fills the side panel.
    fn controls(&mut self, ui: &mut Ui) -> Result<()>;

    /// Moves on by a frame, and draws it.
    fn frame(&mut self, canvas: &Canvas) -> Result<Cost>;
}

/// The time that a frame spent on other things than drawing.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub index: Duration,
    pub simulation: Duration,
}

impl Cost {
    /// Does some work, and counts its time as the index's.
    fn indexing<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.index += start.elapsed();
        result
    }
}
