//! The other libraries, one a file, each driven the fastest way that we found.

pub mod box2d;
pub mod box2d_steps;
pub mod broccoli;
pub mod cell_list;
#[cfg(feature = "embree")]
pub mod embree;
pub mod kiddo;
pub mod layer_grid;
pub mod obvhs;
pub mod packed;
pub mod parry;
#[cfg(feature = "physx")]
pub mod physx;
pub mod rapier;
pub mod rstar;
pub mod scan;
pub mod static_aabb;
