//! A 2D broad phase.
