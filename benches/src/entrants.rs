//! The ways in which an index answers a frame of questions, and the race between them.

use std::hint::black_box;
use std::rc::Rc;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::Rect;
use crate::digest::Digest;
use crate::index::Answers;
use crate::plan::Plan;
use crate::questions::Question;
use crate::race::{Contender, race};
use crate::table::{Cell, Role};

/// One frame's questions, and the boxes that they are about.
pub struct Quiz<Q> {
    pub questions: Vec<Q>,
    boxes: Rc<[Rect]>,
}

impl<Q: Question> Quiz<Q> {
    /// The digest of one list of ids for each question.
    pub fn digest(&self, lists: impl Iterator<Item: IntoIterator<Item = u32>>) -> Digest {
        let answers = self.questions.iter().zip(lists).enumerate();
        Digest::of(answers.flat_map(|(number, (question, ids))| {
            ids.into_iter().map(move |id| (number, question.merit(&self.boxes, id)))
        }))
    }
}

/// Races `field` on frames of `count` fresh questions each, and gives the time a question.
pub fn quiz<Q>(
    plan: &Plan,
    boxes: &[Rect],
    mut questions: impl Iterator<Item = Q>,
    count: usize,
    field: Vec<Contender<Quiz<Q>>>,
) -> Result<Vec<Cell>> {
    let schedule = plan.schedule(if plan.quick { 2 } else { 4 }, plan.limit(count));
    let advance = |quiz: &mut Quiz<Q>| {
        quiz.questions = questions.by_ref().take(schedule.units).collect();
        ensure!(
            quiz.questions.len() == schedule.units,
            "rounding decides nearly every answer on these boxes"
        );
        Ok(())
    };
    race(schedule, Quiz { questions: Vec::new(), boxes: boxes.into() }, advance, field)
}

/// The digest of what `index` finds in `windows`.
pub fn spot_check<'a, P: Answers<Rect>>(index: &P, windows: impl Iterator<Item = &'a Rect>) -> Digest {
    let mut scratch = P::Scratch::default();
    Digest::of(windows.map(|window| Digest::of(index.answer(window, &mut scratch))).enumerate())
}

/// Answers each window into one buffer. Every count is checked, and the ids of every eighth window, asked again.
pub fn counting<P: Answers<Rect>>(role: Role, index: &Rc<P>) -> Contender<Quiz<Rect>> {
    Contender::checked(
        P::NAME,
        role,
        (Rc::clone(index), P::Scratch::default(), Vec::new()),
        |(index, scratch, counts), quiz: &Quiz<Rect>| {
            counts.clear();
            counts.extend(quiz.questions.iter().map(|window| index.answer(window, black_box(scratch)).len()));
            Ok(())
        },
        |(index, _, counts), quiz| {
            Digest::of([(counts, spot_check(&**index, quiz.questions.iter().step_by(8)))])
        },
    )
}

/// The answers to consecutive questions.
#[derive(Default)]
#[repr(align(128))] // Two threads must not write to one cache line.
struct Run<S> {
    scratch: S,
    ids: Vec<u32>,
    ends: Vec<usize>,
}

/// Answers a question at a time, on the suite's threads, and keeps every answer in reused buffers.
pub fn listing<Q: Question, P: Answers<Q>>(role: Role, index: &Rc<P>) -> Contender<Quiz<Q>> {
    const RUNS: usize = 32;
    let index = Rc::clone(index);
    let work = move |runs: &mut Vec<Run<P::Scratch>>, quiz: &Quiz<Q>| {
        let (index, chunks) = (&*index, quiz.questions.par_chunks(quiz.questions.len().div_ceil(RUNS)));
        runs.resize_with(chunks.len(), Run::default);
        chunks.zip(runs).for_each(|(questions, Run { scratch, ids, ends })| {
            ids.clear();
            ends.clear();
            ends.push(0);
            for question in questions {
                ids.extend(index.answer(question, scratch));
                ends.push(ids.len());
            }
        });
        Ok(())
    };
    Contender::checked(P::NAME, role, Vec::new(), work, |runs, quiz| {
        let lists = runs.iter().flat_map(|run| run.ends.windows(2).map(|ends| &run.ids[ends[0]..ends[1]]));
        quiz.digest(lists.map(|ids| ids.iter().copied()))
    })
}
