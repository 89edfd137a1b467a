//! The command as its users run it, in one binary so that it is linked once.

mod command;
mod common;
mod draw;
mod profile;
mod query;
mod solid;
