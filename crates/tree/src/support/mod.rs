//! What every layer needs: errors, limits, buffers, and the seam between the algorithms and threads.

pub(crate) mod aligned;
pub(crate) mod budget;
pub(crate) mod buffer;
pub(crate) mod deal;
pub(crate) mod error;
#[cfg(feature = "serde")]
pub(crate) mod exact_text;
pub(crate) mod heap;
pub(crate) mod limits;
pub(crate) mod lists;
#[cfg(feature = "parallel")]
pub(crate) mod parallel_for;
pub(crate) mod picks;
pub(crate) mod prefetch;
#[cfg(feature = "parallel")]
pub(crate) mod rehearsal;
#[cfg(feature = "parallel")]
mod round;
#[cfg(feature = "parallel")]
mod threads;
pub(crate) mod visitor;
pub(crate) mod work;
pub(crate) mod workers;
