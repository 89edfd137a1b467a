//! The bulk builder: it sorts boxes into the trie, packs the trie into nodes, and fills those with boxes.

pub(crate) mod builder;
pub(crate) mod layers;
mod morton;
pub(crate) mod pack;
mod partition;
pub(crate) mod refit;
mod sort;
mod survey;
