//! The ways in which an index answers a frame of questions, and the race between them.

use std::hint::black_box;
use std::rc::Rc;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::Solid;
use crate::asker::Asker;
use crate::digest::Digest;
use crate::index::{Answers, Index};
use crate::plan::Plan;
use crate::questions::Question;
use crate::race::{Contender, race};
use crate::table::{Cell, Role};

/// One frame's questions, and the boxes that they are about.
pub struct Quiz<Q> {
    pub questions: Vec<Q>,
    pub boxes: Rc<[Solid]>,
}

impl<Q: Question> Quiz<Q> {
    /// The digest of one list of ids for each question.
    pub fn digest(&self, lists: impl Iterator<Item: IntoIterator<Item = u32>>) -> Digest {
        let answers = self.questions.iter().zip(lists).enumerate();
        Digest::of(answers.flat_map(|(number, (question, ids))| {
            ids.into_iter().filter_map(move |id| Some((number, question.merit(&self.boxes, id)?)))
        }))
    }
}

/// Races `field` on frames of `count` fresh questions each, and gives the time a question.
pub fn quiz<Q>(
    plan: &Plan,
    asker: &Asker,
    mut questions: impl Iterator<Item = Q>,
    count: usize,
    field: impl IntoIterator<Item = Contender<Quiz<Q>>>,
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
    race(schedule, Quiz { questions: Vec::new(), boxes: asker.boxes.clone() }, advance, Vec::from_iter(field))
}

/// The digest of what `index` finds for some questions.
pub fn spot_check<'a, Q: 'a, P: Answers<Q>>(index: &P, questions: impl Iterator<Item = &'a Q>) -> Digest {
    let mut scratch = P::Scratch::default();
    Digest::of(questions.map(|question| Digest::of(index.answer(question, &mut scratch))).enumerate())
}

/// What becomes of the answers.
#[derive(Clone, Copy)]
pub enum Style {
    /// Each goes into one buffer, over the last. Every count is checked, and the ids of every eighth, asked again.
    Counting,
    /// They are found on the suite's threads, and all are kept.
    Listing,
}

/// An index that is built once, and enters any number of races.
pub type Entrant<Q> = Box<dyn Fn(Style) -> Contender<Quiz<Q>>>;

pub fn entrant<P: Index<B> + Answers<Q>, B, Q: Question>(role: Role, boxes: &[B]) -> Entrant<Q> {
    enter(P::NAME, role, Rc::new(P::build(boxes)))
}

pub fn peer<P: Index<B> + Answers<Q>, B, Q: Question>(boxes: &[B]) -> Entrant<Q> {
    entrant::<P, B, Q>(Role::Peer, boxes)
}

pub fn enter<Q: Question>(name: &'static str, role: Role, index: Rc<impl Answers<Q>>) -> Entrant<Q> {
    Box::new(move |style| match style {
        Style::Counting => counting(name, role, index.clone()),
        Style::Listing => listing(name, role, index.clone()),
    })
}

fn counting<Q: Question, P: Answers<Q>>(name: &'static str, role: Role, index: Rc<P>) -> Contender<Quiz<Q>> {
    Contender::checked(
        name,
        role,
        (index, P::Scratch::default(), Vec::new()),
        |(index, scratch, counts), quiz: &Quiz<Q>| {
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

fn listing<Q: Question, P: Answers<Q>>(name: &'static str, role: Role, index: Rc<P>) -> Contender<Quiz<Q>> {
    const RUNS: usize = 32;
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
    Contender::checked(name, role, Vec::new(), work, |runs, quiz| {
        let lists = runs.iter().flat_map(|run| run.ends.windows(2).map(|ends| &run.ids[ends[0]..ends[1]]));
        quiz.digest(lists.map(|ids| ids.iter().copied()))
    })
}
