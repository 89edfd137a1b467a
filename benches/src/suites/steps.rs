//! A broad phase's step against those of other engines.
//!
//! Quadrille is given each peer's margins, so both store the same boxes, and their events are compared exactly.
//! In `pile` the bodies jitter within the margin of Box2D, so those rows time moves that change no stored box.

use anyhow::{Context, Result};
use quadrille::{Aabb, d3};
use quadrille_lab::face::Face;

use super::Suite;
use crate::crowd::Crowd;
use crate::field::{Field, Steps};
use crate::peers::{box2d_steps, rapier};
use crate::plan::Plan;
use crate::race::Schedule;
use crate::table::{Cell, Table};
use crate::traces::scenario::Scenario;
use crate::traces::{self, Trace};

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

pub const BOX2D_TRACES: Suite = Suite {
    name: "traces",
    title: "The steps of scenarios that Box2D ran, one thread (ns an awake body)",
    threads: 1,
    rows: |plan, _, table| trace_rows::<Aabb>(plan, table, traces::box2d::record, box2d_steps::race_crowd),
};

pub const RAPIER_TRACES: Suite<d3::Aabb> = Suite {
    name: "traces",
    title: "The steps of scenarios that rapier3d ran, one thread (ns an awake body)",
    threads: 1,
    rows: |plan, _, table| trace_rows(plan, table, traces::rapier::record, rapier::d3::race_crowd),
};

#[cfg(feature = "physx")]
pub const PHYSX: Suite<d3::Aabb> = Suite {
    name: "steps-physx",
    title: "A step from bodies to events, one thread; traces have rapier's margins, and scenes none (ns a mover)",
    threads: 1,
    rows: |plan, _, table| {
        use crate::engine::Margins;
        use crate::work::steps::{measure, stepping};

        fn race(crowd: Crowd<d3::Aabb>, schedule: Schedule) -> Result<Vec<Cell>> {
            let margins = if crowd.is_traced() { rapier::d3::MARGINS } else { Margins::default() };
            let ours = stepping::<d3::Aabb, _>(crate::ours::OURS, crate::table::Role::Ours, margins);
            measure(crowd, schedule, vec![ours, crate::peers::physx::stepping(margins)])
        }
        for &scene in &plan.lineup.scenes()[..2] {
            for case in plan.scenes::<d3::Aabb>(&[scene], &[100, 2_000, 100_000]) {
                for percent in [10, 100] {
                    let crowd = Crowd::new(scene, bytemuck::cast_slice(&case.boxes), 100 / percent);
                    table.row(&format!("{}, {percent}% move", case.name), &race(crowd, case.schedule)?)?;
                }
            }
        }
        trace_rows(plan, table, traces::rapier::record, race)
    },
};

fn trace_rows<B: Face>(
    plan: &Plan,
    table: &mut Table,
    record: fn(Scenario, usize, usize) -> Trace,
    race: fn(Crowd<B>, Schedule) -> Result<Vec<Cell>>,
) -> Result<()> {
    let schedule = plan.schedule(if plan.quick { 100 } else { 400 }, 0);
    for scenario in Scenario::ALL {
        let Some(name) = plan.wanted(format!("{} 4k", scenario.name())) else { continue };
        let crowd = Crowd::traced(record(scenario, plan.limit(4_000), schedule.frames + 1));
        table.row(&name, &race(crowd, schedule).with_context(|| name.clone())?)?;
    }
    Ok(())
}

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
