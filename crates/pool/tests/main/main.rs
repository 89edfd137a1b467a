//! The pools, in one binary so that it is linked once.

#![cfg(feature = "alloc")]

mod cases;
mod model;
mod panics;
#[cfg(feature = "serde")]
mod stored;
