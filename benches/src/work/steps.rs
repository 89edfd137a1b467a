//! A broad phase's step, from bodies to the pairs that began and ended.

use anyhow::Result;
use quadrille::d3;
use quadrille_lab::face::Face;
use quadrille_scenes::Scene;

use crate::Solid;
use crate::crowd::Crowd;
use crate::engine::{Engine, Margins, Stepped};
use crate::ours::OURS;
use crate::race::{Contender, Schedule, race};
use crate::table::{Cell, Role};

/// Our broad phase in the face `B`, on a crowd in any face.
pub fn stepping<B: Stepped, C: Face>(
    name: &'static str,
    role: Role,
    margins: Margins,
) -> Contender<Crowd<C>> {
    let work = |engine: &mut Engine<B>, crowd: &Crowd<C>| {
        engine.step(crowd, |slot| B::from_row(crowd.aabb(slot).row()))
    };
    Contender::new(name, role, Engine::new(margins), work, |engine| engine.events.digest())
}

pub fn measure<C: Face>(
    crowd: Crowd<C>,
    schedule: Schedule,
    field: Vec<Contender<Crowd<C>>>,
) -> Result<Vec<Cell>> {
    let schedule = Schedule { units: crowd.mover_count(), ..schedule };
    let advance = |crowd: &mut Crowd<C>| {
        crowd.advance();
        Ok(())
    };
    race(schedule, crowd, advance, field)
}

/// Races two of our own faces. They have no margins, which each float would round in its own way.
pub fn race_twins<B: Stepped, C: Stepped>(
    scene: Scene,
    boxes: &[Solid],
    stride: usize,
    schedule: Schedule,
) -> Result<Vec<Cell>> {
    let field = vec![
        stepping::<B, d3::Aabb>(OURS, Role::Ours, Margins::default()),
        stepping::<C, d3::Aabb>("the other face", Role::Peer, Margins::default()),
    ];
    measure(Crowd::new(scene, boxes, stride), schedule, field)
}
