//! Many queries in one call, which run in an order that suits the cache and need no callback.

use std::mem::MaybeUninit;
use std::ptr;

use super::library::{self, Aabb, Batch, Handle, Hit, Nearest, Ray, Search, Source};
use super::probe::{Query, Scale};
use super::{QdBox, QdBroad, QdProbe, QdTree};
use crate::QdStatus::{self, QD_ERROR_ARGUMENT};
use crate::callbacks::side_of;
use crate::guarded::{Guarded, Object};
use crate::options::Workers;
use crate::status::{Outcome, array, fail, required};
use crate::{QdAnswers, QdOptions};

/// The working memory and the answers of batches of queries. Keep it from frame to frame.
#[derive(Default)]
pub struct QdBatch(Guarded<Runner, Typed>);

/// What serves both kinds of id.
#[derive(Default)]
pub(crate) struct Runner {
    workers: Workers,
    rays: Vec<Ray>,
    spots: Vec<Nearest>,
    scales: Vec<Scale>,
    starts: Vec<usize>,
    values: Vec<u64>,
    distances: Vec<f64>,
}

/// The library's answers, for each kind of id and of query.
#[derive(Default)]
pub(crate) struct Typed {
    ids: Batch<u32>,
    handles: Batch<Handle>,
    id_hits: Batch<Hit<u32>>,
    handle_hits: Batch<Hit<Handle>>,
}

impl Object for QdBatch {
    type Index = Runner;
    type Scratch = Typed;
    const NAME: &str = "batch";

    fn guarded(&self) -> &Guarded<Runner, Typed> {
        &self.0
    }
}

impl Runner {
    fn run<S, Q>(&self, index: &Search<S>, queries: &[Q], found: &mut Batch<Q::Answer>) -> Outcome
    where
        S: Source + Sync,
        Q: library::Query<S::Id> + Clone + Sync,
    {
        Ok(self.workers.run(|is_parallel| {
            if is_parallel { index.par_batch(queries, found) } else { index.batch(queries, found) }
        })?)
    }

    fn list<A: Copy>(&mut self, found: &Batch<A>, value_of: impl Fn(A) -> u64) -> QdAnswers {
        self.values.clear();
        self.starts.clear();
        self.starts.push(0);
        for answers in found.iter() {
            self.values.extend(answers.iter().map(|&answer| value_of(answer)));
            self.starts.push(self.values.len());
        }
        QdAnswers { starts: self.starts.as_ptr(), values: self.values.as_ptr(), distances: ptr::null() }
    }

    unsafe fn query<S: Source + Sync>(
        &mut self,
        index: &Search<S>,
        (windows, count): (*const QdBox, usize),
        found: &mut Batch<S::Id>,
        value_of: impl Fn(S::Id) -> u64,
    ) -> Outcome<QdAnswers> {
        self.run(index, unsafe { array(windows.cast::<Aabb>(), count, "windows")? }, found)?;
        Ok(self.list(found, value_of))
    }

    unsafe fn cast<S: Source + Sync>(
        &mut self,
        index: &Search<S>,
        (probes, count, most): (*const QdProbe, usize, usize),
        found: &mut Batch<Hit<S::Id>>,
        value_of: impl Fn(S::Id) -> u64,
    ) -> Outcome<QdAnswers> {
        self.rays.clear();
        self.spots.clear();
        self.scales.clear();
        for probe in unsafe { array(probes, count, "probes")? } {
            let (query, scale) = probe.prepare()?;
            match query {
                Query::Line(ray) => self.rays.push(ray.take(most)),
                Query::Spot(nearest) => self.spots.push(nearest.take(most)),
            }
            self.scales.push(scale);
        }
        match (&self.rays[..], &self.spots[..]) {
            (rays, []) => self.run(index, rays, found)?,
            ([], spots) => self.run(index, spots, found)?,
            _ => return Err(fail(QD_ERROR_ARGUMENT, "a batch cannot mix nearest probes with others")),
        }
        self.distances.clear();
        for (hits, scale) in found.iter().zip(&self.scales) {
            self.distances.extend(hits.iter().map(|hit| scale.outward(hit.distance)));
        }
        Ok(QdAnswers { distances: self.distances.as_ptr(), ..self.list(found, |hit| value_of(hit.id)) })
    }
}

