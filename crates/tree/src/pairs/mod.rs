//! The collision pass: all overlapping pairs, collected or visited, and the neighbours of each entity.

mod cutoff;
mod hits;
pub(crate) mod kernel;
pub(crate) mod list;
pub(crate) mod neighbors;
pub(crate) mod overlap;
pub(crate) mod packet;
pub(crate) mod pass;
mod shortlist;
pub(crate) mod signs;
pub(crate) mod surroundings;
pub(crate) mod sweep;
mod visitors;
