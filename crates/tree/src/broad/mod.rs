//! The broad phase that an engine links: proxies in, and the pairs that began and ended out.
//!
//! The tree remembers where each box was at the last step. A pair begins or ends just if its boxes overlap at one of
//! the two times, so one search finds the events and nothing else:
//!
//! ```text
//! update:  check each move, and store its box                                  moves.rs
//!          write the boxes into their leaves, and fit the nodes above          edit/movers.rs
//! step:    for each box that moved, test what it reaches, now and earlier      search.rs, busy.rs, movers.rs
//!          look over the pairs of the proxies whose leaves cannot tell         search.rs
//!          sort the events by handle, and find the ids of the pairs that end   events.rs
//!          ask the predicate, and check the limit                              step.rs
//!          only then: give out ids, update the lists, and forget the past      step.rs, live.rs
//! ```

mod busy;
pub(crate) mod changes;
pub(crate) mod copy;
mod events;
mod finds;
mod layers;
mod live;
mod movement;
mod movers;
mod moves;
pub(crate) mod phase;
pub(crate) mod proxy;
mod search;
pub(crate) mod selection;
pub(crate) mod state;
mod step;
#[cfg(feature = "serde")]
mod stored;
