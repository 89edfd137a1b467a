//! The collision pass: all overlapping pairs, collected or visited, and the neighbours of each entity.

mod hits;
pub(crate) mod kernel;
pub(crate) mod list;
pub(crate) mod neighbors;
mod packet;
pub(crate) mod pass;
mod shortlist;
pub(crate) mod sweep;
mod visitors;
