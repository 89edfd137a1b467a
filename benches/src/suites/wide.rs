//! Every operation that has a peer, on the unusual scenes, briefly and against the fastest peer of each case.
//!
//! A case is named like `giants 10k, rays`, so a filter can pick a scene, a size or an operation. Ten million
//! boxes are raced only if it asks for `10M`.

use anyhow::{Context, Result};
use quadrille::{Aabb, d3};
use quadrille_lab::face::Face;
use quadrille_scenes::Scene;

use super::{OURS, Suite, neighbors, pairs, windows};
use crate::Solid;
use crate::asker::Asker;
use crate::entrants::{Entrant, Style, entrant, quiz};
use crate::field::{Field, Leaders, Steps};
use crate::index::{Answers, Index};
use crate::ours::{Edited, Linear};
use crate::peers::box2d::Box2d;
use crate::peers::box2d_steps;
use crate::peers::rstar::Rstar;
use crate::plan::{Case, Plan, abbreviate};
use crate::questions::Question;
use crate::race::{Contender, Schedule, race};
use crate::table::{Cell, Role, Table};
use crate::work::{self, building, edits::editing};

pub const fn suite<B: Face>() -> Suite<B> {
    Suite {
        name: "wide",
        title: "Every operation on the unusual scenes, and the worst ratios (ns a box, query, edit or mover)",
        threads: 1,
        rows: |plan, field, table| rows(plan, field, table, &[]),
    }
}

/// With the peers that only the root has.
pub const ROOT: Suite = Suite {
    rows: |plan, field, table| {
        let neighbors: Operation<Aabb> =
            |plan, _, _, case| single(neighbors::measure(Case { schedule: brief(plan, &case, 1), ..case }));
        // At a million boxes, Box2D would take most of the time.
        let box2d: Operation<Aabb> = |plan, _, scene, case| {
            steps(plan, (!is_large(&case)).then_some(box2d_steps::race_steps::<false>), scene, case)
        };
        rows(plan, field, table, &[("neighbors", 2, neighbors), ("step", 1, box2d)])
    },
    ..suite()
};

const LARGE: usize = 1_000_000;

/// They are left out of a large case, where they would take most of the time.
const SLOW_TO_EDIT: [&str; 2] = [Box2d::NAME, Rstar::<Aabb>::NAME];

/// The rays or nearest queries in a frame.
const PROBES: usize = 2_048;

/// The results of an operation, each with what is added to the case's name.
type Rows = Vec<(String, Vec<Cell>)>;

type Operation<B> = fn(&Plan, &Field<B>, Scene, Case<B>) -> Result<Rows>;

