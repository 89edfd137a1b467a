//! From moved boxes to all overlapping pairs: the index's upkeep and the search, timed together.

use anyhow::Result;
use quadrille::Pairs;
use quadrille_lab::face::{Face, LinearTree};

use crate::digest::Digest;
use crate::plan::Case;
use crate::race::{Contender, race};
use crate::table::{Cell, Role};

pub fn measure<B: Face>(case: Case<B>, field: Vec<Contender<Vec<B>>>) -> Result<Vec<Cell>> {
    let Case { boxes, mut motion, schedule, .. } = case;
    let advance = |boxes: &mut Vec<B>| {
        crate::plan::advance(&mut motion, boxes);
        Ok(())
    };
    race(schedule, boxes, advance, field)
}

/// Our linear tree, as a game would drive it.
pub fn refreshing<B: Face>(name: &'static str, role: Role, is_parallel: bool) -> Contender<Vec<B>> {
    ours(name, role, move |tree: &mut B::Linear, boxes, pairs| match is_parallel {
        true => tree.par_refresh(boxes).and_then(|()| tree.par_pairs(pairs)),
        false => tree.refresh(boxes).and_then(|()| tree.pairs(pairs)),
    })
}

pub fn ours<B: Face>(
    name: &'static str,
    role: Role,
    frame: impl Fn(&mut B::Linear, &[B], &mut Pairs) -> Result<(), quadrille::Error> + 'static,
) -> Contender<Vec<B>> {
    Contender::new(
        name,
        role,
        (B::Linear::default(), Pairs::new()),
        move |(tree, pairs), boxes: &Vec<B>| Ok(frame(tree, boxes, pairs)?),
        |(_, pairs)| Digest::of_pairs(pairs),
    )
}

/// A peer that keeps its index and its pairs in an `S`.
pub fn peer<S: Default + 'static, B>(
    name: &'static str,
    frame: impl Fn(&mut S, &[B]) + 'static,
    digest: fn(&S) -> Digest,
) -> Contender<Vec<B>> {
    let work = move |state: &mut S, boxes: &Vec<B>| {
        frame(state, boxes);
        Ok(())
    };
    Contender::new(name, Role::Peer, S::default(), work, digest)
}
