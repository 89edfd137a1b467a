//! A broad phase's step against those of two engines.
//!
//! Quadrille is given each peer's margins, so both store the same boxes, and their events are compared exactly.
//! In `pile` the bodies jitter within the margin of Box2D, so those rows time moves that change no stored box.

use anyhow::{Context, Result};
use quadrille_lab::face::Face;

use super::Suite;
use crate::field::{Field, Steps};
use crate::peers::box2d_steps;
use crate::plan::Plan;
use crate::table::Table;

pub fn suites<B: Face>() -> [Suite<B>; 2] {
    let rows = |plan: &Plan, field: &Field<B>, table: &mut Table| {
        field.steps.map_or(Ok(()), |race| rows(plan, table, " move", race))
    };
    [
        Suite {
            name: "steps",
            title: "A step from colliders to events, one thread (ns a mover)",
            threads: 1,
            rows,
        },
        Suite {
            name: "steps-parallel",
            title: "A step from colliders to events, two threads (ns a mover)",
            threads: 2,
            rows,
        },
    ]
}

pub const BOX2D: Suite = Suite {
    name: "steps-box2d",
    title: "A step from bodies to events, one thread; churn is 1% spawned and 1% removed (ns a mover)",
    threads: 1,
    rows: |plan, _, table| {
        rows(plan, table, " move", box2d_steps::race_steps::<false>)?;
        rows(plan, table, ", churn", box2d_steps::race_steps::<true>)
    },
};

fn rows(plan: &Plan, table: &mut Table, detail: &str, race: Steps) -> Result<()> {
    let (scenes, frames) = if plan.quick { (1, 8) } else { (2, 32) };
    for &scene in &plan.lineup.scenes()[..scenes] {
        for percent in [1, 10, 100] {
            let Some(name) = plan.wanted(format!("{scene} 100k, {percent}%{detail}")) else { continue };
            let cells =
                race(scene, &scene.solids(plan.limit(100_000), 1), 100 / percent, plan.schedule(frames, 0));
            table.row(&name, &cells.with_context(|| name.clone())?)?;
        }
    }
    Ok(())
}
