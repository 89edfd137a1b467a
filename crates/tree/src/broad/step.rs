//! The step: it finds the events, lets the caller sift them, and only then changes anything.

use core::ops::Range;

use quadrille_pool::Handle;

use crate::broad::changes::{Changes, Pair};
use crate::broad::events::{Events, even_cuts};
use crate::broad::live::{LivePairs, PairKey, PairLists};
use crate::broad::phase::Phase;
use crate::broad::proxy::{Record, handle_at};
use crate::broad::search::Share;
use crate::broad::state::Proxies;
use crate::geometry::space::{Space, precompiled};
use crate::support::budget::Budget;
use crate::support::buffer::{first_parts, resize_with_room, take_front};
use crate::support::deal::MOST_RANGES;
use crate::support::error::Error;
use crate::support::work::Work;
use crate::support::workers::Workers;

/// Searching for one moved proxy costs about as much as this many boxes of the collision pass.
const BOXES_PER_CHANGE: usize = 6;

/// How many moved proxies, or events, make a task.
const CHANGES_PER_TASK: usize = 256;

/// The lists of up to this many pairs stay in the cache from step to step.
const PAIRS_IN_CACHE: usize = 10_000;

/// How many events ahead their lists are fetched.
const AHEAD: usize = 24;

/// A step has three parts, so that the caller's predicate can be lent the whole broad phase in the second.
impl<B: Space, T> Phase<B, T> {
    /// Finds the pairs that may begin, and those that end.
    #[inline]
    pub fn find_changes(&mut self, workers: Workers, changes: &mut Changes) -> Result<(), Error> {
        let find = precompiled!(
            Proxies::find_changes as fn(&mut Proxies<B>, Workers, &mut Changes) -> Result<(), Error>
        );
        find(self.proxies_mut(), workers, changes)
    }

    /// Lets `allow` turn down pairs that would begin, in the order of their handles.
    pub fn sift_changes(&self, changes: &mut Changes, mut allow: impl FnMut(Handle, Handle) -> bool) {
        changes.ranges_mut().iter_mut().for_each(|events| sift(&self.proxies().records, events, &mut allow));
    }

    /// The same, with each range of events in a task.
    #[cfg(feature = "parallel")]
    pub fn par_sift_changes(&self, changes: &mut Changes, allow: impl Fn(Handle, Handle) -> bool + Sync) {
        let (records, workers) = (&self.proxies().records, changes.workers());
        workers.run(changes.ranges_mut().iter_mut(), |events| sift(records, events, &allow));
    }

    /// Makes the changes, unless that would pass their limit.
    pub fn commit_changes(&mut self, changes: &mut Changes) -> Result<(), Error> {
        let limit = changes.pair_limit();
        let [begins, ends] = counts(changes.ranges_mut());
        if self.proxies().pair_count() + begins - ends > limit {
            changes.shrink_to_fit();
            return Err(Error::LimitExceeded { limit });
        }
        // A `Drop` may panic, so this comes before the step is consumed.
        self.drop_reported();
        core::mem::swap(&mut self.reported, &mut self.removed);
        precompiled!(Proxies::commit as fn(&mut Proxies<B>, &mut Changes))(self.proxies_mut(), changes);
        Ok(())
    }
}

fn sift(records: &[Record], events: &mut Events, mut allow: impl FnMut(Handle, Handle) -> bool) {
    events.begins.retain(|key| {
        let [a, b] = key.members();
        allow(handle_at(records, a), handle_at(records, b))
    });
}

/// The number of pairs that begin, and of those that end.
fn counts(ranges: &[Events]) -> [usize; 2] {
    ranges
        .iter()
        .fold([0, 0], |[begins, ends], events| [begins + events.begins.len(), ends + events.ends.len()])
}

