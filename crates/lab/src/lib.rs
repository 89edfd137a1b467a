//! Quadrille's laboratory: simulations, textbook layouts to compare it with, cache measurement and pictures.

pub mod draw;
pub mod layouts;
#[cfg(feature = "profile")]
pub mod profile;
pub mod simulations;
