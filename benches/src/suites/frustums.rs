//! What a camera sees, from its matrix to a list of ids.

use anyhow::{Context, Result};
use quadrille::d3::Aabb;

use super::Suite;
use crate::asker::Asker;
use crate::entrants::{Style, entrant, peer, quiz};
use crate::field::Field;
use crate::ours::Linear;
use crate::peers::obvhs;
use crate::peers::packed::d3::{Narrow, Scalar, Wide};
use crate::plan::{Case, Plan};
use crate::table::{Role, Table};

pub const SUITE: Suite<Aabb> =
    Suite { name: "frustums", title: "Frustums, one thread (ns a view)", threads: 1, rows };

/// The mean hits of a view, and how many such views make a frame.
const SIZES: [(usize, usize); 3] = [(100, 1_024), (3_000, 128), (30_000, 16)];

fn rows(plan: &Plan, _: &Field<Aabb>, table: &mut Table) -> Result<()> {
    for Case { name, boxes, .. } in plan.ordinary::<Aabb>(&[10_000, 1_000_000]) {
        let asker = Asker::new(&boxes);
        let entrants = [
            entrant::<Linear<Aabb>, _, _>(Role::Ours, &boxes),
            peer::<Scalar, _, _>(&boxes),
            peer::<Wide, _, _>(&boxes),
            peer::<Narrow, _, _>(&boxes),
            peer::<obvhs::Binary<true>, _, _>(&boxes),
        ];
        for (hits, count) in SIZES.into_iter().filter(|&(hits, _)| hits <= boxes.len().max(100)) {
            let name = format!("{name}, {hits} hits");
            let field = entrants.iter().map(|entrant| entrant(Style::Listing));
            table.row(
                &name,
                &quiz(plan, &asker, asker.views(hits), count, field).with_context(|| name.clone())?,
            )?;
        }
    }
    Ok(())
}
