//! From moved boxes to all overlapping pairs: the index's upkeep and the search, timed together.

use anyhow::{Context, Result};
use bytemuck::cast_slice;
use quadrille::{Aabb, LinearQuadtree, Pairs};
use quadrille_lab::layouts::Grid;
use quadrille_scenes::Scene;

use super::{OURS, Suite};
use crate::Rect;
use crate::digest::Digest;
use crate::peers::broccoli::{self, Broccoli};
use crate::peers::packed;
use crate::peers::parry::{self, Parry};
use crate::plan::{Case, SIZES};
use crate::race::race;
use crate::table::{Cell, Role, Table};

pub type Contender = crate::race::Contender<Vec<Rect>>;

pub const SERIAL: Suite = Suite {
    name: "pairs",
    title: "Moved boxes to all pairs, one thread (ns a box)",
    threads: 1,
    rows: |plan, table| rows(table, plan.ordinary(&SIZES), serial),
};

pub const PARALLEL: Suite = Suite {
    name: "parallel",
    title: "Moved boxes to all pairs, two threads (ns a box)",
    threads: 2,
    rows: |plan, table| {
        rows(table, plan.ordinary(&SIZES), || {
            let mut field = parallel(Role::Reference);
            field.push(refreshing("serial", Role::Reference));
            field
        })
    },
};

pub const REBUILD: Suite = Suite {
    name: "rebuild",
    title: "Boxes to all pairs with a rebuild in every frame, one thread (ns a box)",
    threads: 1,
    rows: |plan, table| {
        rows(table, plan.ordinary(&SIZES), || {
            let rebuilding = ours(OURS, Role::Ours, |tree, boxes, pairs| {
                tree.rebuild(boxes)?;
                Ok(tree.pairs(pairs)?)
            });
            vec![
                rebuilding.stateless(),
                broccoli(broccoli::NAME, Broccoli::find_pairs),
                packed(Role::Peer, false),
            ]
        })
    },
};

pub const SMALL: Suite = Suite {
    name: "small",
    title: "Few boxes, and long thin ones, to all pairs, one thread (ns a box)",
    threads: 1,
    rows: |plan, table| {
        let few = plan.scenes(&Scene::ORDINARY, &[100, 1_000]);
        rows(table, few.chain(plan.scenes(&[Scene::Lines], &[20_000])), serial)
    },
};

pub const GRID: Suite = Suite {
    name: "grid",
    title: "Against a uniform grid on its own ground, one thread (ns a box)",
    threads: 1,
    rows: |plan, table| {
        rows(table, plan.scenes(&[Scene::Balls, Scene::Pile], &SIZES), || {
            let grid =
                peer("uniform grid", Role::Peer, Grid::find_pairs, |grid| Digest::of_pairs(grid.found()));
            vec![refreshing(OURS, Role::Ours), grid]
        })
    },
};

fn rows(table: &mut Table, cases: impl Iterator<Item = Case>, field: fn() -> Vec<Contender>) -> Result<()> {
    for case in cases {
        let name = case.name.clone();
        table.row(&name, &measure(case, field()).with_context(|| name.clone())?)?;
    }
    Ok(())
}

pub fn measure(Case { boxes, mut motion, schedule, .. }: Case, field: Vec<Contender>) -> Result<Vec<Cell>> {
    let advance = |boxes: &mut Vec<Rect>| {
        motion.advance(boxes);
        Ok(())
    };
    race(schedule, boxes, advance, field)
}

pub fn parallel(packed_role: Role) -> Vec<Contender> {
    vec![
        ours(OURS, Role::Ours, |tree, boxes, pairs| {
            tree.par_refresh(boxes)?;
            Ok(tree.par_pairs(pairs)?)
        }),
        parry(Parry::par_find_pairs),
        broccoli("broccoli-rayon", Broccoli::par_find_pairs),
        packed(packed_role, true),
    ]
}

pub fn serial() -> Vec<Contender> {
    vec![
        refreshing(OURS, Role::Ours),
        parry(Parry::find_pairs),
        broccoli(broccoli::NAME, Broccoli::find_pairs),
        packed(Role::Peer, false),
    ]
}

fn refreshing(name: &'static str, role: Role) -> Contender {
    ours(name, role, |tree, boxes, pairs| {
        tree.refresh(boxes)?;
        Ok(tree.pairs(pairs)?)
    })
}

fn ours(
    name: &'static str,
    role: Role,
    frame: fn(&mut LinearQuadtree, &[Aabb], &mut Pairs) -> Result<()>,
) -> Contender {
    Contender::new(
        name,
        role,
        (LinearQuadtree::new(), Pairs::new()),
        move |(tree, pairs), boxes| frame(tree, cast_slice(boxes), pairs),
        |(_, pairs)| Digest::of_pairs(pairs),
    )
}

fn parry(frame: fn(&mut Parry, &[Rect])) -> Contender {
    peer(parry::NAME, Role::Peer, frame, |parry| Digest::of_pairs(&parry.pairs))
}

fn broccoli(name: &'static str, frame: fn(&mut Broccoli, &[Rect])) -> Contender {
    peer(name, Role::Peer, frame, |broccoli| Digest::of_pairs(&broccoli.pairs)).stateless()
}

fn packed(role: Role, parallel: bool) -> Contender {
    let frame = move |pairs: &mut Vec<[u32; 2]>, boxes: &[Rect]| packed::find_pairs(pairs, boxes, parallel);
    peer(packed::NAME, role, frame, |pairs| Digest::of_pairs(pairs)).stateless()
}

fn peer<S: Default + 'static>(
    name: &'static str,
    role: Role,
    frame: impl Fn(&mut S, &[Rect]) + 'static,
    digest: fn(&S) -> Digest,
) -> Contender {
    let work = move |state: &mut S, boxes: &Vec<Rect>| {
        frame(state, boxes);
        Ok(())
    };
    Contender::new(name, role, S::default(), work, digest)
}
