//! Finds the overlaps that are new since the last step. It changes nothing.
//!
//! A tree in which most proxies changed is searched whole, by the collision pass. Of any other, the changed
//! proxies are put in a small linear tree, and only that is searched against the rest.
//!
//! How many overlaps a whole search meets in vain is not known beforehand: those of proxies that rest, and those that
//! the filters turn down in leaves that mix layers. So it is tried, and given up once it has wasted what the next
//! way would cost. That is a linear copy of the tree, which keeps its layers apart, and then the changed proxies alone.

use alloc::vec::Vec;
use core::array::from_fn;

use crate::broad::few;
use crate::broad::group::{Context, Group, GroupSearch, Task};
use crate::broad::live::PairKey;
use crate::broad::proxy::{PARTNERS, TREES};
use crate::broad::state::Proxies;
use crate::geometry::space::Space;
use crate::pairs::list::Pairs;
use crate::pairs::sweep::SPARSE;
use crate::storage::filter::Filter;
use crate::support::budget::Budget;
use crate::support::buffer::{refill, reserved};
use crate::support::error::Error;
use crate::support::work::{Tally, Work};
use crate::support::workers::Workers;
use crate::trees::linear::{Linear, Load};

/// A search of all of a tree is tried if one proxy in this many has changed.
const CHANGES_FOR_A_FULL_PASS: usize = 3;
/// Putting a changed proxy in a tree of its own, and searching with it, costs about as much as this many overlaps.
const WASTE_PER_CHANGE: usize = 4;

/// After a step that needed a copy for its layers, this many start with one.
const STEPS_ON_TRUST: u32 = 31;

/// How one tree takes part in a search.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Whole,
    WholeCopy,
    ChangedAlone,
}

/// Some proxies of one tree, and a linear tree of just those.
#[derive(Debug, Default)]
struct Extract<B: Space> {
    members: Vec<u32>,
    boxes: Vec<B>,
    filters: Vec<Filter>,
    tree: Linear<B>,
}

/// Working memory for finding arrivals.
#[derive(Debug, Default)]
pub(super) struct Finder<B: Space> {
    extracts: [Extract<B>; TREES],
    tasks: Vec<Task>,
    steps_on_trust: u32,
}

impl<B: Space> Finder<B> {
    /// Replaces `arrivals` with the overlaps that have not been decided and that the filters allow, in any order.
    pub fn find(
        &mut self,
        workers: Workers,
        proxies: &Proxies<B>,
        arrivals: &mut Pairs<PairKey>,
    ) -> Result<Work, Error> {
        if few::suits(proxies) {
            let mut tally = Tally::default();
            arrivals.gather(workers, [&mut tally].into_iter(), |tally, budget, out| {
                few::find(proxies, tally, budget, out)
            })?;
            return Ok(tally.total());
        }
        self.list_changed(proxies);
        let lens = proxies.trees.each_ref().map(|tree| tree.geometry().len());
        let changes = self.extracts.each_ref().map(|extract| extract.members.len());
        let first: [Way; TREES] = from_fn(|tree| {
            // Against a far larger tree, the search of a resting proxy costs more than it saves.
            let mut partners = PARTNERS.iter().filter(|trees| trees.contains(&tree)).flatten();
            let is_outweighed = partners.any(|&partner| lens[partner] > SPARSE * lens[tree]);
            let is_mostly_changed = !is_outweighed && changes[tree] * CHANGES_FOR_A_FULL_PASS > lens[tree];
            if changes[tree] == lens[tree] || is_mostly_changed { Way::Whole } else { Way::ChangedAlone }
        });
        let second: [Way; TREES] = from_fn(|tree| match first[tree] {
            Way::Whole if proxies.trees[tree].has_filters() => Way::WholeCopy,
            way => way,
        });
        let last: [Way; TREES] =
            from_fn(|tree| if changes[tree] == lens[tree] { second[tree] } else { Way::ChangedAlone });

        let is_trusted = self.steps_on_trust > 0;
        self.steps_on_trust = self.steps_on_trust.saturating_sub(1);
        let mut work = Work::default();
        for (ways, is_worth_a_try) in [(first, first != second && !is_trusted), (second, second != last)] {
            if is_worth_a_try {
                let waste = Budget::new(WASTE_PER_CHANGE * proxies.changed.len());
                work = work.and(self.search(
                    workers,
                    &Context { proxies, waste: Some(&waste) },
                    ways,
                    arrivals,
                )?);
                if waste.check().is_ok() {
                    return Ok(work);
                }
                self.steps_on_trust = if ways == second { 0 } else { STEPS_ON_TRUST };
                self.list_changed(proxies);
            }
        }
        Ok(work.and(self.search(workers, &Context { proxies, waste: None }, last, arrivals)?))
    }