/// An operation with its name and its number of threads.
type Named<B> = (&'static str, usize, Operation<B>);

fn rows<B: Face>(plan: &Plan, field: &Field<B>, table: &mut Table, own: &[Named<B>]) -> Result<()> {
    let common: [Named<B>; 8] = [
        ("pairs", 1, |plan, field, scene, case| pairs(plan, scene, case, pairs::serial(field))),
        ("parallel pairs", 2, |plan, field, scene, case| pairs(plan, scene, case, pairs::parallel(field))),
        ("build", 1, build),
        ("windows", 1, windows),
        ("rays", 1, rays),
        ("nearest", 1, nearest),
        ("edits", 1, edits),
        ("step", 1, |plan, field, scene, case| steps(plan, field.steps, scene, case)),
    ];
    table.ranked = 40;
    let counts = [10, 100, 10_000, LARGE].into_iter().filter(|&count| plan.has_time_for(count));
    let counts = counts.chain(plan.filter.contains("10M").then_some(10 * LARGE));
    let scenes = Scene::UNUSUAL.into_iter().chain(Scene::ASSORTED[usize::from(plan.lineup.is_solid())]);
    for (count, scene) in counts.flat_map(|count| scenes.clone().map(move |scene| (count, scene))) {
        for &(operation, threads, measure) in common.iter().chain(own) {
            let Some(name) = plan.wanted(format!("{scene} {}, {operation}", abbreviate(count))) else {
                continue;
            };
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
            let rows =
                pool.install(|| measure(plan, field, scene, plan.named_scene(name.clone(), scene, count)));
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
fn brief<B>(plan: &Plan, case: &Case<B>, least: usize) -> Schedule {
    let units = case.boxes.len();
    Schedule { stride: 1, ..plan.schedule((80_000 / units).clamp(least, 256), units) }
}

fn pairs<B: Face>(
    plan: &Plan,
    scene: Scene,
    mut case: Case<B>,
    mut field: Vec<Contender<Vec<B>>>,
) -> Result<Rows> {
    // Enough frames for parry's rebuild to count. In a large case, the stateless contenders run in one of them.
    case.schedule =
        if is_large(&case) { plan.schedule(16, case.boxes.len()) } else { brief(plan, &case, 32) };
    if is_large(&case) && scene == Scene::Explosion {
        // Its refitted tree falls apart within a few frames, and is then far slower than any rebuilt one.
        field.retain(|contender| !contender.name().starts_with("parry"));
    }
    single(work::pairs::measure(case, field))
}

fn is_large<B>(case: &Case<B>) -> bool {
    case.boxes.len() >= LARGE
}

fn build<B: Face>(plan: &Plan, field: &Field<B>, _: Scene, case: Case<B>) -> Result<Rows> {
    let field = [building::<Linear<B>, _>(Role::Ours)].into_iter().chain((field.builds)());
    single(race(brief(plan, &case, 1), case.boxes, |_| Ok(()), field.map(Contender::stateless).collect()))
}

fn peers<B: Face>(field: &Field<B>, boxes: &[B]) -> Leaders<B> {
    let all = Leaders { windows: field.windows, rays: field.rays, nearest: field.nearest };
    field.leaders.filter(|_| boxes.len() >= LARGE).unwrap_or(all)
}

fn with_ours<B: Face, Q: Question>(boxes: &[B], mut peers: Vec<Entrant<Q>>) -> Vec<Entrant<Q>>
where
    Linear<B>: Answers<Q>,
{
    peers.insert(0, entrant::<Linear<B>, _, _>(Role::Ours, boxes));
    peers
}

fn windows<B: Face>(plan: &Plan, field: &Field<B>, _: Scene, Case { boxes, .. }: Case<B>) -> Result<Rows> {
    let (asker, entrants) = (Asker::new(&boxes), with_ours(&boxes, (peers(field, &boxes).windows)(&boxes)));
    let row = |&(hits, count): &(usize, usize)| {
        let field = entrants.iter().map(|entrant| entrant(Style::Counting));
        Ok((format!(", {hits} hits"), quiz(plan, &asker, asker.windows(hits), count, field)?))
    };
    windows::SIZES[..2].iter().map(row).collect()
}

fn rays<B: Face>(plan: &Plan, field: &Field<B>, _: Scene, Case { boxes, .. }: Case<B>) -> Result<Rows> {
    let (asker, entrants) = (Asker::new(&boxes), with_ours(&boxes, (peers(field, &boxes).rays)(&boxes)));
    single(quiz(plan, &asker, asker.casts(), PROBES, entrants.iter().map(|entrant| entrant(Style::Listing))))
}

fn nearest<B: Face>(plan: &Plan, field: &Field<B>, _: Scene, Case { boxes, .. }: Case<B>) -> Result<Rows> {
    let (asker, entrants) = (Asker::new(&boxes), with_ours(&boxes, (peers(field, &boxes).nearest)(&boxes)));
    let row = |k: usize| {
        let field = entrants.iter().map(|entrant| entrant(Style::Listing));
        Ok((format!(", k = {k}"), quiz(plan, &asker, asker.nears(k), PROBES, field)?))
    };
    [1, 10].into_iter().map(row).collect()
}

fn edits<B: Face>(plan: &Plan, field: &Field<B>, scene: Scene, mut case: Case<B>) -> Result<Rows> {
    let peers =
        (field.edits)().into_iter().filter(|peer| !is_large(&case) || !SLOW_TO_EDIT.contains(&peer.name()));
    let field = [editing::<Edited<B>, _>(Role::Ours).named(OURS)].into_iter().chain(peers);
    // Each round starts from an empty index.
    let field = field.map(Contender::stateless).collect();
    case.schedule = brief(plan, &case, 1);
    let rows = work::edits::measure(&mut case, scene == Scene::Sorted, field)?;
    Ok(rows.into_iter().map(|(edit, cells)| (format!(", {edit}"), cells)).collect())
}

fn steps<B: Face>(plan: &Plan, measure: Option<Steps>, scene: Scene, case: Case<B>) -> Result<Rows> {
    let Some(measure) = measure else { return Ok(Vec::new()) };
    let percents: &[usize] = if is_large(&case) { &[10] } else { &[10, 100] };
    let solids: Vec<Solid> = case.boxes.iter().map(|aabb| d3::Aabb::from_row(aabb.row()).into()).collect();
    let row = |percent: &usize| {
        Ok((format!(", {percent}% move"), measure(scene, &solids, 100 / percent, brief(plan, &case, 4))?))
    };
    percents.iter().map(row).collect()
}
