//! Worlds that move a frame at a time with the tree as their index. The command and the viewer both run them.

mod ball;
mod balls;
mod flock;

use std::time::{Duration, Instant};

pub use balls::{Balls, Frame, PHASES};
pub use flock::{Bird, Flight, Flock};

/// Starts a stopwatch. Each call of the result gives the time since the call before.
fn stopwatch() -> impl FnMut() -> Duration {
    let mut mark = Instant::now();
    move || {
        let start = std::mem::replace(&mut mark, Instant::now());
        mark - start
    }
}
