//! The time of single edits.

use anyhow::{Context, Result};
use quadrille_lab::face::Face;

use super::{OURS, Suite};
use crate::field::Field;
use crate::ours::Edited;
use crate::plan::Plan;
use crate::table::{Role, Table};
use crate::work::edits::{editing, measure};

pub fn suite<B: Face>() -> Suite<B> {
    Suite { name: "edits", title: "Single edits, one thread (ns an edit)", threads: 1, rows }
}

fn rows<B: Face>(plan: &Plan, field: &Field<B>, table: &mut Table) -> Result<()> {
    // The order is ours to choose, so a file and its shuffled twin would be the same case.
    for mut case in plan.small().filter(|case| !case.name.ends_with("shuffled")) {
        let units = case.boxes.len();
        case.schedule = plan.schedule(if units > 20_000 { 1 } else { 3 }, units);
        for order in ["random", "sorted"] {
            let mut contenders = vec![editing::<Edited<B>, B>(Role::Ours).named(OURS)];
            contenders.extend((field.edits)());
            let name = format!("{}, {order}", case.name);
            for (edit, cells) in
                measure(&mut case, order == "sorted", contenders).with_context(|| name.clone())?
            {
                table.row(&format!("{name} {edit}"), &cells)?;
            }
        }
    }
    Ok(())
}
