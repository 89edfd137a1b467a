//! Building a new index from boxes, its allocations included.

use anyhow::{Context, Result};
use bytemuck::cast_slice;
use packed_spatial_index::{Index2D, SimdIndex2DF32};
use quadrille::LinearQuadtree;

use super::Suite;
use crate::Rect;
use crate::entrants::spot_check;
use crate::index::Answers;
use crate::ours::EditableTree;
use crate::peers::static_aabb::StaticAabb;
use crate::plan::{Case, Plan, SIZES};
use crate::race::{Contender, race};
use crate::table::{Role, Table};

pub const SUITE: Suite = Suite { name: "build", title: "Build, one thread (ns a box)", threads: 1, rows };

fn rows(plan: &Plan, table: &mut Table) -> Result<()> {
    for Case { name, boxes, .. } in plan.ordinary(&SIZES) {
        let rebuilding = Contender::checked(
            "rebuilt in place",
            Role::Aside,
            LinearQuadtree::new(),
            |tree, boxes: &Vec<Rect>| Ok(tree.rebuild(cast_slice(boxes))?),
            |tree, boxes| spot_check(tree, boxes.iter().take(256)),
        );
        let field = vec![
            building::<LinearQuadtree>(Role::Ours),
            rebuilding,
            building::<EditableTree>(Role::Aside).stateless(),
            building::<Index2D>(Role::Peer),
            building::<SimdIndex2DF32>(Role::Peer),
            building::<StaticAabb>(Role::Peer),
        ];
        let schedule = plan.schedule((400_000 / boxes.len()).clamp(2, 32), boxes.len());
        table.row(&name, &race(schedule, boxes, |_| Ok(()), field).with_context(|| name.clone())?)?;
    }
    Ok(())
}

pub fn building<P: Answers<Rect>>(role: Role) -> Contender<Vec<Rect>> {
    let work = |index: &mut Option<P>, boxes: &Vec<Rect>| {
        *index = Some(P::build(boxes));
        Ok(())
    };
    Contender::checked(P::NAME, role, None, work, |index, boxes| {
        spot_check(&index.take().expect("it has just been built"), boxes.iter().take(256))
    })
}