/// Runs a batch on an object, and tells C where the answers are.
unsafe fn answer<O: Object>(
    object: Option<&O>,
    batch: *mut QdBatch,
    answers: Option<&mut MaybeUninit<QdAnswers>>,
    find: impl FnOnce(&O::Index, &mut Runner, &mut Typed) -> Outcome<QdAnswers>,
) -> QdStatus {
    QdBatch::edit(unsafe { batch.as_ref() }, |runner, typed| {
        let out = required(answers, "answers")?.write(QdAnswers::default());
        required(object, O::NAME)?
            .guarded()
            .read(|index| find(index, runner, typed).map(|found| *out = found))
    })
}

/// Makes a batch, with the default options.
#[unsafe(export_name = symbol!("batch_create"))]
pub extern "C" fn qd_batch_create(batch: Option<&mut MaybeUninit<*mut QdBatch>>) -> QdStatus {
    QdBatch::create(batch)
}

/// Frees a batch.
#[unsafe(export_name = symbol!("batch_destroy"))]
pub unsafe extern "C" fn qd_batch_destroy(batch: *mut QdBatch) -> QdStatus {
    unsafe { QdBatch::destroy(batch) }
}

/// Replaces the options, at any time. `pair_limit` is the most answers to one batch.
#[unsafe(export_name = symbol!("batch_set_options"))]
pub unsafe extern "C" fn qd_batch_set_options(batch: *mut QdBatch, options: QdOptions) -> QdStatus {
    QdBatch::edit(unsafe { batch.as_ref() }, |runner, typed| {
        runner.workers = options.workers()?;
        typed.ids.set_limit(options.limit());
        typed.handles.set_limit(options.limit());
        typed.id_hits.set_limit(options.limit());
        typed.handle_hits.set_limit(options.limit());
        Ok(())
    })
}

/// Finds the proxies that overlap each of `count` boxes, among those of one side whose category has a bit of `mask`.
#[unsafe(export_name = symbol!("broad_query_many"))]
pub unsafe extern "C" fn qd_broad_query_many(
    broad: Option<&QdBroad>,
    windows: *const QdBox,
    count: usize,
    side: u32,
    mask: u64,
    batch: *mut QdBatch,
    answers: Option<&mut MaybeUninit<QdAnswers>>,
) -> QdStatus {
    unsafe {
        answer(broad, batch, answers, |phase, runner, typed| {
            runner.query(&phase.among(side_of(side)?, mask), (windows, count), &mut typed.handles, |handle| {
                phase[handle]
            })
        })
    }
}

/// Finds the `most` nearest hits of each of `count` probes, among the same. Either all the probes are of
/// `qd_probe_nearest`, or none is.
#[unsafe(export_name = symbol!("broad_cast_many"))]
pub unsafe extern "C" fn qd_broad_cast_many(
    broad: Option<&QdBroad>,
    probes: *const QdProbe,
    count: usize,
    most: usize,
    side: u32,
    mask: u64,
    batch: *mut QdBatch,
    answers: Option<&mut MaybeUninit<QdAnswers>>,
) -> QdStatus {
    unsafe {
        answer(broad, batch, answers, |phase, runner, typed| {
            runner.cast(
                &phase.among(side_of(side)?, mask),
                (probes, count, most),
                &mut typed.handle_hits,
                |handle| phase[handle],
            )
        })
    }
}

/// As `qd_broad_query_many`, in a tree.
#[unsafe(export_name = symbol!("tree_query_many"))]
pub unsafe extern "C" fn qd_tree_query_many(
    tree: Option<&QdTree>,
    windows: *const QdBox,
    count: usize,
    mask: u64,
    batch: *mut QdBatch,
    answers: Option<&mut MaybeUninit<QdAnswers>>,
) -> QdStatus {
    unsafe {
        answer(tree, batch, answers, |tree, runner, typed| match mask {
            // The whole tree copies its ids without looking at them.
            u64::MAX => runner.query(tree, (windows, count), &mut typed.ids, u64::from),
            _ => runner.query(&tree.among(mask), (windows, count), &mut typed.ids, u64::from),
        })
    }
}

/// As `qd_broad_cast_many`, in a tree.
#[unsafe(export_name = symbol!("tree_cast_many"))]
pub unsafe extern "C" fn qd_tree_cast_many(
    tree: Option<&QdTree>,
    probes: *const QdProbe,
    count: usize,
    most: usize,
    mask: u64,
    batch: *mut QdBatch,
    answers: Option<&mut MaybeUninit<QdAnswers>>,
) -> QdStatus {
    unsafe {
        answer(tree, batch, answers, |tree, runner, typed| {
            runner.cast(&tree.among(mask), (probes, count, most), &mut typed.id_hits, u64::from)
        })
    }
}
