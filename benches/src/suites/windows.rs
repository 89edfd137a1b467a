//! Window queries of three sizes, singly and in batches, and the classic viewport against a scan.

use std::rc::Rc;

use anyhow::{Context, Result};
use bytemuck::cast_slice;
use packed_spatial_index::SimdIndex2DF32;
use quadrille::{Aabb, Batch, LinearQuadtree};
use quadrille_scenes::Scene;

use super::{OURS, Suite};
use crate::Rect;
use crate::entrants::{Quiz, counting, listing, quiz};
use crate::index::{Answers, Index};
use crate::ours::EditableTree;
use crate::peers::box2d::Box2d;
use crate::peers::parry::Parry;
use crate::peers::rstar::Rstar;
use crate::peers::scan::VectorScan;
use crate::peers::static_aabb::StaticAabb;
use crate::plan::{Case, Plan};
use crate::questions::Asker;
use crate::race::Contender;
use crate::table::{Role, Table};

/// The mean hits of a window, and how many such windows make a frame.
pub const SIZES: [(usize, usize); 3] = [(1, 16_384), (100, 2_048), (3_000, 128)];

pub const SINGLY: Suite = Suite {
    name: "windows",
    title: "Windows, one thread (ns a window)",
    threads: 1,
    rows: |plan, table| rows(plan, table, false),
};

pub const BATCHES: Suite = Suite {
    name: "batches",
    title: "Batches of windows, two threads (ns a window)",
    threads: 2,
    rows: |plan, table| rows(plan, table, true),
};

pub const CLASSIC: Suite = Suite {
    name: "classic",
    title: "A viewport on about 3,000 of a million rectangles, one thread (ns a viewport)",
    threads: 1,
    rows: |plan, table| {
        let Some(Case { name, boxes, .. }) = plan.scene(Scene::Viewport, 1_000_000) else { return Ok(()) };
        let field = vec![
            counting(Role::Ours, &Rc::new(LinearQuadtree::build(&boxes))),
            counting(Role::Aside, &Rc::new(EditableTree::build(&boxes))),
            counting(Role::Peer, &Rc::new(boxes.clone())),
            counting(Role::Reference, &Rc::new(VectorScan::build(&boxes))),
        ];
        Ok(table.row(&name, &quiz(plan, &boxes, Asker::new(&boxes).windows(3_000), 64, field)?)?)
    },
};

fn rows(plan: &Plan, table: &mut Table, batches: bool) -> Result<()> {
    for Case { name, boxes, .. } in plan.ordinary(&[10_000, 1_000_000]) {
        let tree = Rc::new(LinearQuadtree::build(&boxes));
        let editable = (!batches).then(|| Rc::new(EditableTree::build(&boxes)));
        let (packed, fixed) = (peer::<SimdIndex2DF32>(&boxes, batches), peer::<StaticAabb>(&boxes, batches));
        let (parry, box2d) = (peer::<Parry>(&boxes, batches), peer::<Box2d>(&boxes, batches));
        let rstar = peer::<Rstar>(&boxes, batches);
        for (hits, count) in SIZES {
            let mut field = match &editable {
                Some(editable) => vec![counting(Role::Ours, &tree), counting(Role::Aside, editable)],
                None => vec![batching(&tree), listing(Role::Aside, &tree).named("ours under rayon")],
            };
            field.extend([packed(), fixed(), parry(), box2d().stateless(), rstar().stateless()]);
            let name = format!("{name}, {hits} hits");
            let cells = quiz(plan, &boxes, Asker::new(&boxes).windows(hits), count, field);
            table.row(&name, &cells.with_context(|| name.clone())?)?;
        }
    }
    Ok(())
}

/// Builds an index once, and enters it in any number of races.
pub fn peer<P: Answers<Rect>>(boxes: &[Rect], batches: bool) -> impl Fn() -> Contender<Quiz<Rect>> {
    let index = Rc::new(P::build(boxes));
    move || if batches { listing(Role::Peer, &index) } else { counting(Role::Peer, &index) }
}

fn batching(tree: &Rc<LinearQuadtree>) -> Contender<Quiz<Rect>> {
    let tree = Rc::clone(tree);
    Contender::checked(
        OURS,
        Role::Ours,
        Batch::new(),
        move |batch, quiz: &Quiz<Rect>| Ok(tree.par_batch(cast_slice::<_, Aabb>(&quiz.questions), batch)?),
        |batch, quiz| quiz.digest(batch.iter().map(|ids| ids.iter().copied())),
    )
}
