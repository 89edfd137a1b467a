//! Every operation that has a peer, on the unusual scenes, briefly and against its fastest peers only.
//!
//! A case is named like `giants 10k, rays`, so a filter can pick a scene, a size or an operation.
//! Box2D is left out at a million boxes, where it would take most of the time.

use anyhow::{Context, Result};
use quadrille::{Aabb, d3};
use quadrille_lab::face::Face;
use quadrille_scenes::Scene;

use super::{OURS, Suite, neighbors, pairs, windows};
use crate::Solid;
use crate::asker::Asker;
use crate::entrants::{Entrant, Style, entrant, peer, quiz};
use crate::field::{self, Field, Steps};
use crate::index::Index;
use crate::ours::{Edited, Linear};
use crate::peers::box2d::Box2d;
use crate::peers::packed::d2::{Narrow, Scalar, Wide};
use crate::peers::parry::d2::Parry;
use crate::peers::{box2d_steps, rapier};
use crate::plan::{Case, Plan, abbreviate};
use crate::race::{Contender, Schedule, race};
use crate::table::{Cell, Role, Table};
use crate::work::{self, building, edits::editing};

pub const SUITE: Suite = Suite {
    name: "wide",
    title: "Every operation on the unusual scenes, and the worst ratios (ns a box, query, edit or mover)",
    threads: 1,
    rows,
};

const LARGE: usize = 1_000_000;

/// The rays or nearest queries in a frame.
const PROBES: usize = 2_048;

/// The results of an operation, each with what is added to the case's name.
type Rows = Vec<(String, Vec<Cell>)>;

type Operation = fn(&Plan, Scene, Case) -> Result<Rows>;

/// Each with its name and its number of threads.
const OPERATIONS: [(&str, usize, Operation); 9] = [
    ("pairs", 1, |plan, scene, case| pairs(plan, scene, case, pairs::serial(&field::D2))),
    ("parallel pairs", 2, |plan, scene, case| pairs(plan, scene, case, pairs::parallel(&field::D2))),
    ("build", 1, build),
    ("windows", 1, windows),
    ("rays", 1, rays),
    ("nearest", 1, nearest),
    ("neighbors", 2, |plan, _, case| {
        single(neighbors::measure(Case { schedule: brief(plan, &case, 1), ..case }))
    }),
    ("edits", 1, edits),
    ("step", 1, steps),
];

fn rows(plan: &Plan, _: &Field<Aabb>, table: &mut Table) -> Result<()> {
    table.ranked = 40;
    let counts = [100, 10_000, LARGE].into_iter().filter(|&count| plan.has_time_for(count));
    for (count, scene) in counts.flat_map(|count| Scene::UNUSUAL.map(|scene| (count, scene))) {
        for (operation, threads, measure) in OPERATIONS {
            let Some(name) = plan.wanted(format!("{scene} {}, {operation}", abbreviate(count))) else {
                continue;
            };
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
            let rows = pool.install(|| measure(plan, scene, plan.named_scene(name.clone(), scene, count)));
            for (detail, cells) in rows.with_context(|| name.clone())? {
                let best = |role: Role| {
                    let cells = cells.iter().filter(|cell| cell.role == role);
                    *cells.min_by(|a, b| a.value.total_cmp(&b.value)).expect("a race has both sides")
                };
                let (ours, peer) = (best(Role::Ours), best(Role::Peer));
                table.row(
                    &format!("{name}{detail} ({})", peer.name),
                    &[ours, Cell { name: "best peer", ..peer }],
                )?;
            }
        }
    }
    Ok(())
}

fn single(cells: Result<Vec<Cell>>) -> Result<Rows> {
    Ok(vec![(String::new(), cells?)])
}

/// At least `least` frames, and more of a small case. Everybody runs in each.
fn brief(plan: &Plan, case: &Case, least: usize) -> Schedule {
    let units = case.boxes.len();
    Schedule { stride: 1, ..plan.schedule((80_000 / units).clamp(least, 256), units) }
}

