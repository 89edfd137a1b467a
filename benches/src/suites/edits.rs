//! Single edits: their time, and the memory that they leave in use.
//!
//! A round inserts every box into a new index, nudges each by a frame's motion, teleports each to the place of
//! another, and removes each. Sorted order is from left to right.

use anyhow::{Context, Result};
use quadrille_scenes::Rng;

use super::{OURS, Suite};
use crate::Rect;
use crate::entrants::spot_check;
use crate::heap::live_bytes;
use crate::index::{Editable, Index};
use crate::ours::EditableTree;
use crate::peers::box2d::Box2d;
use crate::peers::parry::Parry;
use crate::peers::rstar::Rstar;
use crate::plan::{Case, Plan};
use crate::race::{Contender, race_phases};
use crate::table::{Cell, Role, Table};

pub const SUITE: Suite =
    Suite { name: "edits", title: "Single edits, one thread (ns an edit)", threads: 1, rows: times };

pub const MEMORY: Suite = Suite {
    name: "edit-memory",
    title: "Memory held from the allocator after single edits (bytes an object, beside its value)",
    threads: 1,
    rows: memory,
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Edit {
    Insert,
    Nudge,
    Teleport,
    Remove,
}

const ROUND: [Edit; 4] = [Edit::Insert, Edit::Nudge, Edit::Teleport, Edit::Remove];

/// One edit of every box: its id, where it is and where it goes.
pub struct Pass {
    edit: Edit,
    steps: Vec<(u32, Rect, Rect)>,
}

fn times(plan: &Plan, table: &mut Table) -> Result<()> {
    // The order is ours to choose, so a file and its shuffled twin would be the same case.
    for mut case in plan.small().filter(|case| !case.name.ends_with("shuffled")) {
        let units = case.boxes.len();
        case.schedule = plan.schedule(if units > 20_000 { 1 } else { 3 }, units);
        for order in ["random", "sorted"] {
            let field = vec![
                editing::<EditableTree>(Role::Ours).named(OURS),
                editing::<Parry>(Role::Peer),
                editing::<Box2d>(Role::Peer).stateless(),
                editing::<Rstar>(Role::Peer).stateless(),
            ];
            let name = format!("{}, {order}", case.name);
            for (edit, cells) in measure(&mut case, order == "sorted", field).with_context(|| name.clone())? {
                table.row(&format!("{name} {edit}"), &cells)?;
            }
        }
    }
    Ok(())
}

/// Races `field` through rounds, and gives each kind of edit's name and times.
pub fn measure(
    Case { boxes, motion, schedule, .. }: &mut Case,
    sorted: bool,
    field: Vec<Contender<Pass>>,
) -> Result<Vec<(String, Vec<Cell>)>> {
    let (mut rng, mut places) = (Rng::new(4), Rng::new(5));
    let mut arrange = |steps: &mut Vec<(u32, Rect, Rect)>| match sorted {
        true => steps.sort_by(|a, b| a.1[0].total_cmp(&b.1[0]).then(a.1[1].total_cmp(&b.1[1]))),
        false => rng.shuffle(steps),
    };
    let advance = |Pass { edit, steps }: &mut Pass, phase: usize| {
        *edit = ROUND[phase];
        match *edit {
            Edit::Insert => {
                let before = boxes.clone();
                motion.advance(boxes);
                // `to` is not used until the nudge.
                *steps = before.into_iter().zip(&*boxes).map(|(from, &to)| (0, from, to)).collect();
            }
            Edit::Nudge => {}
            Edit::Teleport | Edit::Remove => {
                let mut targets = boxes.clone();
                places.shuffle(&mut targets);
                for ((_, from, to), target) in steps.iter_mut().zip(targets) {
                    (*from, *to) = (*to, target);
                }
            }
        }
        arrange(steps);
        if *edit == Edit::Insert {
            (0..).zip(steps).for_each(|(id, step)| step.0 = id);
        }
        Ok(())
    };
    let phases: [_; ROUND.len()] =
        race_phases(*schedule, Pass { edit: Edit::Insert, steps: Vec::new() }, advance, field)?;
    Ok(ROUND.iter().map(|edit| format!("{edit:?}").to_lowercase()).zip(phases).collect())
}

pub fn editing<P: Editable>(role: Role) -> Contender<Pass> {
    let work = |(index, keys): &mut (P, Vec<P::Key>), Pass { edit, steps }: &Pass| {
        let steps = steps.iter();
        match edit {
            Edit::Insert => keys.extend(steps.map(|(id, rect, _)| index.add(*id, rect))),
            Edit::Nudge => steps.for_each(|(id, from, to)| index.nudge(keys[*id as usize], from, to)),
            Edit::Teleport => steps.for_each(|(id, from, to)| index.teleport(keys[*id as usize], from, to)),
            Edit::Remove => steps.for_each(|(id, rect, _)| index.erase(keys[*id as usize], rect)),
        }
        Ok(())
    };
    Contender::checked(P::NAME, role, Default::default(), work, |(index, keys), Pass { edit, steps }| {
        let digest = spot_check(index, steps.iter().step_by(64).flat_map(|(_, from, to)| [from, to]));
        if *edit == Edit::Remove {
            *index = P::default();
            keys.clear();
        }
        digest
    })
}

fn memory(plan: &Plan, table: &mut Table) -> Result<()> {
    for Case { name, boxes, .. } in plan.ordinary(&[100_000]) {
        let (ours, parry) =
            (footprints(&boxes, |tree: &EditableTree| tree.stats().bytes), footprints(&boxes, Parry::bytes));
        for (stage, ((held, used), (peer, _))) in
            ["inserted", "churned"].iter().zip(ours.into_iter().zip(parry))
        {
            let sizes = [
                (OURS, Role::Ours, held),
                ("of which in use", Role::Aside, used),
                (Parry::NAME, Role::Peer, peer),
            ];
            let cells = sizes.map(|(name, role, bytes)| Cell {
                name,
                role,
                value: bytes as f64 / boxes.len() as f64,
            });
            table.row(&format!("{name}, {stage}"), &cells)?;
        }
    }
    Ok(())
}

/// The bytes held and those `reported`, after the inserts, and after each box is replaced twice on average.
///
/// A tenth of the boxes, chosen at random, are removed at a time, and then put back.
fn footprints<P: Editable>(boxes: &[Rect], reported: fn(&P) -> usize) -> [(usize, usize); 2] {
    let mut ids: Vec<usize> = (0..boxes.len()).collect();
    let mut keys = Vec::with_capacity(boxes.len());
    let before = live_bytes();
    let measure = |index: &P| (live_bytes().wrapping_sub(before), reported(index));

    let mut index = P::default();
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
