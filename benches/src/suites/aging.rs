//! Windows and pairs on an editable tree after a long life of single edits, against new trees of the same boxes.
//!
//! In each frame every box moves by a call of its own, and one in a hundred is instead removed and inserted again.

use std::rc::Rc;

use anyhow::{Context, Result};
use quadrille::{Aabb, Handle, Pairs};

use super::Suite;
use crate::asker::Asker;
use crate::digest::Digest;
use crate::entrants::{Style, enter, quiz};
use crate::field::Field;
use crate::index::{Editable, Index};
use crate::ours::{Edited, Linear};
use crate::plan::{self, Case, Plan};
use crate::race::{Contender, race};
use crate::table::{Role, Table};

pub const SUITE: Suite = Suite {
    name: "aging",
    title: "After 1,000 frames of single edits, one thread (ns a window, or ns a box for pairs)",
    threads: 1,
    rows,
};

const AGED: &str = "aged";
const FRESH: &str = "fresh";
const LINEAR: &str = "fresh linear";

fn rows(plan: &Plan, _: &Field<Aabb>, table: &mut Table) -> Result<()> {
    for Case { name, mut boxes, mut motion, .. } in plan.small() {
        let mut aged = Edited::<Aabb>::default();
        let mut handles: Vec<_> = (0..).zip(&boxes).map(|(id, rect)| aged.add(id, rect)).collect();
        for frame in 0..plan.schedule(1_000, 0).frames {
            plan::advance(&mut motion, &mut boxes);
            for (id, (handle, &rect)) in handles.iter_mut().zip(&boxes).enumerate() {
                if id % 100 == frame % 100 {
                    aged.tree.remove(*handle);
                    *handle = aged.tree.insert(rect, ())?;
                } else {
                    aged.tree.update(*handle, rect)?;
                }
            }
        }

        let (aged, fresh) = (Rc::new(aged), Rc::new(Edited::build(&boxes)));
        let linear = Rc::new(Linear::build(&boxes));
        let asker = Asker::new(&boxes);
        for (hits, count) in [(1, 16_384), (100, 4_096)] {
            let entrants = [
                enter(AGED, Role::Ours, aged.clone()),
                enter(FRESH, Role::Peer, fresh.clone()),
                enter(LINEAR, Role::Reference, linear.clone()),
            ];
            let field = entrants.map(|entrant| entrant(Style::Counting));
            let cells = quiz(plan, &asker, asker.windows::<Aabb>(hits), count, field);
            table.row(&format!("{name}, {hits} hits"), &cells.with_context(|| name.clone())?)?;
        }

        let search = move |pairs: &mut Pairs, (): &()| Ok(linear.tree.pairs(pairs)?);
        let field = vec![
            pairing(AGED, Role::Ours, aged),
            pairing(FRESH, Role::Peer, fresh),
            Contender::new(LINEAR, Role::Reference, Pairs::new(), search, |pairs| Digest::of_pairs(pairs)),
        ];
        let cells = race(plan.schedule(16, boxes.len()), (), |()| Ok(()), field);
        table.row(&format!("{name}, pairs"), &cells.with_context(|| name.clone())?)?;
    }
    Ok(())
}

fn pairing(name: &'static str, role: Role, edited: Rc<Edited<Aabb>>) -> Contender<()> {
    Contender::new(
        name,
        role,
        Pairs::new(),
        move |pairs, ()| Ok(edited.tree.pairs(pairs)?),
        |pairs| Digest::of_pairs(&pairs.iter().map(|pair| pair.map(Handle::index)).collect::<Vec<_>>()),
    )
}