/// Into how many tasks a job on so many moved proxies or events is cut.
fn task_count(workers: Workers, changes: usize) -> usize {
    if workers.is_serial() {
        1
    } else {
        changes.div_ceil(workers.grain(CHANGES_PER_TASK)).clamp(1, MOST_RANGES)
    }
}

/// One of `count` even parts of a slice.
fn part<T>(items: &[T], number: usize, count: usize) -> &[T] {
    &items[part_of(items.len(), number, count)]
}

/// The same for the numbers below `len`.
fn part_of(len: usize, number: usize, count: usize) -> Range<usize> {
    let width = len.div_ceil(count);
    len.min(number * width)..len.min((number + 1) * width)
}

impl Changes {
    fn pair_limit(&self) -> usize {
        self.limit.min(LivePairs::MOST)
    }

    fn ranges_mut(&mut self) -> &mut [Events] {
        &mut self.ranges[..self.range_count]
    }

    /// Who works on the ranges of events.
    fn workers(&self) -> Workers {
        #[cfg(feature = "parallel")]
        if self.range_count > 1 {
            return Workers::Parallel;
        }
        Workers::Serial
    }
}

impl<B: Space> Proxies<B> {
    fn find_changes(&mut self, workers: Workers, changes: &mut Changes) -> Result<(), Error> {
        changes.clear();
        if self.trees.history.touched.is_empty() && self.unsettled.is_empty() {
            return Ok(());
        }
        let budget = Budget::new(changes.pair_limit());
        let changed = changes.touched.gather(&self.trees) + self.unsettled.len();
        let workers = workers.for_boxes(BOXES_PER_CHANGE * changed);
        let tasks = task_count(workers, changed);
        let Changes { touched, found, ranges, range_count, work, .. } = changes;
        let share = |task: usize| Share {
            busy: part(&touched.busy, task, tasks),
            quiet: part(&touched.quiet, task, tasks),
            unsettled: part(&self.unsettled, task, tasks),
            pair_ids: part_of(self.live.id_bound(), task, tasks),
        };
        if tasks == 1 {
            let events = &mut first_parts(ranges, 1)[0];
            self.search(&share(0), &budget, events);
            events.match_ends(&self.live);
            (*range_count, *work) = (1, events.work);
        } else {
            let found = first_parts(found, tasks);
            workers.run(found.iter_mut().enumerate(), |(task, events)| {
                self.search(&share(task), &budget, events);
            });
            *work = found.iter().fold(Work::default(), |sum, events| sum.and(events.work));
            if budget.check().is_ok() {
                *range_count = task_count(workers, counts(found).iter().sum());
                let cuts = even_cuts(found, *range_count);
                workers.run(first_parts(ranges, *range_count).iter_mut().enumerate(), |(range, events)| {
                    events.collect(found, [cuts[range], cuts[range + 1]]);
                    events.match_ends(&self.live);
                });
            }
        }
        budget.check().inspect_err(|_| {
            changes.clear();
            changes.shrink_to_fit();
        })
    }

    fn commit(&mut self, changes: &mut Changes) {
        if self.unsettled.iter().any(|&index| self.records[index as usize].is_renewed()) {
            changes.ranges_mut().iter_mut().for_each(Events::cancel_renewals);
        }
        if counts(changes.ranges_mut()) != [0, 0] {
            self.commit_events(changes);
        }
        for index in self.unsettled.drain(..) {
            self.record_stamps.touch(index as usize);
            self.records[index as usize].settle();
        }
        self.far_boxes.clear();
        self.trees.history.settle();
    }

