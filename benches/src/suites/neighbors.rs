//! The per-entity pass, against one window query an entity under rayon.
//!
//! Only the pass is timed; the indexes are brought up to date between frames. broccoli is absent because its
//! queries take `&mut self`.

use anyhow::{Context, Result};
use packed_spatial_index::{SearchWorkspace, SimdIndex2DF32};
use quadrille::{Aabb, LinearQuadtree, Neighbors};
use rayon::prelude::*;

use super::{OURS, Suite};
use crate::digest::Digest;
use crate::field::Field;
use crate::index::Index;
use crate::peers::packed;
use crate::peers::parry::d2::Parry;
use crate::plan::{self, Case, Plan};
use crate::race::{Contender, race};
use crate::table::{Cell, Role, Table};

pub const SUITE: Suite = Suite {
    name: "neighbors",
    title: "Each entity's neighbours within half a median box, two threads (ns an entity)",
    threads: 2,
    rows,
};

struct Frame {
    boxes: Vec<Aabb>,
    margin: f32,
    tree: LinearQuadtree,
    parry: Parry,
    packed: SimdIndex2DF32,
}

impl Frame {
    fn window(&self, id: usize) -> Aabb {
        self.boxes[id].expanded(self.margin)
    }
}

/// What an entity makes of its neighbours: little work, but enough to tell a wrong list.
#[derive(Clone, Copy, Default, Hash)]
struct Tally {
    count: u32,
    squares: u32,
}

impl Tally {
    fn add(self, id: u32) -> Self {
        Self { count: self.count + 1, squares: self.squares.wrapping_add(id.wrapping_mul(id)) }
    }

    fn of(ids: impl Iterator<Item = u32>) -> Self {
        ids.fold(Self::default(), Self::add)
    }
}

fn rows(plan: &Plan, _: &Field<Aabb>, table: &mut Table) -> Result<()> {
    for case in plan.ordinary(&[10_000, 100_000]) {
        let name = case.name.clone();
        table.row(&name, &measure(case).with_context(|| name.clone())?)?;
    }
    Ok(())
}

pub fn measure(Case { boxes, mut motion, schedule, .. }: Case) -> Result<Vec<Cell>> {
    let field = field(boxes.len());
    let frame = Frame {
        margin: median_side(&boxes) / 2.0,
        tree: LinearQuadtree::new(),
        parry: Parry::default(),
        packed: SimdIndex2DF32::build(&boxes),
        boxes,
    };
    let advance = |frame: &mut Frame| {
        plan::advance(&mut motion, &mut frame.boxes);
        frame.tree.refresh(&frame.boxes)?;
        frame.parry.update(&frame.boxes);
        frame.packed = SimdIndex2DF32::build(&frame.boxes);
        Ok(())
    };
    race(schedule, frame, advance, field)
}

fn field(count: usize) -> Vec<Contender<Frame>> {
    let mut lists = Neighbors::new();
    let ours = entrant(OURS, Role::Ours, count, move |tallies, frame| {
        let visit = |_: u32, tally: &mut Tally, ids: &[u32]| *tally = Tally::of(ids.iter().copied());
        Ok(frame.tree.par_neighbors(frame.margin, &mut lists, tallies, visit)?)
    });
    let parry = entrant(Parry::NAME, Role::Peer, count, |tallies, frame| {
        tallies.par_iter_mut().enumerate().for_each(|(id, tally)| {
            *tally = Tally::default();
            frame.parry.query(&frame.window(id), |other| {
                if other as usize != id {
                    *tally = tally.add(other);
                }
            });
        });
        Ok(())
    });
    let packed = entrant(packed::NAME, Role::Peer, count, |tallies, frame| {
        tallies.par_iter_mut().enumerate().for_each_init(
            SearchWorkspace::default,
            |workspace, (id, tally)| {
                let hits = frame.packed.search_with(packed::d2::window(&frame.window(id)), workspace);
                *tally = Tally::of(hits.iter().filter(|&&other| other != id).map(|&other| other as u32));
            },
        );
        Ok(())
    });
    vec![ours, parry, packed]
}

fn entrant(
    name: &'static str,
    role: Role,
    count: usize,
    pass: impl FnMut(&mut Vec<Tally>, &Frame) -> Result<()> + 'static,
) -> Contender<Frame> {
    Contender::new(name, role, vec![Tally::default(); count], pass, |tallies| {
        Digest::of(tallies.iter().enumerate())
    })
}

fn median_side(boxes: &[Aabb]) -> f32 {
    let mut sides: Vec<f32> =
        boxes.iter().map(|rect| (rect.max[0] - rect.min[0]).max(rect.max[1] - rect.min[1])).collect();
    *sides.select_nth_unstable_by(boxes.len() / 2, f32::total_cmp).1
}
