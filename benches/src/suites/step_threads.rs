//! The parallel step against the serial one, on two real threads and on 16 modelled workers.

use anyhow::{Context, Result};
use quadrille::{Changes, Handle};

use super::Suite;
use crate::digest::Digest;
use crate::engine::{Broad, Stepped};
use crate::plan::{Case, Plan};
use crate::race::{Contender, race};
use crate::table::{Role, Table};

pub fn suites<B: Stepped>() -> [Suite<B>; 2] {
    [
        Suite {
            name: "step-threads",
            title: "Moves and a step, with all moving, on two threads against one (ns a proxy)",
            threads: 2,
            rows: |plan, _, table| {
                rows::<B>(plan, table, &[100_000], |parallel| parallel.named("two threads"))
            },
        },
        Suite {
            name: "step-model",
            title: "Moves and a step, with all moving: a model of 16 workers against one thread (ns a proxy)",
            threads: 1,
            rows: |plan, _, table| rows::<B>(plan, table, &[20_000, 100_000, 1_000_000], Contender::modelled),
        },
    ]
}

/// Each has a handle, and its new box twice, as a move without a margin.
type Moves<B> = Vec<(Handle, B, B)>;

fn rows<B: Stepped>(
    plan: &Plan,
    table: &mut Table,
    counts: &[usize],
    on_workers: fn(Contender<Moves<B>>) -> Contender<Moves<B>>,
) -> Result<()> {
    for Case { name, boxes, mut motion, .. } in plan.scenes::<B>(&plan.lineup.scenes()[..2], counts) {
        let ((serial, moves), (parallel, _)) = (stepping(&boxes, false)?, stepping(&boxes, true)?);
        let advance = |moves: &mut Moves<B>| {
            for ((_, tight, fat), solid) in moves.iter_mut().zip(motion.next_frame()) {
                [*tight, *fat] = [B::from_row(&solid); 2];
            }
            Ok(())
        };
        let cells = race(plan.schedule(32, boxes.len()), moves, advance, vec![on_workers(parallel), serial]);
        table.row(&name, &cells.with_context(|| name.clone())?)?;
    }
    Ok(())
}

/// A broad phase of some boxes, and moves that leave them where they are.
fn stepping<B: Stepped>(boxes: &[B], is_parallel: bool) -> Result<(Contender<Moves<B>>, Moves<B>)> {
    let mut broad = B::Broad::default();
    let add = |(slot, &aabb): (u32, &B)| Ok((broad.add(aabb, false, slot)?, aabb, aabb));
    let moves = (0..).zip(boxes).map(add).collect::<Result<_>>()?;
    broad.linearize();
    let work = move |(broad, changes): &mut (B::Broad, Changes), moves: &Moves<B>| {
        if is_parallel {
            broad.par_update_many_fat(moves)?;
            Ok(broad.par_step(changes)?)
        } else {
            broad.update_many_fat(moves)?;
            Ok(broad.step(changes)?)
        }
    };
    let digest =
        |(_, changes): &(B::Broad, Changes)| Digest::of([[changes.began(), changes.ended()].map(Digest::of)]);
    let role = if is_parallel { Role::Ours } else { Role::Peer };
    Ok((Contender::new("one thread", role, (broad, Changes::new()), work, digest), moves))
}
