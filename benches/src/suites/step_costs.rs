//! The broad phase against itself: in a larger world, in its worst step, and when it is rolled back.
//!
//! Boxes have no margin, so every mover is stored anew in every step.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Context, Result};
use bytemuck::cast_slice;
use quadrille::{Aabb, BroadPhase, Changes, d3};
use quadrille_scenes::Scene;

use super::Suite;
use crate::Solid;
use crate::crowd::Crowd;
use crate::digest::Digest;
use crate::engine::Engine;
use crate::field::Field;
use crate::plan::{Case, Plan};
use crate::race::{Contender, race};
use crate::table::{Cell, Role, Table};

pub const SCALING: Suite = Suite {
    name: "step-scaling",
    title: "A step of 1,000 movers spread over a world, against one of 10k as dense, one thread (ns a mover)",
    threads: 1,
    rows: scaling,
};

pub const WORST: Suite = Suite {
    name: "step-worst",
    title: "The worst of 1,000 steps, all moving, each at the better of two runs, one thread (ns a mover)",
    threads: 1,
    rows: worst,
};

pub const ROLLBACK: Suite = Suite {
    name: "rollback",
    title: "Restoring a broad phase, against copying the bytes that it has in use (ns a proxy)",
    threads: 1,
    rows: rollback,
};

/// A crowd with its own engine.
struct World {
    crowd: Crowd,
    engine: Engine,
}

impl World {
    /// Takes the steps in which everything is inserted and the buffers grow.
    fn new(crowd: Crowd) -> Result<Self> {
        let mut world = Self { crowd, engine: Engine::default() };
        world.run(2)?;
        Ok(world)
    }

    fn all_moving(boxes: &[Solid], scene: Scene) -> Result<Self> {
        Self::new(Crowd::new(scene, boxes, 1))
    }

    /// The time of each step, in nanoseconds a mover.
    fn run(&mut self, steps: usize) -> Result<Vec<f64>> {
        let Self { crowd, engine } = self;
        let step = |_| {
            crowd.advance();
            let start = Instant::now();
            engine.step(crowd, |slot| crowd.aabb(slot))?;
            Ok(start.elapsed().as_nanos() as f64 / crowd.mover_count() as f64)
        };
        (0..steps).map(step).collect()
    }

    fn verify(&self, case: &str) -> Result<()> {
        self.engine.verify(&self.crowd).with_context(|| case.to_owned())
    }
}

fn cells<const N: usize>(figures: [(&'static str, Role, f64); N]) -> [Cell; N] {
    figures.map(|(name, role, value)| Cell { name, role, value })
}

fn scaling(plan: &Plan, _: &Field<Aabb>, table: &mut Table) -> Result<()> {
    const ROUNDS: usize = 8;
    // The worlds take long turns, so that the large one does not keep the small one out of the cache.
    let turn = plan.schedule(64, 0).frames;
    let small = Scene::Balls.solids(plan.limit(10_000), 1);
    for Case { name, boxes, .. } in plan.scenes::<d3::Aabb>(&[Scene::Balls], &[100_000, 1_000_000]) {
        for (fixed, others) in [(true, "fixed"), (false, "resting")] {
            let world = |boxes: &[Solid]| {
                let mut crowd = Crowd::new(Scene::Balls, boxes, boxes.len().div_ceil(1_000));
                crowd.fixed = fixed;
                World::new(crowd)
            };
            let (name, mut worlds) =
                (format!("{name}, {others}"), [world(cast_slice(&boxes))?, world(&small)?]);
            let mut means = [0.0; 2];
            for _ in 0..ROUNDS {
                for (world, mean) in worlds.iter_mut().zip(&mut means) {
                    *mean += world.run(turn)?.iter().sum::<f64>() / (ROUNDS * turn) as f64;
                }
            }
            worlds.iter().try_for_each(|world| world.verify(&name))?;
            let figures = [("this world", Role::Ours, means[0]), ("among 10k", Role::Peer, means[1])];
            table.row(&name, &cells(figures))?;
        }
    }
    Ok(())
}

/// Both runs do the same work in each step, so a step that is slow in only one was slowed by the machine.
fn worst(plan: &Plan, _: &Field<Aabb>, table: &mut Table) -> Result<()> {
    let cases = [(Scene::Balls, 10_000), (Scene::Clusters, 10_000), (Scene::Balls, 100_000)];
    for (scene, count) in cases.into_iter().filter(|&(_, count)| count < 100_000 || plan.has_time_for_100k())
    {
        let Some(Case { name, boxes, .. }) = plan.scene::<d3::Aabb>(scene, count) else { continue };
        let run = || -> Result<Vec<f64>> {
            let mut world = World::all_moving(cast_slice(&boxes), scene)?;
            let times = world.run(plan.schedule(1_000, 0).frames)?;
            world.verify(&name).map(|()| times)
        };
        let (first, second) = (run()?, run()?);
        let mut times: Vec<f64> = first.iter().zip(&second).map(|(a, &b)| a.min(b)).collect();
        times.sort_by(f64::total_cmp);
        let figures = [
            ("worst step", Role::Ours, times[times.len() - 1]),
            ("median step", Role::Peer, times[times.len() / 2]),
            ("worst in either run", Role::Aside, first.into_iter().chain(second).fold(0.0, f64::max)),
        ];
        table.row(&name, &cells(figures))?;
    }
    Ok(())
}

fn rollback(plan: &Plan, _: &Field<Aabb>, table: &mut Table) -> Result<()> {
    for scene in [Scene::Balls, Scene::Pile] {
        for Case { name, boxes, .. } in plan.scenes::<d3::Aabb>(&[scene], &[10_000, 100_000]) {
            let mut world = World::all_moving(cast_slice(&boxes), scene)?;
            world.run(plan.schedule(32, 0).frames)?;
            world.verify(&name)?;
            let saved = world.engine.broad;
            let bytes: Vec<u8> = (0..saved.stats().bytes).map(|at| at as u8).collect();
            let field = vec![restoring(saved), copying(bytes)];
            let cells = race(plan.schedule(32, boxes.len()), (), |()| Ok(()), field);
            table.row(&name, &cells.with_context(|| name.clone())?)?;
        }
    }
    Ok(())
}

/// Its answer is whether the copy equals its source. It then spoils the copy for the next turn.
fn restoring(saved: BroadPhase<u32>) -> Contender<()> {
    let work = |[live, saved]: &mut [BroadPhase<u32>; 2], (): &()| {
        live.clone_from(saved);
        Ok(())
    };
    Contender::checked("clone_from", Role::Ours, [BroadPhase::new(), saved], work, |[live, saved], ()| {
        let is_equal = live.pairs().eq(saved.pairs())
            && live.iter().eq(saved.iter())
            && saved.iter().all(|(handle, _)| live.proxy(handle) == saved.proxy(handle));
        let is_usable = saved.iter().step_by(1_000).all(|(handle, _)| live.remove(handle).is_ok())
            && live.step(&mut Changes::new()).is_ok();
        Digest::of([is_equal && is_usable])
    })
}

/// The same, for plain bytes.
fn copying(bytes: Vec<u8>) -> Contender<()> {
    let work = |[live, saved]: &mut [Vec<u8>; 2], (): &()| {
        black_box(live).clone_from(saved);
        Ok(())
    };
    Contender::checked("plain copy", Role::Peer, [Vec::new(), bytes], work, |[live, saved], ()| {
        let is_equal = live == saved;
        live.iter_mut().step_by(4_096).for_each(|byte| *byte = !*byte);
        Digest::of([is_equal])
    })
}
