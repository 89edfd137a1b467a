//! Quadrille alone, on ten million boxes against one million. A quick run takes a tenth of each.
//!
//! The two sizes run one after the other. Both trees' answers to a few windows are checked against a scan.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Result, ensure};
use quadrille::{Aabb, Pairs};
use quadrille_lab::input;
use quadrille_scenes::Scene;

use super::Suite;
use crate::asker::Asker;
use crate::entrants::spot_check;
use crate::field::Field;
use crate::heap::live_bytes;
use crate::index::{Answers, Editable};
use crate::ours::{Edited, Linear};
use crate::plan::{Plan, abbreviate};
use crate::table::{Cell, Role, Table};

pub const SUITE: Suite = Suite {
    name: "scale",
    title: "Ten times the boxes, one thread (ns a box or a query, and bytes a box)",
    threads: 1,
    rows,
};

/// The windows or rays that are timed. They are too many for the nodes that they visit to stay in the cache.
const QUESTIONS: usize = 100_000;

fn rows(plan: &Plan, _: &Field<Aabb>, table: &mut Table) -> Result<()> {
    let count = if plan.quick { 1_000_000 } else { 10_000_000 };
    let Some(name) = plan.wanted(format!("{} {}", Scene::Balls, abbreviate(count))) else { return Ok(()) };
    table.ratio_heading = "a tenth / all";
    let [tenth, all] =
        [count / 10, count].map(|count| costs(plan, &input::scene(Scene::Balls, plan.limit(count), 1)));
    for ((work, tenth), (_, all)) in tenth?.into_iter().zip(all?) {
        let cells = [
            Cell { name: "all the boxes", role: Role::Ours, value: all },
            Cell { name: "a tenth of them", role: Role::Peer, value: tenth },
        ];
        table.row(&format!("{name}, {work}"), &cells)?;
    }
    Ok(())
}

fn costs(plan: &Plan, boxes: &[Aabb]) -> Result<Vec<(&'static str, f64)>> {
    let (count, asker) = (boxes.len(), Asker::new(boxes));
    let held_since = |before: usize| live_bytes().wrapping_sub(before) as f64 / count as f64;
    let (mut linear, mut pairs, before) = (Linear::<Aabb>::default(), Pairs::new(), live_bytes());
    let mut costs = vec![
        ("first build", time(1, count, || Ok(linear.tree.rebuild(boxes)?))?),
        ("rebuild", time(3, count, || Ok(linear.tree.rebuild(boxes)?))?),
        ("linear bytes", held_since(before)),
        ("pairs", time(3, count, || Ok(linear.tree.pairs(&mut pairs)?))?),
    ];

    let questions = plan.limit(QUESTIONS);
    let [small, large] = [1, 100].map(|hits| asker.windows::<Aabb>(hits).take(questions).collect::<Vec<_>>());
    let casts: Vec<_> = asker.all_casts().take(questions).collect();
    costs.extend([
        ("1 hit", ask(&linear, &small)?),
        ("100 hits", ask(&linear, &large)?),
        ("rays", ask(&linear, &casts)?),
    ]);

    let (mut editable, before) = (Edited::default(), live_bytes());
    let insert = || {
        (0..).zip(boxes).for_each(|(id, rect)| _ = editable.add(id, rect));
        Ok(())
    };
    costs.extend([("inserts", time(1, count, insert)?), ("editable bytes", held_since(before))]);

    let sample = || large.iter().take(16);
    let expected = spot_check(&boxes.to_vec(), sample());
    ensure!(
        [spot_check(&linear, sample()), spot_check(&editable, sample())] == [expected; 2],
        "a tree of {count} boxes and a scan find different boxes"
    );
    Ok(costs)
}

fn ask<Q>(tree: &impl Answers<Q>, questions: &[Q]) -> Result<f64> {
    let mut scratch = Default::default();
    time(3, questions.len(), || {
        black_box(questions.iter().map(|question| tree.answer(question, &mut scratch).len()).sum::<usize>());
        Ok(())
    })
}

/// The least time of `runs` runs, in nanoseconds a unit.
fn time(runs: usize, units: usize, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    (0..runs).try_fold(f64::INFINITY, |least, _| {
        let start = Instant::now();
        work()?;
        Ok(least.min(start.elapsed().as_nanos() as f64 / units as f64))
    })
}
