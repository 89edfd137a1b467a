//! Quadrille's laboratory: simulations, textbook layouts to compare it with, cache measurement and pictures.

#[cfg(feature = "profile")]
pub mod draft;
pub mod draw;
pub mod face;
pub mod input;
pub mod layouts;
#[cfg(feature = "profile")]
pub mod profile;
pub mod query;
pub mod simulations;
