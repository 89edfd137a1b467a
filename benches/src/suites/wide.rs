//! Every operation that has a peer, on the unusual scenes, briefly and against its fastest peers only.
//!
//! A case is named like `giants 10k, rays`, so a filter can pick a scene, a size or an operation.
//! Box2D is left out at a million boxes, where it would take most of the time.

use std::rc::Rc;

use anyhow::{Context, Result};
use packed_spatial_index::{Index2D, SimdIndex2D, SimdIndex2DF32};
use quadrille::LinearQuadtree;
use quadrille_scenes::Scene;

use super::build::building;
use super::edits::editing;
use super::probes::enter;
use super::{OURS, Suite, edits, neighbors, pairs, steps, windows};
use crate::crowd::Crowd;
use crate::entrants::{counting, listing, quiz};
use crate::index::Index;
use crate::ours::EditableTree;
use crate::peers::box2d::Box2d;
use crate::peers::parry::Parry;
use crate::peers::static_aabb::StaticAabb;
use crate::plan::{Case, Plan, abbreviate};
use crate::questions::Asker;
use crate::race::{Schedule, race};
use crate::table::{Cell, Role, Table};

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
    ("pairs", 1, |plan, scene, case| pairs(plan, scene, case, pairs::serial())),
    ("parallel pairs", 2, |plan, scene, case| pairs(plan, scene, case, pairs::parallel(Role::Peer))),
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

fn rows(plan: &Plan, table: &mut Table) -> Result<()> {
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

fn pairs(plan: &Plan, scene: Scene, mut case: Case, mut field: Vec<pairs::Contender>) -> Result<Rows> {
    // Enough frames for parry's rebuild to count. In a large case, the stateless contenders run in one of them.
    case.schedule =
        if is_large(&case) { plan.schedule(16, case.boxes.len()) } else { brief(plan, &case, 32) };
    if is_large(&case) && scene == Scene::Explosion {
        // Its refitted tree falls apart within a few frames, and is then far slower than any rebuilt one.
        field.retain(|contender| contender.name() != Parry::NAME);
    }
    single(pairs::measure(case, field))
}

fn is_large(case: &Case) -> bool {
    case.boxes.len() >= LARGE
}

fn build(plan: &Plan, _: Scene, case: Case) -> Result<Rows> {
    let field = [
        building::<LinearQuadtree>(Role::Ours),
        building::<Index2D>(Role::Peer),
        building::<SimdIndex2DF32>(Role::Peer),
        building::<StaticAabb>(Role::Peer),
    ];
    let field = field.map(|contender| contender.stateless()).into();
    single(race(brief(plan, &case, 1), case.boxes, |_| Ok(()), field))
}

fn windows(plan: &Plan, _: Scene, Case { boxes, .. }: Case) -> Result<Rows> {
    let tree = Rc::new(LinearQuadtree::build(&boxes));
    let (packed, parry) =
        (windows::peer::<SimdIndex2DF32>(&boxes, false), windows::peer::<Parry>(&boxes, false));
    let row = |&(hits, count): &(usize, usize)| {
        let field = vec![counting(Role::Ours, &tree), packed(), parry()];
        Ok((format!(", {hits} hits"), quiz(plan, &boxes, Asker::new(&boxes).windows(hits), count, field)?))
    };
    windows::SIZES[..2].iter().map(row).collect()
}

fn rays(plan: &Plan, _: Scene, Case { boxes, .. }: Case) -> Result<Rows> {
    let field = vec![
        enter::<_, LinearQuadtree>(Role::Ours, &boxes),
        enter::<_, Parry>(Role::Peer, &boxes),
        enter::<_, SimdIndex2D>(Role::Peer, &boxes),
    ];
    single(quiz(plan, &boxes, Asker::new(&boxes).casts(), PROBES, field))
}

fn nearest(plan: &Plan, _: Scene, Case { boxes, .. }: Case) -> Result<Rows> {
    let tree = Rc::new(LinearQuadtree::build(&boxes));
    let (scalar, simd) = (Rc::new(Index2D::build(&boxes)), Rc::new(SimdIndex2D::build(&boxes)));
    let row = |k: usize| {
        let field =
            vec![listing(Role::Ours, &tree), listing(Role::Peer, &scalar), listing(Role::Peer, &simd)];
        Ok((format!(", k = {k}"), quiz(plan, &boxes, Asker::new(&boxes).nears(k), PROBES, field)?))
    };
    [1, 10].into_iter().map(row).collect()
}

fn edits(plan: &Plan, scene: Scene, mut case: Case) -> Result<Rows> {
    let mut field = vec![editing::<EditableTree>(Role::Ours).named(OURS), editing::<Parry>(Role::Peer)];
    field.extend((!is_large(&case)).then(|| editing::<Box2d>(Role::Peer)));
    // Each round starts from an empty index.
    let field = field.into_iter().map(|contender| contender.stateless()).collect();
    case.schedule = brief(plan, &case, 1);
    let rows = edits::measure(&mut case, scene == Scene::Sorted, field)?;
    Ok(rows.into_iter().map(|(edit, cells)| (format!(", {edit}"), cells)).collect())
}

fn steps(plan: &Plan, scene: Scene, case: Case) -> Result<Rows> {
    let races: &[(usize, steps::Measure)] = match is_large(&case) {
        true => &[(10, steps::measure_rapier)],
        false => &[
            (10, steps::measure_rapier),
            (10, steps::measure_box2d),
            (100, steps::measure_rapier),
            (100, steps::measure_box2d),
        ],
    };
    let row = |&(percent, measure): &(usize, steps::Measure)| {
        let crowd = Crowd::new(scene, &case.boxes, 100 / percent);
        let schedule = Schedule { units: crowd.mover_count(), ..brief(plan, &case, 4) };
        Ok((format!(", {percent}% move"), measure(crowd, schedule)?))
    };
    races.iter().map(row).collect()
}
