//! The collision pass.

use anyhow::{Context, Result};
use quadrille::{Aabb, LinearQuadtree};
use quadrille_lab::face::Face;
use quadrille_lab::layouts::Grid;
use quadrille_scenes::Scene;

use super::{OURS, Suite};
use crate::digest::Digest;
use crate::field::Field;
use crate::peers::{broccoli, packed};
use crate::plan::{Case, SIZES};
use crate::race::Contender;
use crate::table::{Role, Table};
use crate::work::pairs::{measure, ours, peer, refreshing};

pub fn suites<B: Face>() -> [Suite<B>; 3] {
    [
        Suite {
            name: "pairs",
            title: "Moved boxes to all pairs, one thread (ns a box)",
            threads: 1,
            rows: |plan, field, table| rows(table, plan.ordinary(&SIZES), || serial(field)),
        },
        Suite {
            name: "parallel",
            title: "Moved boxes to all pairs, two threads (ns a box)",
            threads: 2,
            rows: |plan, field, table| {
                rows(table, plan.ordinary(&SIZES), || {
                    let mut contenders = parallel(field);
                    contenders.push(refreshing("serial", Role::Reference, false));
                    contenders
                })
            },
        },
        Suite {
            name: "small",
            title: "Few boxes, and long thin ones, to all pairs, one thread (ns a box)",
            threads: 1,
            rows: |plan, field, table| {
                let few = plan.scenes(plan.lineup.scenes(), &[100, 1_000]);
                rows(table, few.chain(plan.scenes(&[Scene::Lines], &[20_000])), || serial(field))
            },
        },
    ]
}

pub const REBUILD: Suite = Suite {
    name: "rebuild",
    title: "Boxes to all pairs with a rebuild in every frame, one thread (ns a box)",
    threads: 1,
    rows: |plan, _, table| {
        rows(table, plan.ordinary(&SIZES), || {
            let rebuilding = ours::<Aabb>(OURS, Role::Ours, |tree: &mut LinearQuadtree, boxes, pairs| {
                tree.rebuild(boxes).and_then(|()| tree.pairs(pairs))
            });
            vec![rebuilding.stateless(), broccoli::pairing(false), packed::d2::pairing(false)]
        })
    },
};

pub const GRID: Suite = Suite {
    name: "grid",
    title: "Against a uniform grid on its own ground, one thread (ns a box)",
    threads: 1,
    rows: |plan, _, table| {
        rows(table, plan.scenes(&[Scene::Balls, Scene::Pile], &SIZES), || {
            let grid = peer("uniform grid", Grid::<Aabb>::find_pairs, |grid| Digest::of_pairs(grid.found()));
            vec![refreshing(OURS, Role::Ours, false), grid]
        })
    },
};

fn rows<B: Face>(
    table: &mut Table,
    cases: impl Iterator<Item = Case<B>>,
    contenders: impl Fn() -> Vec<Contender<Vec<B>>>,
) -> Result<()> {
    for case in cases {
        let name = case.name.clone();
        table.row(&name, &measure(case, contenders()).with_context(|| name.clone())?)?;
    }
    Ok(())
}

pub fn serial<B: Face>(field: &Field<B>) -> Vec<Contender<Vec<B>>> {
    [refreshing(OURS, Role::Ours, false)].into_iter().chain((field.pairs)()).collect()
}

pub fn parallel<B: Face>(field: &Field<B>) -> Vec<Contender<Vec<B>>> {
    [refreshing(OURS, Role::Ours, true)].into_iter().chain((field.parallel_pairs)()).collect()
}