    fn list_changed(&mut self, proxies: &Proxies<B>) {
        self.extracts.iter_mut().for_each(|extract| extract.members.clear());
        for &index in &proxies.changed {
            let record = &proxies.records[index as usize];
            if !record.is_removed() {
                self.extracts[record.tree()].members.push(index);
            }
        }
    }

    fn search(
        &mut self,
        workers: Workers,
        context: &Context<'_, B>,
        ways: [Way; TREES],
        arrivals: &mut Pairs<PairKey>,
    ) -> Result<Work, Error> {
        let mut wholes = context.proxies.trees.each_ref().map(|tree| Group::Tree(tree.arena.borrow()));
        let mut is_whole = [false; TREES];
        let mut changed = [None; TREES];
        for (tree, extract) in
            self.extracts.iter_mut().enumerate().filter(|(_, extract)| !extract.members.is_empty())
        {
            is_whole[tree] = ways[tree] != Way::ChangedAlone;
            match ways[tree] {
                Way::Whole => {}
                Way::WholeCopy => {
                    extract.add_resting(context.proxies, tree);
                    wholes[tree] = extract.build(workers, context.proxies, tree)?;
                }
                Way::ChangedAlone => changed[tree] = Some(extract.build(workers, context.proxies, tree)?),
            }
        }

        let wholes = &wholes;
        let mut searches = [None; 2 * PARTNERS.len()];
        for ([a, b], [search, reverse]) in PARTNERS.into_iter().zip(searches.as_chunks_mut().0) {
            let against = |tree: usize| {
                move |first| GroupSearch { first, second: Some(&wholes[tree]), finds_twice: true }
            };
            if is_whole[a] || is_whole[b] {
                *search = Some(GroupSearch {
                    first: &wholes[a],
                    second: (a != b).then_some(&wholes[b]),
                    finds_twice: false,
                });
            } else {
                *search = changed[a].as_ref().map(against(b));
                *reverse = changed[b].as_ref().filter(|_| a != b).map(against(a));
            }
        }
        refill(&mut self.tasks, |tasks| {
            for (number, search) in searches.iter().enumerate() {
                let parts = search.iter().flat_map(|search| search.sweep().0.tasks());
                tasks.extend(parts.map(|boxes| Task { search: number, boxes, work: Work::default() }));
            }
        });
        arrivals.gather(workers, self.tasks.iter_mut(), |task, budget, out| {
            searches[task.search].iter().try_for_each(|search| search.run(context, task, budget, out))
        })?;
        Ok(self.tasks.iter().fold(Work::default(), |sum, task| sum.and(task.work)))
    }

    pub fn reserved(&self) -> usize {
        let extracts = self.extracts.iter().map(|Extract { members, boxes, filters, tree }| {
            reserved(members)
                + reserved(boxes)
                + reserved(filters)
                + tree.stats().bytes
                + tree.stats().scratch_bytes
        });
        reserved(&self.tasks) + extracts.sum::<usize>()
    }
}

impl<B: Space> Extract<B> {
    /// Adds the proxies of a tree that have not changed.
    fn add_resting(&mut self, proxies: &Proxies<B>, tree: usize) {
        let view = proxies.trees[tree].arena.borrow();
        let len = view.geometry.len();
        view.geometry.walk(|link, _| {
            if link.is_leaf() {
                let indices = view.ids[view.geometry.run(link)].iter().map(|handle| handle.index());
                self.members.extend(indices.filter(|&index| !proxies.records[index as usize].changed));
            }
            self.members.len() < len
        });
    }

    fn build(&mut self, workers: Workers, proxies: &Proxies<B>, tree: usize) -> Result<Group<'_, B>, Error> {
        let members = self.members.iter().map(|&index| index as usize);
        refill(&mut self.boxes, |boxes| {
            boxes.extend(members.clone().map(|index| proxies.motions[index].now))
        });
        let filters = proxies.trees[tree].has_filters().then(|| {
            refill(&mut self.filters, |filters| {
                filters.extend(members.map(|index| proxies.records[index].filter()))
            });
            &self.filters[..]
        });
        self.tree.load(workers, &self.boxes, filters, Load::Rebuild)?;
        Ok(Group::Copy(self.tree.view(), &self.members))
    }
}
