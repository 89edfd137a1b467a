//! The broad phase as an engine sees it.

#![allow(
    clippy::duplicate_mod,
    clippy::unnecessary_cast,
    clippy::useless_conversion,
    reason = "files serve every face"
)]

#[allow(dead_code, reason = "the tests of the trees use the rest")]
#[path = "../main/common.rs"]
mod common;
#[macro_use]
#[path = "../main/face.rs"]
mod face;
mod world;

mod cases;
mod cost;
mod layers;
mod model;
mod panics;
#[cfg(feature = "parallel")]
mod parallel;
mod recorded;
#[cfg(feature = "serde")]
mod reloaded;
mod snapshots;
#[cfg(feature = "serde")]
mod stored;

on_other_faces! {
    every: {
        #[allow(dead_code, reason = "the tests of the trees use the rest")]
        #[path = "../main/common.rs"]
        mod common;
        mod layers;
        mod model;
        mod panics;
        #[cfg(feature = "serde")]
        mod reloaded;
        mod snapshots;
        mod world;
    }
    flat: {}
}
