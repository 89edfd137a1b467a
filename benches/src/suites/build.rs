//! Building a new index from boxes, its allocations included.

use anyhow::{Context, Result};
use quadrille_lab::face::{Face, LinearTree};

use super::Suite;
use crate::entrants::spot_check;
use crate::field::Field;
use crate::ours::{Edited, Linear};
use crate::plan::{Case, Plan, SIZES};
use crate::race::{Contender, race};
use crate::table::{Role, Table};
use crate::work::building;

pub fn suite<B: Face>() -> Suite<B> {
    Suite { name: "build", title: "Build, one thread (ns a box)", threads: 1, rows }
}

fn rows<B: Face>(plan: &Plan, field: &Field<B>, table: &mut Table) -> Result<()> {
    for Case { name, boxes, .. } in plan.ordinary(&SIZES) {
        let rebuilding = Contender::checked(
            "rebuilt in place",
            Role::Aside,
            Linear::<B>::default(),
            |linear, boxes: &Vec<B>| Ok(linear.tree.rebuild(boxes)?),
            |linear, boxes| spot_check(linear, boxes.iter().take(256)),
        );
        let mut contenders = vec![
            building::<Linear<B>, B>(Role::Ours),
            rebuilding,
            building::<Edited<B>, B>(Role::Aside).stateless(),
        ];
        contenders.extend((field.builds)());
        let schedule = plan.schedule((400_000 / boxes.len()).clamp(2, 32), boxes.len());
        table.row(&name, &race(schedule, boxes, |_| Ok(()), contenders).with_context(|| name.clone())?)?;
    }
    Ok(())
}
