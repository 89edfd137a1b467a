//! The bytes that each index takes for a box, the box's own copy and id included.

use anyhow::Result;
use packed_spatial_index::SimdIndex2DF32;
use quadrille::LinearQuadtree;

use super::{OURS, Suite};
use crate::index::Index;
use crate::peers::broccoli::{self, Broccoli};
use crate::peers::packed;
use crate::peers::parry::{self, Parry};
use crate::plan::{Case, Plan};
use crate::table::{Cell, Role, Table};

pub const SUITE: Suite = Suite { name: "memory", title: "Memory (bytes a box)", threads: 1, rows };

fn rows(plan: &Plan, table: &mut Table) -> Result<()> {
    for Case { name, boxes, .. } in plan.ordinary(&[100_000]) {
        let mut tree = LinearQuadtree::new();
        tree.refresh(bytemuck::cast_slice(&boxes))?;
        let sizes = [
            (OURS, Role::Ours, tree.stats().bytes),
            ("its scratch", Role::Aside, tree.stats().scratch_bytes),
            (parry::NAME, Role::Peer, Parry::build(&boxes).bytes()),
            (broccoli::NAME, Role::Peer, Broccoli::default().bytes(&boxes)),
            // It reports no size. Its saved form holds its boxes and its indices.
            (packed::NAME, Role::Peer, SimdIndex2DF32::build(&boxes).to_bytes().len()),
        ];
        let cells =
            sizes.map(|(name, role, bytes)| Cell { name, role, value: bytes as f64 / boxes.len() as f64 });
        table.row(&name, &cells)?;
    }
    Ok(())
}
