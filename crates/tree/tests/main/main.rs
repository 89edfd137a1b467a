//! The library as its users see it, in one binary so that it is linked once.

mod common;
mod layouts;

mod aabb;
mod cases;
mod container;
mod edits;
mod linear;
#[cfg(feature = "parallel")]
mod parallel;
mod probes;
mod regions;
mod saved;
mod search;
