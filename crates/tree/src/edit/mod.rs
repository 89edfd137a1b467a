//! The editable layout: leaves with room to spare, and nodes and leaves that come from free lists.
//!
//! Each lane has a cell, and every box's key is in the cell of each lane above it. That keeps the tree as good as
//! a fresh one, however it is edited. The boxes of nodes and leaves may be larger than they need be.

mod batch;
mod copy;
pub(crate) mod editor;
mod filters;
mod insert;
mod lanes;
mod rebuild;
mod remove;
mod slots;
mod split;
mod validate;
