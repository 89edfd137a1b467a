//! The other libraries, one a file, each driven the fastest way that we found.

pub mod broccoli;
pub mod packed;
pub mod parry;
