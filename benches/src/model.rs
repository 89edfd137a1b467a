//! A model of 16 workers, for a machine that has fewer.
//!
//! It runs each task of a parallel call in turn, and times it. The tasks of each round are laid, in order, on the worker
//! that is free first. All the time outside tasks counts in full. Memory bandwidth is left out, so this is a ceiling.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use quadrille::ParallelFor;

const WORKERS: usize = 16;

/// What it costs to start a round, and to wait for its end.
const HANDOVER: Duration = Duration::from_micros(3);

/// Runs `work`, which is to say how long it took, and corrects that time to what the modelled workers would take.
pub fn on_modelled_workers<T>(work: impl FnOnce() -> Result<(Duration, T)>) -> Result<(Duration, T)> {
    // The time that the rounds really took, and their modelled time.
    let totals = Arc::new(Mutex::new([Duration::ZERO; 2]));
    let shared = Arc::clone(&totals);
    let host = ParallelFor::new(move |count, task| {
        let start = Instant::now();
        let modelled = round_time((0..count).map(|number| {
            let start = Instant::now();
            task(number);
            start.elapsed()
        }));
        let mut totals = shared.lock().unwrap_or_else(PoisonError::into_inner);
        *totals = [totals[0] + start.elapsed(), totals[1] + modelled];
    });
    let (time, answer) = host.install(work)?;
    let [real, modelled] = *totals.lock().unwrap_or_else(PoisonError::into_inner);
    Ok((time.saturating_sub(real) + modelled, answer))
}

fn round_time(tasks: impl Iterator<Item = Duration>) -> Duration {
    let mut busy_until = [Duration::ZERO; WORKERS];
    for task in tasks {
        *busy_until.iter_mut().min().expect("there are workers") += task;
    }
    HANDOVER + busy_until.into_iter().max().unwrap_or_default()
}

#[test]
fn a_round_lasts_as_long_as_its_busiest_worker() {
    let time = |tasks: &[u64]| round_time(tasks.iter().map(|&task| Duration::from_micros(task))).as_micros();
    assert_eq!([time(&[10; 16]), time(&[10; 17]), time(&[50, 1, 1])], [13, 23, 53]);
}