fn pairs(plan: &Plan, scene: Scene, mut case: Case, mut field: Vec<Contender<Vec<Aabb>>>) -> Result<Rows> {
    // Enough frames for parry's rebuild to count. In a large case, the stateless contenders run in one of them.
    case.schedule =
        if is_large(&case) { plan.schedule(16, case.boxes.len()) } else { brief(plan, &case, 32) };
    if is_large(&case) && scene == Scene::Explosion {
        // Its refitted tree falls apart within a few frames, and is then far slower than any rebuilt one.
        field.retain(|contender| contender.name() != Parry::NAME);
    }
    single(work::pairs::measure(case, field))
}

fn is_large(case: &Case) -> bool {
    case.boxes.len() >= LARGE
}

fn build(plan: &Plan, _: Scene, case: Case) -> Result<Rows> {
    let field = [building::<Linear<Aabb>, _>(Role::Ours)].into_iter().chain((field::D2.builds)());
    single(race(brief(plan, &case, 1), case.boxes, |_| Ok(()), field.map(Contender::stateless).collect()))
}

/// Our linear tree, and two peers.
macro_rules! against {
    ($boxes:expr, $First:ty, $Second:ty) => {
        [
            entrant::<Linear<Aabb>, _, _>(Role::Ours, $boxes),
            peer::<$First, _, _>($boxes),
            peer::<$Second, _, _>($boxes),
        ]
    };
}

fn windows(plan: &Plan, _: Scene, Case { boxes, .. }: Case) -> Result<Rows> {
    let (asker, entrants): (_, [Entrant<Aabb>; 3]) = (Asker::new(&boxes), against!(&boxes, Narrow, Parry));
    let row = |&(hits, count): &(usize, usize)| {
        let field = entrants.iter().map(|entrant| entrant(Style::Counting));
        Ok((format!(", {hits} hits"), quiz(plan, &asker, asker.windows(hits), count, field)?))
    };
    windows::SIZES[..2].iter().map(row).collect()
}

fn rays(plan: &Plan, _: Scene, Case { boxes, .. }: Case) -> Result<Rows> {
    let (asker, entrants) = (Asker::new(&boxes), against!(&boxes, Parry, Wide));
    single(quiz(plan, &asker, asker.casts(), PROBES, entrants.map(|entrant| entrant(Style::Listing))))
}

fn nearest(plan: &Plan, _: Scene, Case { boxes, .. }: Case) -> Result<Rows> {
    let (asker, entrants) = (Asker::new(&boxes), against!(&boxes, Scalar, Wide));
    let row = |k: usize| {
        let field = entrants.iter().map(|entrant| entrant(Style::Listing));
        Ok((format!(", k = {k}"), quiz(plan, &asker, asker.nears(k), PROBES, field)?))
    };
    [1, 10].into_iter().map(row).collect()
}

fn edits(plan: &Plan, scene: Scene, mut case: Case) -> Result<Rows> {
    let mut field = vec![editing::<Edited<Aabb>, _>(Role::Ours).named(OURS), editing::<Parry, _>(Role::Peer)];
    field.extend((!is_large(&case)).then(|| editing::<Box2d, _>(Role::Peer)));
    // Each round starts from an empty index.
    let field = field.into_iter().map(|contender| contender.stateless()).collect();
    case.schedule = brief(plan, &case, 1);
    let rows = work::edits::measure(&mut case, scene == Scene::Sorted, field)?;
    Ok(rows.into_iter().map(|(edit, cells)| (format!(", {edit}"), cells)).collect())
}

fn steps(plan: &Plan, scene: Scene, case: Case) -> Result<Rows> {
    let races: &[(usize, Steps)] = match is_large(&case) {
        true => &[(10, rapier::d2::race_steps)],
        false => &[
            (10, rapier::d2::race_steps),
            (10, box2d_steps::race_steps::<false>),
            (100, rapier::d2::race_steps),
            (100, box2d_steps::race_steps::<false>),
        ],
    };
    let solids: Vec<Solid> = case.boxes.iter().map(|aabb| d3::Aabb::from_row(aabb.row()).into()).collect();
    let row = |&(percent, measure): &(usize, Steps)| {
        Ok((format!(", {percent}% move"), measure(scene, &solids, 100 / percent, brief(plan, &case, 4))?))
    };
    races.iter().map(row).collect()
}
