//! The broad phase that an engine links: proxies in, and the pairs that began and ended out.
//!
//! Each proxy keeps its box of the last step beside its current one. Two boxes that overlapped then have been
//! decided, so a step never looks a pair up.

mod arrivals;
pub(crate) mod changes;
mod copy;
mod departures;
mod few;
mod group;
mod live;
mod movement;
pub(crate) mod phase;
pub(crate) mod proxy;
pub(crate) mod selection;
pub(crate) mod state;
mod step;
#[cfg(feature = "serde")]
mod stored;
