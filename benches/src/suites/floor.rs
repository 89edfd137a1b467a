//! The two halves of the collision pass, beside the least that each could take: the time to move its bytes.

use anyhow::{Context, Result};
use quadrille::{Aabb, LinearQuadtree, Pairs};

use super::{OURS, Suite};
use crate::digest::Digest;
use crate::field::Field;
use crate::plan::{Case, Plan, SIZES, advance};
use crate::race::{Contender, race_phases};
use crate::table::{Role, Table};

pub const SUITE: Suite = Suite {
    name: "floor",
    title: "The collision pass against a copy of what it reads and writes, one thread (ns a box)",
    threads: 1,
    rows,
};

const PHASES: [&str; 2] = ["refresh", "pairs"];

/// The boxes, and what a tree of them works out.
#[derive(Default)]
struct Frame {
    phase: usize,
    boxes: Vec<Aabb>,
    /// The ids in the order of the first tree's leaves.
    order: Vec<u32>,
    pairs: Pairs,
}

fn rows(plan: &Plan, _: &Field<Aabb>, table: &mut Table) -> Result<()> {
    for Case { name, boxes, mut motion, schedule } in plan.scenes::<Aabb>(&plan.lineup.scenes()[..2], &SIZES)
    {
        let mut tree = LinearQuadtree::from_boxes(&boxes)?;
        let mut frame = Frame { boxes, ..Frame::default() };
        tree.query(Aabb::EVERYWHERE, &mut frame.order);
        let next = |frame: &mut Frame, phase: usize| {
            frame.phase = phase;
            if phase == 0 {
                advance(&mut motion, &mut frame.boxes);
                return Ok(());
            }
            Ok(tree.refresh(&frame.boxes).and_then(|()| tree.pairs(&mut frame.pairs))?)
        };
        let phases: [_; PHASES.len()] =
            race_phases(schedule, frame, next, vec![ours(), copy()]).with_context(|| name.clone())?;
        for (phase, cells) in PHASES.iter().zip(phases) {
            table.row(&format!("{name}, {phase}"), &cells)?;
        }
    }
    Ok(())
}

fn digest(frame: &Frame, pairs: &[[u32; 2]]) -> Digest {
    Digest::of_pairs(if frame.phase == 0 { &[] } else { pairs })
}

fn ours() -> Contender<Frame> {
    let work = |(tree, pairs): &mut (LinearQuadtree, Pairs), frame: &Frame| {
        Ok(if frame.phase == 0 { tree.refresh(&frame.boxes) } else { tree.pairs(pairs) }?)
    };
    Contender::checked(OURS, Role::Ours, Default::default(), work, |(_, pairs), frame| digest(frame, pairs))
}

/// It gathers the boxes in the order of the leaves. Then it reads them once, and copies the pairs, which it is given.
fn copy() -> Contender<Frame> {
    let work = |(sorted, pairs): &mut (Vec<Aabb>, Vec<[u32; 2]>), frame: &Frame| {
        if frame.phase == 0 {
            sorted.clear();
            sorted.extend(frame.order.iter().map(|&id| frame.boxes[id as usize]));
        } else {
            let words: &[u32] = bytemuck::cast_slice(sorted);
            std::hint::black_box(words.iter().fold(0, |all, word| all ^ word));
            frame.pairs[..].clone_into(pairs);
        }
        Ok(())
    };
    Contender::checked("copy", Role::Peer, Default::default(), work, |(_, pairs), frame| digest(frame, pairs))
}
