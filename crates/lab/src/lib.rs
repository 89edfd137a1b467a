//! Quadrille's laboratory: simulations, textbook layouts to compare it with, cache measurement and pictures.

pub mod layouts;
pub mod simulations;