    fn commit_events(&mut self, changes: &mut Changes) {
        let workers = changes.workers();
        let Changes { ranges, range_count, began, ended, lens, .. } = changes;
        let ranges = &ranges[..*range_count];
        let [begins, ends] = counts(ranges);
        let unwritten = Pair { id: 0, a: Handle::DANGLING, b: Handle::DANGLING };
        resize_with_room(began, begins.max(began.len()), unwritten);
        resize_with_room(ended, ends.max(ended.len()), unwritten);

        // Ids are given out before any is freed, so none means two pairs in one step.
        let old_bound = self.live.id_bound();
        self.live.raise_id_bound(old_bound + begins.saturating_sub(self.live.free.len()));
        let LivePairs { lower, upper, free, free_stamps } = &mut self.live;
        let new_ids = NewIds { free, old_bound };
        let (mut began, mut ended, mut first) = (&mut began[..], &mut ended[..], 0);
        let reports = ranges.iter().map(|events| {
            let lists =
                [take_front(&mut began, events.begins.len()), take_front(&mut ended, events.ends.len())];
            first += events.begins.len();
            Task::Report(events, first - events.begins.len(), lists)
        });
        // The lists take longest, so one is the first task and one the last, which different threads start with.
        let tasks = [Task::Relink(lower, 0)].into_iter().chain(reports).chain([Task::Relink(upper, 1)]);
        workers.run(tasks, |task| match task {
            Task::Relink(lists, side) => relink(lists, side, ranges, new_ids),
            Task::Report(events, first, [began, ended]) => {
                report(&self.records, &events.begins, (first..).map(|number| new_ids.get(number)), began);
                report(&self.records, &events.ends, events.ended_ids.iter().copied(), ended);
            }
        });

        free.truncate(free.len().saturating_sub(begins));
        free_stamps.touch_range(free.len()..free.len() + ends);
        ranges.iter().for_each(|events| free.extend_from_slice(&events.ended_ids));
        *lens = [begins, ends];
    }
}

/// A part of the commit.
enum Task<'a> {
    /// Updates the lists of the lower handles, which are side 0, or of the upper ones.
    Relink(&'a mut PairLists, usize),
    /// Writes the pairs that began and ended in one range, after so many that began in earlier ranges.
    Report(&'a Events, usize, [&'a mut [Pair]; 2]),
}

/// The ids for the pairs that begin: the free ones, the last first, and then new ones.
#[derive(Clone, Copy)]
struct NewIds<'a> {
    free: &'a [u32],
    old_bound: usize,
}

impl NewIds<'_> {
    #[inline(always)]
    fn get(&self, number: usize) -> u32 {
        match number.checked_sub(self.free.len()) {
            Some(beyond) => (self.old_bound + beyond) as u32,
            None => self.free[self.free.len() - 1 - number],
        }
    }
}

fn relink(lists: &mut PairLists, side: usize, ranges: &[Events], new_ids: NewIds<'_>) {
    let owner = |key: &PairKey| key.members()[side % 2];
    let (mut number, is_cold) = (0, lists.entries.len() > PAIRS_IN_CACHE);
    for Events { begins, ends, ended_ids, .. } in ranges {
        for (at, (key, &id)) in ends.iter().zip(ended_ids).enumerate() {
            if is_cold && let Some(later) = ends.get(at + AHEAD) {
                lists.prefetch(ended_ids[at + AHEAD], owner(later));
                lists.prefetch_neighbors(ended_ids[at + AHEAD / 2]);
            }
            lists.unlink(id, owner(key));
        }
        for (at, key) in begins.iter().enumerate() {
            if is_cold && let Some(later) = begins.get(at + AHEAD) {
                lists.prefetch(new_ids.get(number + AHEAD), owner(later));
                lists.prefetch_first(owner(&begins[at + AHEAD / 2]));
            }
            lists.link(new_ids.get(number), owner(key), key.members()[1 - side % 2]);
            number += 1;
        }
    }
}

#[inline]
fn report(records: &[Record], keys: &[PairKey], ids: impl Iterator<Item = u32>, out: &mut [Pair]) {
    for ((pair, key), id) in out.iter_mut().zip(keys).zip(ids) {
        let [a, b] = key.members();
        *pair = Pair { id, a: handle_at(records, a), b: handle_at(records, b) };
    }
}
