//! A broad phase's step, from bodies to the pairs that began and ended, against those of two engines.
//!
//! Quadrille is given each peer's margins, so both store the same boxes, and their events are compared exactly.
//! In `pile` the bodies jitter within the margin of Box2D, so those rows time moves that change no stored box.

use anyhow::{Context, Result};
use quadrille_scenes::Scene;

use super::{OURS, Suite};
use crate::crowd::Crowd;
use crate::engine::Engine;
use crate::index::Index;
use crate::peers::box2d::Box2d;
use crate::peers::box2d_steps::{self, Box2dSteps};
use crate::peers::rapier::{self, Rapier, Stage};
use crate::plan::Plan;
use crate::race::{Contender, Schedule, race};
use crate::table::{Cell, Role, Table};

pub const RAPIER: Suite = Suite {
    name: "steps",
    title: "A step from colliders to events, one thread (ns a mover)",
    threads: 1,
    rows: against_rapier,
};

pub const PARALLEL_RAPIER: Suite = Suite {
    name: "steps-parallel",
    title: "A step from colliders to events, two threads (ns a mover)",
    threads: 2,
    rows: against_rapier,
};

pub const BOX2D: Suite = Suite {
    name: "steps-box2d",
    title: "A step from bodies to events, one thread; churn is 1% spawned and 1% removed (ns a mover)",
    threads: 1,
    rows: against_box2d,
};

/// How many steps apart Box2D's tree is rebuilt, in each way to drive it.
const REBUILD_PERIODS: [usize; 2] = [1, 8];

fn crowds(plan: &Plan, churn: bool) -> impl Iterator<Item = (String, Crowd, Schedule)> {
    let (scenes, frames): (&[Scene], _) =
        if plan.quick { (&[Scene::Balls], 8) } else { (&[Scene::Balls, Scene::Pile], 32) };
    let cases = scenes.iter().flat_map(|&scene| [1, 10, 100].map(|percent| (scene, percent)));
    cases.filter_map(move |(scene, percent)| {
        let name =
            plan.wanted(format!("{scene} 100k, {percent}%{}", if churn { ", churn" } else { " move" }))?;
        let mut crowd = Crowd::new(scene, &scene.boxes(plan.limit(100_000), 1), 100 / percent);
        crowd.churn = churn;
        let schedule = plan.schedule(frames, crowd.mover_count());
        Some((name, crowd, schedule))
    })
}

fn against_rapier(plan: &Plan, table: &mut Table) -> Result<()> {
    rows(table, crowds(plan, false), measure_rapier)
}

fn against_box2d(plan: &Plan, table: &mut Table) -> Result<()> {
    rows(table, crowds(plan, false).chain(crowds(plan, true)), measure_box2d)
}

/// A race of steps against one peer.
pub type Measure = fn(Crowd, Schedule) -> Result<Vec<Cell>>;

fn rows(
    table: &mut Table,
    crowds: impl Iterator<Item = (String, Crowd, Schedule)>,
    measure: Measure,
) -> Result<()> {
    for (name, crowd, schedule) in crowds {
        table.row(&name, &measure(crowd, schedule).with_context(|| name.clone())?)?;
    }
    Ok(())
}

pub fn measure_rapier(crowd: Crowd, schedule: Schedule) -> Result<Vec<Cell>> {
    let ours = |engine: &mut Engine, stage: &Stage| engine.step(&stage.crowd, |slot| stage.aabb(slot));
    let mut field =
        vec![Contender::new(OURS, Role::Ours, Engine::new(rapier::MARGINS), ours, |e| e.events.digest())];
    field.extend([Rapier::step, Rapier::step_with_boxes].map(|step| {
        let work = move |peer: &mut Rapier, stage: &Stage| {
            step(peer, stage);
            Ok(())
        };
        Contender::new(rapier::NAME, Role::Peer, Rapier::default(), work, |peer| peer.events().digest())
    }));
    let advance = |stage: &mut Stage| {
        stage.advance();
        Ok(())
    };
    race(schedule, Stage::new(crowd), advance, field)
}

pub fn measure_box2d(crowd: Crowd, schedule: Schedule) -> Result<Vec<Cell>> {
    let ours = |engine: &mut Engine, crowd: &Crowd| engine.step(crowd, |slot| crowd.aabb(slot));
    let engine = Engine::new(box2d_steps::MARGINS);
    let mut field = vec![Contender::new(OURS, Role::Ours, engine, ours, |engine| engine.events.digest())];
    field.extend(REBUILD_PERIODS.map(|period| {
        let work = move |peer: &mut Box2dSteps, crowd: &Crowd| {
            peer.step(crowd, period);
            Ok(())
        };
        Contender::new(Box2d::NAME, Role::Peer, Box2dSteps::default(), work, |peer| peer.events.digest())
    }));
    let advance = |crowd: &mut Crowd| {
        crowd.advance();
        Ok(())
    };
    race(schedule, crowd, advance, field)
}
