//! Finds the live pairs that may be over. It changes nothing.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use crate::broad::live::{FREE, PairKey};
use crate::broad::proxy::Motion;
use crate::broad::state::Proxies;
use crate::geometry::space::Space;
use crate::pairs::list::Pairs;
use crate::support::error::Error;
use crate::support::picks::{CHUNK, Picks};
use crate::support::workers::Workers;

/// All live pairs are looked over if there are at most this many for each proxy that has changed.
const PAIRS_FOR_A_SCAN: usize = 8;
const PAIRS_PER_TASK: usize = 4096;

/// A live pair and its id.
pub(super) type Departure = (PairKey, u32);

pub(super) fn find<B: Space>(
    workers: Workers,
    proxies: &Proxies<B>,
    departures: &mut Pairs<Departure>,
) -> Result<(), Error> {
    let Proxies { live, changed, motions, .. } = proxies;
    departures.set_limit(usize::MAX);
    if live.members.len() > PAIRS_FOR_A_SCAN * changed.len() {
        departures.gather(workers, changed.chunks(CHUNK), |changed, _, out| {
            follow_lists(proxies, changed, out);
            ControlFlow::Continue(())
        })
    } else {
        departures.gather(
            workers,
            live.members.chunks(PAIRS_PER_TASK).enumerate(),
            |(task, members), _, out| {
                scan(motions, members, task * PAIRS_PER_TASK, out);
                ControlFlow::Continue(())
            },
        )
    }
}

/// Adds the departures among the pairs of some changed proxies to `out`.
fn follow_lists<B: Space>(proxies: &Proxies<B>, changed: &[u32], out: &mut Vec<Departure>) {
    let Proxies { live, motions, records, .. } = proxies;
    live.rounds::<CHUNK>(changed, |ids, sides| {
        let members = |at: usize| live.members[ids[at] as usize];
        let over = Picks::of(ids.len(), |at| is_over(motions, members(at)));
        // A pair of two changed proxies is left to the lower.
        let ours = over.iter().filter(|&at| sides[at] == 0 || !records[members(at)[0] as usize].changed);
        out.extend(ours.map(|at| (PairKey::new(members(at)), ids[at])));
    });
}

/// Adds the departures among the pairs with the ids from `first` on to `out`.
fn scan<B: Space>(motions: &[Motion<B>], members: &[[u32; 2]], first: usize, out: &mut Vec<Departure>) {
    for (members, first) in members.chunks(CHUNK).zip((first..).step_by(CHUNK)) {
        let over = Picks::of(members.len(), |at| is_over(motions, members[at]));
        out.extend(over.iter().map(|at| (PairKey::new(members[at]), (first + at) as u32)));
    }
}

#[inline(always)]
fn is_over<B: Space>(motions: &[Motion<B>], members: [u32; 2]) -> bool {
    // A free id reads the last proxy, so that nothing branches on it.
    let [a, b] = members.map(|index| &motions[(index as usize).min(motions.len() - 1)]);
    !a.stays_with(b) & (members != FREE)
}
