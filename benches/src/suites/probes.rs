//! The closest hit of a ray, and the nearest boxes or points.

use std::rc::Rc;

use anyhow::{Context, Result};
use packed_spatial_index::{Index2D, SimdIndex2D};
use quadrille::{Aabb, Batch, LinearQuadtree, Nearest};
use quadrille_scenes::Scene;

use super::{OURS, Suite};
use crate::Rect;
use crate::entrants::{Quiz, listing, quiz};
use crate::index::{Answers, Index};
use crate::peers::box2d::Box2d;
use crate::peers::kiddo::Kiddo;
use crate::peers::parry::Parry;
use crate::peers::rstar::Rstar;
use crate::plan::{Case, Plan};
use crate::questions::{Asker, Near, Question};
use crate::race::Contender;
use crate::table::{Role, Table};

/// The questions in a frame.
const COUNT: usize = 4_096;

/// The questions in a frame of the races with kiddo, which is fast enough to allow more.
const POINT_COUNT: usize = 16_384;

pub const RAYS: Suite = Suite {
    name: "rays",
    title: "The closest hit of a ray, one thread (ns a ray)",
    threads: 1,
    rows: |plan, table| {
        for Case { name, boxes, .. } in cases(plan) {
            let field = vec![
                enter::<_, LinearQuadtree>(Role::Ours, &boxes),
                enter::<_, Parry>(Role::Peer, &boxes),
                enter::<_, Index2D>(Role::Peer, &boxes),
                enter::<_, SimdIndex2D>(Role::Peer, &boxes),
                enter::<_, Box2d>(Role::Peer, &boxes),
            ];
            let cells = quiz(plan, &boxes, Asker::new(&boxes).casts(), COUNT, field);
            table.row(&name, &cells.with_context(|| name.clone())?)?;
        }
        Ok(())
    },
};

pub const BOXES: Suite = Suite {
    name: "nearest",
    title: "The nearest boxes, one thread (ns a query)",
    threads: 1,
    rows: |plan, table| {
        nearest(plan, table, cases(plan), COUNT, |boxes| {
            vec![
                enter::<_, LinearQuadtree>(Role::Ours, boxes),
                enter::<_, Index2D>(Role::Peer, boxes),
                enter::<_, SimdIndex2D>(Role::Peer, boxes),
                enter::<_, Rstar>(Role::Peer, boxes),
            ]
        })
    },
};

pub const POINTS: Suite = Suite {
    name: "points",
    title: "The nearest points, one thread (ns a query)",
    threads: 1,
    rows: |plan, table| against_kiddo(plan, table, |points| enter::<_, LinearQuadtree>(Role::Ours, points)),
};

pub const POINT_BATCHES: Suite = Suite {
    name: "point-batches",
    title: "The nearest points in batches, one thread (ns a query)",
    threads: 1,
    rows: |plan, table| against_kiddo(plan, table, batching),
};

pub const PARALLEL_POINT_BATCHES: Suite = Suite {
    name: "parallel-point-batches",
    title: "The nearest points in batches, two threads (ns a query)",
    threads: 2,
    ..POINT_BATCHES
};

fn cases(plan: &Plan) -> impl Iterator<Item = Case> {
    plan.ordinary(&[100_000]).chain(plan.scenes(&[Scene::Viewport], &[1_000_000]))
}

fn against_kiddo(plan: &Plan, table: &mut Table, ours: fn(&[Rect]) -> Contender<Quiz<Near>>) -> Result<()> {
    let field = |points: &[Rect]| vec![ours(points), enter::<_, Kiddo>(Role::Peer, points)];
    nearest(plan, table, cases(plan).map(centers), POINT_COUNT, field)
}

fn centers(mut case: Case) -> Case {
    for rect in &mut case.boxes {
        *rect = Aabb::from_point(Aabb::from(*rect).center()).into();
    }
    case
}

fn nearest(
    plan: &Plan,
    table: &mut Table,
    cases: impl Iterator<Item = Case>,
    count: usize,
    field: impl Fn(&[Rect]) -> Vec<Contender<Quiz<Near>>>,
) -> Result<()> {
    for Case { name, boxes, .. } in cases {
        for k in [1, 10] {
            let name = format!("{name}, k = {k}");
            let cells = quiz(plan, &boxes, Asker::new(&boxes).nears(k), count, field(&boxes));
            table.row(&name, &cells.with_context(|| name.clone())?)?;
        }
    }
    Ok(())
}

pub fn enter<Q: Question, P: Answers<Q>>(role: Role, boxes: &[Rect]) -> Contender<Quiz<Q>> {
    listing(role, &Rc::new(P::build(boxes)))
}

fn batching(boxes: &[Rect]) -> Contender<Quiz<Near>> {
    let (tree, mut probes) = (LinearQuadtree::build(boxes), Vec::new());
    Contender::checked(
        OURS,
        Role::Ours,
        Batch::new(),
        move |batch, quiz: &Quiz<Near>| {
            probes.clear();
            probes.extend(quiz.questions.iter().map(|near| Nearest::new(near.point, near.k)));
            Ok(tree.par_batch(&probes, batch)?)
        },
        |batch, quiz| quiz.digest(batch.iter().map(|hits| hits.iter().map(|hit| hit.id))),
    )
}
