//! How a tree lies in memory, and the borrowed view of it that every search runs on.

pub(crate) mod arena;
pub(crate) mod filter;
pub(crate) mod fold;
pub(crate) mod id;
pub(crate) mod leaf;
pub(crate) mod link;
pub(crate) mod node;
pub(crate) mod pages;
pub(crate) mod part;
pub(crate) mod stamps;
pub(crate) mod stats;
pub(crate) mod validate;
pub(crate) mod view;
