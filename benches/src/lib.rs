//! The race of Quadrille against other spatial indexes.
//!
//! A [`Plan`](plan::Plan) gives the cases. Each of the [`suites`] enters its contenders in a
//! [`race`](race::race) for every case, and adds the result to a [`Table`](table::Table).

// Only the calls into Box2D and the counting allocator need it.
#![deny(unsafe_code)]

mod crowd;
pub mod digest;
mod engine;
mod entrants;
mod heap;
mod index;
mod ours;
mod peers;
pub mod plan;
mod questions;
pub mod race;
pub mod suites;
pub mod table;

/// A box as the scenes give it: `[min_x, min_y, max_x, max_y]`.
pub type Rect = [f32; 4];
