//! The closest hit of a ray, and the nearest boxes or points.

use std::rc::Rc;

use anyhow::{Context, Result};
use quadrille::Batch;
use quadrille_lab::face::Face;

use super::{OURS, Suite};
use crate::asker::Asker;
use crate::entrants::{Entrant, Quiz, Style, entrant, quiz};
use crate::field::Field;
use crate::index::Index;
use crate::ours::{self, Linear};
use crate::plan::{Case, Plan};
use crate::questions::Near;
use crate::race::Contender;
use crate::table::{Role, Table};

/// The questions in a frame.
const COUNT: usize = 4_096;

/// The questions in a frame of the races with kiddo, which is fast enough to allow more.
const POINT_COUNT: usize = 16_384;

pub fn suites<B: Face>() -> [Suite<B>; 5] {
    [
        Suite {
            name: "rays",
            title: "The closest hit of a ray, one thread (ns a ray)",
            threads: 1,
            rows: rays,
        },
        Suite {
            name: "nearest",
            title: "The nearest boxes, one thread (ns a query)",
            threads: 1,
            rows: |plan, field, table| nearest(plan, table, cases(plan), COUNT, singly, field.nearest),
        },
        Suite {
            name: "points",
            title: "The nearest points, one thread (ns a query)",
            threads: 1,
            rows: |plan, field, table| {
                nearest(plan, table, centers(plan), POINT_COUNT, singly, field.nearest_points)
            },
        },
        Suite {
            name: "point-batches",
            title: "The nearest points in batches, one thread (ns a query)",
            threads: 1,
            rows: point_batches,
        },
        Suite {
            name: "parallel-point-batches",
            title: "The nearest points in batches, two threads (ns a query)",
            threads: 2,
            rows: point_batches,
        },
    ]
}

fn cases<B: Face>(plan: &Plan) -> impl Iterator<Item = Case<B>> {
    plan.ordinary(&[100_000]).chain(plan.scenes(plan.lineup.large_world(), &[1_000_000]))
}

fn centers<B: Face>(plan: &Plan) -> impl Iterator<Item = Case<B>> {
    cases(plan).map(|mut case: Case<B>| {
        // A question is in `f32`, and so is the box by which its answer is judged.
        let center =
            |aabb: &B| quadrille::d3::Aabb::from_point(quadrille::d3::Aabb::from_row(aabb.row()).center());
        case.boxes.iter_mut().for_each(|aabb| *aabb = B::from_row(center(aabb).row()));
        case
    })
}

fn rays<B: Face>(plan: &Plan, field: &Field<B>, table: &mut Table) -> Result<()> {
    for Case { name, boxes, .. } in cases(plan) {
        let entrants =
            [entrant::<Linear<B>, B, _>(Role::Ours, &boxes)].into_iter().chain((field.rays)(&boxes));
        let asker = Asker::new(&boxes);
        let cells = quiz(plan, &asker, asker.casts(), COUNT, entrants.map(|entrant| entrant(Style::Listing)));
        table.row(&name, &cells.with_context(|| name.clone())?)?;
    }
    Ok(())
}

fn point_batches<B: Face>(plan: &Plan, field: &Field<B>, table: &mut Table) -> Result<()> {
    nearest(plan, table, centers(plan), POINT_COUNT, batching, field.nearest_points)
}

fn nearest<B: Face>(
    plan: &Plan,
    table: &mut Table,
    cases: impl Iterator<Item = Case<B>>,
    count: usize,
    ours: fn(&[B]) -> Entrant<Near>,
    peers: fn(&[B]) -> Vec<Entrant<Near>>,
) -> Result<()> {
    for Case { name, boxes, .. } in cases {
        let entrants = Vec::from_iter([ours(&boxes)].into_iter().chain(peers(&boxes)));
        let asker = Asker::new(&boxes);
        for k in [1, 10] {
            let name = format!("{name}, k = {k}");
            let cells = quiz(
                plan,
                &asker,
                asker.nears(k),
                count,
                entrants.iter().map(|entrant| entrant(Style::Listing)),
            );
            table.row(&name, &cells.with_context(|| name.clone())?)?;
        }
    }
    Ok(())
}

fn singly<B: Face>(boxes: &[B]) -> Entrant<Near> {
    entrant::<Linear<B>, B, Near>(Role::Ours, boxes)
}

fn batching<B: Face>(boxes: &[B]) -> Entrant<Near> {
    let linear = Rc::new(Linear::build(boxes));
    Box::new(move |_| {
        let (linear, mut probes) = (linear.clone(), Vec::new());
        Contender::checked(
            OURS,
            Role::Ours,
            Batch::new(),
            move |batch, quiz: &Quiz<Near>| {
                probes.clear();
                probes.extend(quiz.questions.iter().map(ours::nearest::<B>));
                Ok(linear.tree.par_batch(&probes, batch)?)
            },
            |batch, quiz| quiz.digest(batch.iter().map(|hits| hits.iter().copied().map(ours::id_of::<B>))),
        )
    })
}
