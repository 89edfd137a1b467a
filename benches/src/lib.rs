//! The race of Quadrille against other spatial indexes.
//!
//! A [`Plan`](plan::Plan) gives the face and the cases. Each of the [`suites`] enters its contenders in a
//! [`race`](race::race) for every case, and adds the result to a [`Table`](table::Table).

// Only the calls into Box2D, Embree and PhysX and the counting allocator need it.
#![deny(unsafe_code)]
#![allow(clippy::duplicate_mod, reason = "one driver serves the crates of a peer for each face")]

mod asker;
mod bullet_hell;
mod crowd;
pub mod digest;
mod engine;
mod entrants;
mod field;
mod heap;
mod index;
mod model;
mod ours;
mod peers;
pub mod plan;
mod questions;
pub mod race;
pub mod suites;
pub mod table;
mod traces;
mod work;

/// A box as the scenes give it, in three axes: its minima, and then its maxima.
pub type Solid = [f32; 6];
