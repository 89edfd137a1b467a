//! The library as its users see it, in one binary so that it is linked once.

#![allow(
    clippy::duplicate_mod,
    clippy::unnecessary_cast,
    clippy::useless_conversion,
    reason = "files serve every face"
)]

#[macro_use]
mod face;

mod brute;
mod common;
mod forgery;
mod fuse;
mod layouts;

mod aabb;
mod cases;
mod container;
mod cutoff;
mod distances;
mod edits;
mod entering;
#[cfg(all(feature = "3d", feature = "f64"))]
mod faces;
#[cfg(target_arch = "x86_64")]
mod float_mode;
mod history;
mod layers;
mod linear;
mod memory;
mod panics;
#[cfg(feature = "parallel")]
mod parallel;
#[cfg(feature = "parallel")]
mod parallel_panics;
mod pinned;
mod polygons;
mod probes;
mod regions;
mod saved;
mod search;
mod soak;
mod sums;
mod walking;

on_other_faces! {
    every: {
        mod brute;
        #[allow(dead_code, reason = "the root's own tests use the rest")]
        mod common;
        mod forgery;
        mod layouts;

        mod cases;
        mod cutoff;
        mod distances;
        mod edits;
        mod entering;
        mod layers;
        mod linear;
        mod panics;
        #[cfg(feature = "parallel")]
        mod parallel;
        #[cfg(feature = "parallel")]
        mod parallel_panics;
        mod probes;
        mod regions;
        mod saved;
        mod search;
        mod soak;
        mod sums;
        mod walking;
    }
    flat: {
        mod polygons;
    }
    solid: {
        mod frustums;
    }
}
