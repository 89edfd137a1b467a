//! The editable layout: leaves with room to spare, and nodes and leaves that come from free lists.
//!
//! Each lane has a cell, and every box's key is in the cell of each lane above it. That keeps the tree as good as
//! a fresh one, however it is edited. The boxes of nodes and leaves may be larger than they need be.
//!
//! The editor of a broad phase differs in three ways. It holds several trees, one in each lane of its anchor. It keeps a
//! [history](history) of its boxes. And a box may stray: it stays in its leaf for as long as it touches the leaf's cell.

mod batch;
mod copy;
pub(crate) mod editor;
mod filters;
pub(crate) mod history;
mod insert;
mod lanes;
mod movers;
mod rebuild;
mod remove;
mod slots;
mod split;
mod straying;
mod validate;
mod writer;
