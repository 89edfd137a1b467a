//! The face that is fuzzed, chosen by this crate's features, under the names that the tests use.

#![allow(unused_imports, reason = "not every target uses every name")]

#[cfg(not(any(feature = "3d", feature = "f64")))]
use quadrille as chosen;
#[cfg(all(not(feature = "3d"), feature = "f64"))]
use quadrille::d2_f64 as chosen;
#[cfg(all(feature = "3d", not(feature = "f64")))]
use quadrille::d3 as chosen;
#[cfg(all(feature = "3d", feature = "f64"))]
use quadrille::d3_f64 as chosen;

pub use self::chosen::*;
#[cfg(feature = "3d")]
pub use self::chosen::{
    LinearOctree as LinearQuadtree, Octree as Quadtree, SavedOctree as SavedQuadtree, Sphere as Circle,
};

#[cfg(not(feature = "f64"))]
pub type Float = f32;
#[cfg(feature = "f64")]
pub type Float = f64;
pub const AXES: usize = if cfg!(feature = "3d") { 3 } else { 2 };
