//! The step: turns what was found into events, and only then changes anything.

use quadrille_pool::Handle;

use crate::broad::changes::Changes;
use crate::broad::departures;
use crate::broad::live::LivePairs;
use crate::broad::phase::Phase;
use crate::broad::proxy::Stage;
use crate::broad::state::Proxies;
use crate::geometry::bounds::Bounds;
use crate::geometry::space::{Space, precompiled};
use crate::support::buffer::refill;
use crate::support::error::Error;
use crate::support::prefetch::prefetch;
use crate::support::workers::Workers;

/// How many events ahead their proxies are fetched.
const AHEAD: usize = 8;

/// A step has three parts, so that the caller's predicate can be lent the whole broad phase in the second.
impl<B: Space, T> Phase<B, T> {
    /// Finds the pairs that may begin and end.
    #[inline]
    pub fn find_changes(&mut self, workers: Workers, changes: &mut Changes) -> Result<(), Error> {
        precompiled!(Proxies::find_changes as fn(&mut Proxies<B>, Workers, &mut Changes) -> Result<(), Error>)(
            self.proxies_mut(),
            workers,
            changes,
        )
    }

    /// Lets `allow` turn down pairs that would begin.
    pub fn sift_changes(&self, changes: &mut Changes, mut allow: impl FnMut(Handle, Handle) -> bool) {
        let records = &self.proxies().records;
        changes.arrivals.retain(|key| {
            // An index is in range, but not checking that spares the look-up where `allow` does not need it.
            let [a, b] = key
                .members()
                .map(|index| records.get(index as usize).map_or(Handle::DANGLING, |record| record.handle));
            allow(a, b)
        });
    }

    /// Makes the changes, unless that would pass their limit.
    pub fn commit_changes(&mut self, changes: &mut Changes) -> Result<(), Error> {
        let limit = changes.pair_limit();
        if self.proxies().pair_count() + changes.arrivals.len() - changes.departures.len() > limit {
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

impl Changes {
    fn pair_limit(&self) -> usize {
        self.limit.min(LivePairs::MOST)
    }
}

impl<B: Space> Proxies<B> {
    fn find_changes(&mut self, workers: Workers, changes: &mut Changes) -> Result<(), Error> {
        changes.clear();
        if self.changed.is_empty() {
            changes.arrivals.clear();
            changes.departures.clear();
            return Ok(());
        }
        changes.arrivals.set_limit(changes.pair_limit());
        // In boxes of the collision pass: a lone change is the work of many, up to a full pass.
        let workers = workers.for_boxes((12 * self.changed.len()).min(self.records.len()));
        let Changes { arrivals, departures, work, .. } = changes;
        let mut finder = self.finder.take().unwrap_or_default();
        *work = finder.find(workers, self, arrivals)?;
        self.finder = Some(finder);
        departures::find(workers, self, departures)?;

        // Sorting by handle makes the events independent of the trees' shapes.
        let workers = workers.for_boxes(8 * arrivals.len().min(departures.len()));
        let sorts: [&mut (dyn FnMut() + Send); 2] =
            [&mut || arrivals.sort_unstable(), &mut || departures.sort_unstable_by_key(|&(key, _)| key)];
        workers.run(sorts.into_iter(), |sort| sort());
        Ok(())
    }

    fn commit(&mut self, Changes { began, ended, arrivals, departures, .. }: &mut Changes) {
        // Only a pair that was decided anew can be among both, and it goes on.
        let is_renewed = |index: u32| !self.motions[index as usize].before.is_ordered();
        if self.changed.iter().any(|&index| is_renewed(index) && self.live.of(index).next().is_some()) {
            let mut rest = &mut departures[..];
            arrivals.retain(|&key| {
                let passed = rest.iter().take_while(|&&(other, _)| other < key).count();
                rest = &mut core::mem::take(&mut rest)[passed..];
                rest.first_mut().filter(|(other, _)| *other == key).map(|(_, id)| *id = u32::MAX).is_none()
            });
            departures.retain(|&(_, id)| id != u32::MAX);
        }

        // Ids are given out before any is freed, so none means two pairs in one step.
        refill(began, |began| {
            began.extend(arrivals.iter().enumerate().map(|(at, key)| {
                if let Some(later) = arrivals.get(at + AHEAD) {
                    later.members().into_iter().for_each(|index| prefetch(&self.records, index as usize));
                }
                let id = self.live.add(key.members());
                self.pair(id, key.members())
            }));
        });
        refill(ended, |ended| {
            ended.extend(departures.iter().enumerate().map(|(at, &(key, id))| {
                if let Some(&(later, id)) = departures.get(at + AHEAD) {
                    later.members().into_iter().for_each(|index| prefetch(&self.records, index as usize));
                    self.live.prefetch(id);
                }
                self.live.remove(id, key.members());
                self.pair(id, key.members())
            }));
        });

        for index in self.changed.drain(..).map(|index| index as usize) {
            self.stamps.touch(index);
            let record = &mut self.records[index];
            record.changed = false;
            if record.stage == Stage::New {
                record.stage = Stage::Stepped;
            }
            self.motions[index].before = self.motions[index].now;
        }
    }
}
