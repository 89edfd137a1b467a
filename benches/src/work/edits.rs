//! Single edits.
//!
//! A round inserts every box into a new index, nudges each by a frame's motion, teleports each to the place of
//! another, and removes each. Sorted order is from left to right.

use anyhow::Result;
use quadrille_lab::face::Face;
use quadrille_scenes::Rng;

use crate::entrants::spot_check;
use crate::index::Editable;
use crate::plan::{self, Case};
use crate::race::{Contender, race_phases};
use crate::table::{Cell, Role};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Edit {
    Insert,
    Nudge,
    Teleport,
    Remove,
}

const ROUND: [Edit; 4] = [Edit::Insert, Edit::Nudge, Edit::Teleport, Edit::Remove];

/// One edit of every box: its id, where it is and where it goes.
pub struct Pass<B> {
    edit: Edit,
    steps: Vec<(u32, B, B)>,
}

impl<B: Face> Pass<B> {
    /// The same edits in another face.
    pub fn convert<C: Face>(&self) -> Pass<C> {
        let convert = |(id, from, to): &(u32, B, B)| (*id, C::from_row(from.row()), C::from_row(to.row()));
        Pass { edit: self.edit, steps: self.steps.iter().map(convert).collect() }
    }
}

/// Races `field` through rounds, and gives each kind of edit's name and times.
pub fn measure<B: Face>(
    Case { boxes, motion, schedule, .. }: &mut Case<B>,
    sorted: bool,
    field: Vec<Contender<Pass<B>>>,
) -> Result<Vec<(String, Vec<Cell>)>> {
    let (mut rng, mut places) = (Rng::new(4), Rng::new(5));
    let corner = |aabb: &B| [0, 1].map(|axis| aabb.interval(axis)[0]);
    let mut arrange = |steps: &mut Vec<(u32, B, B)>| match sorted {
        true => steps.sort_by(|a, b| corner(&a.1).partial_cmp(&corner(&b.1)).expect("no box has a NaN")),
        false => rng.shuffle(steps),
    };
    let advance = |Pass { edit, steps }: &mut Pass<B>, phase: usize| {
        *edit = ROUND[phase];
        match *edit {
            Edit::Insert => {
                let before = boxes.clone();
                plan::advance(motion, boxes);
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

pub fn editing<P: Editable<B>, B>(role: Role) -> Contender<Pass<B>> {
    let work = |(index, keys): &mut (P, Vec<P::Key>), Pass { edit, steps }: &Pass<B>| {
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
