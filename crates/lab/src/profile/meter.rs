//! Measures a layout in this process, and skips what would take too long.

use std::{
    io,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};

use super::{
    Phase, Plan, Row, Source, WINDOWS, Workload, counters::Counter, subject::Subject, workload::RUNS,
};
use crate::face::Face;
use crate::layouts::{Name, Unsuitable, Work};

/// A phase is repeated until it has run this long, or [`RUNS`] times.
const ENOUGH: Duration = Duration::from_millis(200);

/// How many windows tell what all would cost.
const SAMPLE: usize = 10;

/// A clock, and whichever counters of cache misses this machine has. Use it on the thread that made it.
pub struct Meter {
    counters: [io::Result<Counter>; 2],
}

impl Meter {
    /// Opens the counters.
    #[expect(clippy::new_without_default, reason = "it takes hold of the processor's counters")]
    pub fn new() -> Self {
        Self { counters: Counter::of_misses() }
    }

    /// Which misses cannot be counted, and why.
    pub fn shortcoming(&self) -> Option<String> {
        let (which, error) = match &self.counters {
            [Ok(_), Ok(_)] => return None,
            [Err(error), Err(_)] => ("cache", error),
            [Err(error), _] => ("L1", error),
            [_, Err(error)] => ("last-level", error),
        };
        let cause = match error.kind() {
            io::ErrorKind::PermissionDenied => {
                "forbidden by kernel.perf_event_paranoid or a container".to_owned()
            }
            io::ErrorKind::NotFound | io::ErrorKind::Unsupported => "this machine offers none".to_owned(),
            _ => error.to_string(),
        };
        Some(format!("no hardware counters of {which} misses ({cause})"))
    }

    /// Gives a row for each phase of the plan. What the layout refuses or would be too slow for is marked as skipped.
    pub fn measure<B: Face>(&mut self, name: Name, workload: &Workload<B>, plan: &Plan) -> Result<Vec<Row>> {
        ensure!(!workload.boxes.is_empty(), "there are no boxes to profile");
        let mut subject = name
            .check_build(&workload.boxes, plan.settings)
            .and_then(|()| Ok(Subject::new(name, plan.settings, workload)?));
        let row = |phase| {
            let count = workload.boxes.len();
            let items = if phase == Phase::Query { WINDOWS } else { count };
            let mut row = Row {
                layout: name.name(),
                phase,
                count,
                items,
                axes: B::AXES,
                float: B::FLOAT,
                ..Row::default()
            };
            let outcome = subject.as_mut().map_err(|reason| reason.clone()).and_then(|subject| {
                match phase {
                    Phase::Build => {}
                    Phase::Query => check_queries(subject, workload, plan.max_tests)?,
                    Phase::Pairs => name.check_pairs(&workload.boxes, plan.settings, plan.max_tests)?,
                }
                self.fill(&mut row, subject, workload)
            });
            row.skipped = outcome.err().map(|reason| reason.to_string());
            row
        };
        Ok(Phase::ALL.into_iter().filter(|phase| plan.phases.contains(phase)).map(row).collect())
    }

    fn fill<B: Face>(
        &mut self,
        row: &mut Row,
        subject: &mut Subject<'_, B>,
        workload: &Workload<B>,
    ) -> Result<(), Unsuitable> {
        subject.warm_up(row.phase)?;
        let (start, mut times, mut misses) = (Instant::now(), Vec::new(), [Vec::new(), Vec::new()]);
        while times.is_empty() || start.elapsed() < ENOUGH && times.len() < RUNS {
            let (mut found, mut time) = (Ok(None), Duration::ZERO);
            let counts = self.count(|| {
                let start = Instant::now();
                found = subject.run(row.phase, times.len() + 1);
                time = start.elapsed();
            });
            row.found = row.found.or(found?);
            times.push(time);
            misses.iter_mut().zip(counts).for_each(|(all, count)| all.extend(count));
        }
        row.seconds = median(times).map(|time| time.as_secs_f64());
        row.nanoseconds_each = row.seconds.map(|seconds| 1e9 * seconds / row.items as f64);
        [row.l1_misses, row.ll_misses] = misses.map(median);
        row.misses = row.l1_misses.or(row.ll_misses).map(|_| Source::Hardware);
        row.bytes = Some(subject.layout.bytes() as u64);
        let work = match row.phase {
            Phase::Build => None,
            Phase::Query => Some(query_work(subject, workload.batch(1))),
            Phase::Pairs => Some(subject.layout.pair_work()),
        };
        (row.nodes_visited, row.box_tests) = work.map(|work| (work.visits, work.box_tests)).unzip();
        Ok(())
    }

    /// The L1 and the last-level misses of `work`.
    fn count(&mut self, work: impl FnOnce()) -> [Option<u64>; 2] {
        fn during(counter: &mut io::Result<Counter>, work: impl FnOnce()) -> Option<u64> {
            let Ok(counter) = counter else {
                work();
                return None;
            };
            counter.during(work)
        }
        let ([first, last], mut l1) = (&mut self.counters, None);
        let ll = during(last, || l1 = during(first, work));
        [l1, ll]
    }
}

fn query_work<B: Face>(subject: &mut Subject<'_, B>, windows: &[B]) -> Work {
    let mut work = Work::default();
    windows.iter().for_each(|&window| work += subject.layout.query_work(window));
    work
}

fn check_queries<B: Face>(
    subject: &mut Subject<'_, B>,
    workload: &Workload<B>,
    max_tests: u64,
) -> Result<(), Unsuitable> {
    let (sample, share) = (&workload.batch(1)[..SAMPLE], WINDOWS / SAMPLE);
    if subject.count_hits(sample) > (quadrille::DEFAULT_LIMIT / share) as u64 {
        return Err(Unsuitable::TooManyHits);
    }
    let tests = query_work(subject, sample).box_tests as f64 * share as f64;
    if tests > max_tests as f64 {
        return Err(Unsuitable::TooSlow(tests, "each window meets many boxes"));
    }
    Ok(())
}

fn median<T: Ord + Copy>(mut values: Vec<T>) -> Option<T> {
    values.sort_unstable();
    values.get(values.len() / 2).copied()
}

/// Fails if two layouts found a different number of hits or pairs in the rows of one workload.
pub fn check_agreement(rows: &[Row]) -> Result<()> {
    for phase in Phase::ALL {
        let mut answers =
            rows.iter().filter(|row| row.phase == phase).filter_map(|row| Some((row.layout, row.found?)));
        let Some((first, expected)) = answers.next() else { continue };
        for (other, found) in answers {
            ensure!(
                found == expected,
                "in `{}`, {first} found {expected}, but {other} {found}",
                phase.name()
            );
        }
    }
    Ok(())
}

#[test]
fn layouts_that_disagree_are_caught() {
    let row = |layout, found| Row { layout, phase: Phase::Pairs, found, ..Row::default() };
    assert!(check_agreement(&[row("scan", None), row("grid", Some(3)), row("linear", Some(3))]).is_ok());
    let error = check_agreement(&[row("grid", Some(3)), row("linear", Some(2))]).unwrap_err();
    assert_eq!(error.to_string(), "in `pairs`, grid found 3, but linear 2");
}
