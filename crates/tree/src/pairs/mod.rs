//! The collision pass: all overlapping pairs, collected or visited, and the neighbours of each entity.

mod cutoff;
mod hits;
pub(crate) mod kernel;
pub(crate) mod list;
pub(crate) mod neighbors;
mod overlap;
mod packet;
pub(crate) mod pass;
mod shortlist;
mod signs;
mod surroundings;
pub(crate) mod sweep;
mod visitors;
