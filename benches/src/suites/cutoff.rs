//! Particles that drift, and all the pairs within a cut-off.

use std::array::from_fn;
use std::f32::consts::PI;

use anyhow::{Context, Result};
use quadrille::{Aabb, Pairs, d3};
use quadrille_lab::face::{Face, LinearTree};
use quadrille_scenes::Rng;

use super::Suite;
use crate::digest::Digest;
use crate::field::Field;
use crate::ours::OURS;
use crate::peers::cell_list::CellList;
use crate::plan::{Plan, abbreviate};
use crate::race::{Contender, race};
use crate::table::{Role, Table};

pub const SUITE: Suite = Suite {
    name: "cutoff",
    title: "Moved points to all pairs within a distance, one thread (ns a point)",
    threads: 1,
    rows,
};

/// Positions and the cut-off are multiples of this, so that squared distances are exact for everyone.
const GRAIN: f32 = 1.0 / 256.0;

struct Particles<B, const D: usize> {
    points: Vec<[f32; D]>,
    boxes: Vec<B>,
}

fn rows(plan: &Plan, _: &Field<Aabb>, table: &mut Table) -> Result<()> {
    for count in [10_000, 100_000] {
        for neighbors in [5.0, 50.0] {
            row::<Aabb, 2>(plan, count, neighbors, (neighbors / PI).sqrt(), table)?;
            row::<d3::Aabb, 3>(plan, count, neighbors, (0.75 * neighbors / PI).cbrt(), table)?;
        }
    }
    Ok(())
}

fn row<B: Face<Float = f32>, const D: usize>(
    plan: &Plan,
    count: usize,
    neighbors: f32,
    cutoff: f32,
    table: &mut Table,
) -> Result<()> {
    let Some(name) = plan.wanted(format!("{D}D {}, {neighbors} neighbours", abbreviate(count))) else {
        return Ok(());
    };
    let count = plan.limit(count);
    let snapped = |length: f32| (length / GRAIN).round() * GRAIN;
    let (world, cutoff) = (snapped((count as f32).powf(1.0 / D as f32)), snapped(cutoff));
    let mut rng = Rng::new(1);
    let points = Vec::from_iter((0..count).map(|_| from_fn(|_| snapped(rng.range(0.0, world)))));
    let mut speeds = Vec::from_iter((0..count * D).map(|_| snapped(rng.range(-0.03, 0.03))));
    let advance = |particles: &mut Particles<B, D>| {
        for (at, speed) in particles.points.as_flattened_mut().iter_mut().zip(&mut speeds) {
            *speed = if (0.0..=world).contains(&(*at + *speed)) { *speed } else { -*speed };
            *at += *speed;
        }
        particles.boxes =
            particles.points.iter().map(|at| B::from_corners([B::point(|axis| at[axis]); 2])).collect();
        Ok(())
    };

    let ours = move |(tree, pairs): &mut (B::Linear, Pairs), particles: &Particles<B, D>| {
        tree.refresh(&particles.boxes)?;
        Ok(tree.pairs_within(cutoff, pairs)?)
    };
    let cell_list = |name, role, find: fn(&mut CellList<D>, &[[f32; D]])| {
        let work = move |list: &mut CellList<D>, particles: &Particles<B, D>| {
            find(list, &particles.points);
            Ok(())
        };
        Contender::new(name, role, CellList::new(world, cutoff), work, |list| {
            Digest::of_pairs(&Vec::from_iter(list.pairs()))
        })
    };
    let field = vec![
        Contender::new(OURS, Role::Ours, Default::default(), ours, |(_, pairs)| Digest::of_pairs(pairs)),
        cell_list("cell list", Role::Peer, CellList::find),
        cell_list("with SIMD", Role::Reference, CellList::find_with_vectors),
    ];
    let schedule = crate::race::Schedule { stride: 1, ..plan.schedule(32, count) };
    let cells = race(schedule, Particles { points, boxes: Vec::new() }, advance, field);
    Ok(table.row(&name, &cells.with_context(|| name.clone())?)?)
}
