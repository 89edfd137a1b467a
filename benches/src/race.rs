//! Times contenders in turns on the same frames, and checks that they agree.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::digest::Digest;
use crate::model::on_modelled_workers;
use crate::table::{Cell, Role};

/// Untimed frames, in which indexes are first built and buffers grow.
const WARM_UP: usize = 2;

/// Does one frame's work, and returns how long that took and what the answer was.
type Turn<I> = Box<dyn FnMut(&I) -> Result<(Duration, Digest)>>;

/// One way to answer a frame, which is an `I`.
pub struct Contender<I> {
    name: &'static str,
    role: Role,
    stateless: bool,
    turn: Turn<I>,
}

impl<I> Contender<I> {
    /// Only `work` is timed. It keeps its index and its answer in `state`, where `digest` reads the answer.
    pub fn new<S: 'static>(
        name: &'static str,
        role: Role,
        state: S,
        work: impl FnMut(&mut S, &I) -> Result<()> + 'static,
        digest: impl Fn(&S) -> Digest + 'static,
    ) -> Self {
        Self::checked(name, role, state, work, move |state, _| digest(state))
    }

    /// As [`new`](Self::new), for a `digest` that needs the frame, or tidies up for the next one.
    pub fn checked<S: 'static>(
        name: &'static str,
        role: Role,
        mut state: S,
        mut work: impl FnMut(&mut S, &I) -> Result<()> + 'static,
        digest: impl Fn(&mut S, &I) -> Digest + 'static,
    ) -> Self {
        let turn = Box::new(move |frame: &I| {
            let start = Instant::now();
            work(&mut state, frame)?;
            Ok((start.elapsed(), digest(&mut state, frame)))
        });
        Self { name, role, stateless: false, turn }
    }

    /// The heading of its column.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Gives its column another heading.
    pub fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// Enters it in a race of other frames, which `convert` makes into its own before the clock starts.
    pub fn given<J>(self, convert: impl Fn(&J) -> I + 'static) -> Contender<J>
    where
        I: 'static,
    {
        let Self { name, role, stateless, mut turn } = self;
        Contender { name, role, stateless, turn: Box::new(move |frame| turn(&convert(frame))) }
    }

    /// Has its parallel calls timed by the model of 16 workers.
    pub fn modelled(self) -> Self
    where
        I: 'static,
    {
        let mut turn = self.turn;
        Self { name: "16 workers", turn: Box::new(move |frame| on_modelled_workers(|| turn(frame))), ..self }
    }

    /// Declares that a frame's cost does not depend on earlier frames, so that a sample of them will do.
    pub fn stateless(self) -> Self {
        Self { stateless: true, ..self }
    }
}

/// How long a race lasts.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    /// The number of timed frames.
    pub frames: usize,
    /// Stateless contenders run in one frame of every `stride`.
    pub stride: usize,
    /// How many units of work, such as boxes or queries, a frame holds.
    pub units: usize,
}

/// Gives each contender's mean time in nanoseconds a unit. `advance` makes the next frame, and is not timed.
///
/// # Errors
///
/// If two contenders answer a frame differently, or any work fails.
pub fn race<I>(
    schedule: Schedule,
    frame: I,
    mut advance: impl FnMut(&mut I) -> Result<()>,
    contenders: Vec<Contender<I>>,
) -> Result<Vec<Cell>> {
    let [cells] = race_phases(schedule, frame, |frame, _| advance(frame), contenders)?;
    Ok(cells)
}

/// A [`race`] whose frames have `N` phases, which are timed apart. `advance` is told which phase is next.
///
/// # Errors
///
/// As for [`race`].
pub fn race_phases<I, const N: usize>(
    schedule: Schedule,
    mut frame: I,
    mut advance: impl FnMut(&mut I, usize) -> Result<()>,
    mut contenders: Vec<Contender<I>>,
) -> Result<[Vec<Cell>; N]> {
    let mut phases = [(); N].map(|()| vec![(Duration::ZERO, 0_usize); contenders.len()]);
    let mut order: Vec<usize> = (0..contenders.len()).collect();
    let mut rng = quadrille_scenes::Rng::new(0);
    for step in 0..N * (WARM_UP + schedule.frames) {
        let (number, totals) = (step / N, &mut phases[step % N]);
        advance(&mut frame, step % N)?;
        let timed = number.checked_sub(WARM_UP);
        let sampled = timed.map_or(number == 0, |timed| timed % schedule.stride == schedule.stride / 2);
        let mut first_answer = None;
        // Whoever runs first finds the frame in the cache, and each leaves its own traces for the next.
        rng.shuffle(&mut order);
        for &index in &order {
            let Contender { name, stateless, turn, .. } = &mut contenders[index];
            if *stateless && !sampled {
                continue;
            }
            let (time, answer) = turn(&frame)?;
            let (first, expected) = *first_answer.get_or_insert((*name, answer));
            ensure!(
                answer == expected,
                "answers differ in frame {number}: {first} gives {expected:?}, {name} gives {answer:?}"
            );
            if timed.is_some() {
                totals[index] = (totals[index].0 + time, totals[index].1 + schedule.units);
            }
        }
    }
    let cell = |(&Contender { name, role, .. }, (time, units)): (&Contender<I>, (Duration, usize))| Cell {
        name,
        role,
        value: time.as_nanos() as f64 / units as f64,
    };
    Ok(phases.map(|totals| contenders.iter().zip(totals).map(cell).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Repeats the frame, except that it gets the frame `wrong` wrong.
    fn echo(name: &'static str, wrong: u32) -> Contender<u32> {
        let work = move |answer: &mut u32, &frame: &u32| {
            *answer = frame + u32::from(frame == wrong);
            Ok(())
        };
        Contender::new(name, Role::Peer, 0, work, |&answer| Digest::of([answer]))
    }

    #[test]
    fn one_wrong_frame_fails_the_race() {
        let schedule = Schedule { frames: 8, stride: 1, units: 1 };
        let advance = |frame: &mut u32| {
            *frame += 1;
            Ok(())
        };
        let run = |wrong: u32| race(schedule, 0, advance, vec![echo("a", 0), echo("b", wrong)]);
        assert_eq!(run(0).unwrap().len(), 2);
        for wrong in 1..=10 {
            let error = run(wrong).unwrap_err().to_string();
            assert!(error.starts_with(&format!("answers differ in frame {}:", wrong - 1)), "{error}");
        }
    }
}
