//! Window queries of three sizes, singly and in batches, and the classic viewport against a scan.

use std::rc::Rc;

use anyhow::{Context, Result};
use quadrille::{Aabb, Batch};
use quadrille_lab::face::Face;
use quadrille_scenes::Scene;

use super::{OURS, Suite};
use crate::asker::Asker;
use crate::entrants::{Quiz, Style, enter, entrant, quiz};
use crate::field::Field;
use crate::index::Index;
use crate::ours::{Edited, Linear};
use crate::peers::scan::VectorScan;
use crate::plan::{Case, Plan};
use crate::race::Contender;
use crate::table::{Role, Table};

/// The mean hits of a window, and how many such windows make a frame.
pub const SIZES: [(usize, usize); 3] = [(1, 16_384), (100, 2_048), (3_000, 128)];

pub fn suites<B: Face>() -> [Suite<B>; 2] {
    [
        Suite {
            name: "windows",
            title: "Windows, one thread (ns a window)",
            threads: 1,
            rows: |plan, field, table| rows(plan, field, table, Style::Counting),
        },
        Suite {
            name: "batches",
            title: "Batches of windows, two threads (ns a window)",
            threads: 2,
            rows: |plan, field, table| rows(plan, field, table, Style::Listing),
        },
    ]
}

pub const CLASSIC: Suite = Suite {
    name: "classic",
    title: "A viewport on about 3,000 of a million rectangles, one thread (ns a viewport)",
    threads: 1,
    rows: |plan, _, table| {
        let Some(Case { name, boxes, .. }) = plan.scene(Scene::Viewport, 1_000_000) else { return Ok(()) };
        let entrants = [
            entrant::<Linear<Aabb>, _, _>(Role::Ours, &boxes),
            entrant::<Edited<Aabb>, _, _>(Role::Aside, &boxes),
            entrant::<Vec<Aabb>, _, _>(Role::Peer, &boxes),
            entrant::<VectorScan, _, _>(Role::Reference, &boxes),
        ];
        let (asker, field) = (Asker::new(&boxes), entrants.map(|entrant| entrant(Style::Counting)));
        Ok(table.row(&name, &quiz(plan, &asker, asker.windows::<Aabb>(3_000), 64, field)?)?)
    },
};

fn rows<B: Face>(plan: &Plan, field: &Field<B>, table: &mut Table, style: Style) -> Result<()> {
    for Case { name, boxes, .. } in plan.ordinary(&[10_000, 1_000_000]) {
        let linear = Rc::new(Linear::build(&boxes));
        let mut entrants = match style {
            Style::Counting => {
                vec![enter(OURS, Role::Ours, linear), entrant::<Edited<B>, B, B>(Role::Aside, &boxes)]
            }
            Style::Listing => {
                let singly = enter("ours under rayon", Role::Aside, linear.clone());
                vec![Box::new(move |_| batching(linear.clone())) as _, singly]
            }
        };
        entrants.extend((field.windows)(&boxes));
        let asker = Asker::new(&boxes);
        for (hits, count) in SIZES {
            let name = format!("{name}, {hits} hits");
            let cells =
                quiz(plan, &asker, asker.windows(hits), count, entrants.iter().map(|entrant| entrant(style)));
            table.row(&name, &cells.with_context(|| name.clone())?)?;
        }
    }
    Ok(())
}

fn batching<B: Face>(linear: Rc<Linear<B>>) -> Contender<Quiz<B>> {
    Contender::checked(
        OURS,
        Role::Ours,
        Batch::new(),
        move |batch, quiz: &Quiz<B>| Ok(linear.tree.par_batch(&quiz.questions, batch)?),
        |batch, quiz| quiz.digest(batch.iter().map(|ids| ids.iter().copied())),
    )
}
