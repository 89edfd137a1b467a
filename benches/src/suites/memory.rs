//! The bytes that each index takes for a box, the box's own copy and id included.

use anyhow::Result;
use quadrille_lab::face::{EditableTree, Face, LinearTree};
use quadrille_scenes::Rng;

use super::{OURS, Suite};
use crate::field::Field;
use crate::heap::live_bytes;
use crate::index::{Editable, Index};
use crate::ours::{Edited, Linear};
use crate::plan::{Case, Plan};
use crate::table::{Cell, Role, Table};

pub fn suites<B: Face>() -> [Suite<B>; 2] {
    [
        Suite { name: "memory", title: "Memory (bytes a box)", threads: 1, rows: built },
        Suite {
            name: "edit-memory",
            title: "Memory after single edits (bytes an object, beside its value)",
            threads: 1,
            rows: edited,
        },
    ]
}

fn cells(count: usize, sizes: impl IntoIterator<Item = (&'static str, Role, usize)>) -> Vec<Cell> {
    sizes
        .into_iter()
        .map(|(name, role, bytes)| Cell { name, role, value: bytes as f64 / count as f64 })
        .collect()
}

fn built<B: Face>(plan: &Plan, field: &Field<B>, table: &mut Table) -> Result<()> {
    for Case { name, boxes, .. } in plan.ordinary(&[100_000]) {
        let stats = Linear::<B>::build(&boxes).tree.stats();
        let ours = [(OURS, Role::Ours, stats.bytes), ("its scratch", Role::Aside, stats.scratch_bytes)];
        let peers = (field.bytes)(&boxes).into_iter().map(|(name, bytes)| (name, Role::Peer, bytes));
        table.row(&name, &cells(boxes.len(), ours.into_iter().chain(peers)))?;
    }
    Ok(())
}

fn edited<B: Face>(plan: &Plan, _: &Field<B>, table: &mut Table) -> Result<()> {
    table.ratio_heading = "in use / held";
    for Case { name, boxes, .. } in plan.ordinary::<B>(&[100_000]) {
        for (stage, (held, used)) in ["inserted", "churned"].iter().zip(footprints(&boxes)) {
            let sizes = [("held", Role::Ours, held), ("in use", Role::Peer, used)];
            table.row(&format!("{name}, {stage}"), &cells(boxes.len(), sizes))?;
        }
    }
    Ok(())
}

/// The bytes held and those in use, after the inserts, and after each box is replaced twice on average.
///
/// A tenth of the boxes, chosen at random, are removed at a time, and then put back.
fn footprints<B: Face>(boxes: &[B]) -> [(usize, usize); 2] {
    let mut ids: Vec<usize> = (0..boxes.len()).collect();
    let mut keys = Vec::with_capacity(boxes.len());
    let before = live_bytes();
    let measure = |index: &Edited<B>| (live_bytes().wrapping_sub(before), index.tree.stats().bytes);

    let mut index = Edited::default();
    keys.extend((0..).zip(boxes).map(|(id, rect)| index.add(id, rect)));
    let inserted = measure(&index);
    let mut rng = Rng::new(6);
    for _ in 0..20 {
        rng.shuffle(&mut ids);
        let chosen = &ids[..boxes.len() / 10];
        chosen.iter().for_each(|&id| index.erase(keys[id], &boxes[id]));
        chosen.iter().for_each(|&id| keys[id] = index.add(id as u32, &boxes[id]));
    }
    [inserted, measure(&index)]
}
