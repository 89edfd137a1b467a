//! A broad phase: a quadtree, and in 3D an octree, in flat arenas, with a SIMD, parallel collision pass.
//!
//! ```
//! use quadrille::{Aabb, LinearQuadtree, Pairs};
//!
//! let boxes = [Aabb::new([0.0, 0.0], [2.0, 2.0]), Aabb::new([1.0, 1.0], [3.0, 3.0])];
//! let (mut tree, mut pairs) = (LinearQuadtree::new(), Pairs::new());
//!
//! // Every frame:
//! tree.refresh(&boxes)?;
//! tree.pairs(&mut pairs)?;
//! assert_eq!(pairs[..], [[0, 1]]);
//! # Ok::<(), quadrille::Error>(())
//! ```
//!
//! Boxes are closed, so touching is overlap. Answers are exact and appear once each, in an order that is the
//! same on every thread count and CPU. There are no world bounds and nothing to tune.
//!
//! The page `guide` teaches the two trees and every query, and `engine` the broad phase.
//!
//! # Faces
//!
//! One core serves two and three axes, in `f32` and `f64`. Calls have the same names in all four faces, so a
//! program moves from one to another by its `use` line. The examples on every page are those of the root.
//!
//! | path | feature | axes, float | trees | its own shapes |
//! |---|---|---|---|---|
//! | `quadrille` | | 2, `f32` | [`LinearQuadtree`], [`Quadtree`], `SavedQuadtree` | [`Circle`], [`Polygon`] |
//! | `quadrille::d3` | `3d` | 3, `f32` | `LinearOctree`, `Octree`, `SavedOctree` | `Sphere`, `Frustum` |
//! | `quadrille::d2_f64` | `f64` | 2, `f64` | as at the root | as at the root |
//! | `quadrille::d3_f64` | both | 3, `f64` | as in `d3` | as in `d3` |
//!
//! # Other features
//!
//! - `parallel` (default): the `par_` calls, which run in the caller's rayon pool.
//! - `std` (default): picks the SIMD level at run time. Without it the crate needs only `alloc`.
//! - `glam`, `mint`: their points convert to boxes, and are regions.
//! - `serde`: saves and loads [`Quadtree`], [`BroadPhase`], [`Pool`] and the plain types that they take and give.

#![no_std]
#![forbid(unsafe_code)]
#![allow(clippy::duplicate_mod, reason = "each face compiles the same files with its own axes and float")]
#![allow(clippy::needless_range_loop, reason = "kernels index several arrays by one axis, row or lane")]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

// The layers, each of which uses only those before it.
mod support;

mod lanes;

mod geometry;

mod storage;

mod build;
mod edit;

mod pairs;
mod query;

mod trees;

mod broad;

mod face;

pub use d2::*;
pub use face::generic;
pub use face::generic::{Part, Query, Search, Source, WholeTree};
pub use face::shared::*;
#[cfg(feature = "parallel")]
#[doc(hidden)]
pub use support::rehearsal::share_all_work;

#[path = "face"]
mod d2 {
    mod polygon;
    pub use self::polygon::Polygon;

    crate::face::face! {
        space: d2 = [f32; 2],
        trees: [LinearQuadtree, Quadtree, SavedQuadtree],
        ball: Circle,
        glam: [Vec2],
        mint: Point2,
    }
}

/// Three axes in `f32`: the octree.
///
/// ```
/// use quadrille::d3::{Aabb, LinearOctree, Pairs, Ray};
///
/// let boxes = [Aabb::new([0.0; 3], [2.0; 3]), Aabb::new([1.0; 3], [3.0; 3])];
/// let (mut tree, mut pairs) = (LinearOctree::new(), Pairs::new());
/// tree.refresh(&boxes)?;
/// tree.pairs(&mut pairs)?;
/// assert_eq!(pairs[..], [[0, 1]]);
/// assert_eq!(tree.closest(Ray::new([-1.0, 0.5, 0.5], [1.0, 0.0, 0.0])).map(|hit| hit.id), Some(0));
/// # Ok::<(), quadrille::Error>(())
/// ```
#[cfg(feature = "3d")]
#[path = "face"]
pub mod d3 {
    mod bound_names;
    mod frustum;
    pub use self::bound_names::*;
    pub use self::frustum::Frustum;
    pub use crate::face::shared::*;

    crate::face::face! {
        space: d3 = [f32; 3],
        trees: [LinearOctree, Octree, SavedOctree],
        ball: Sphere,
        glam: [Vec3, Vec3A],
        mint: Point3,
    }
}

/// Two axes in `f64`, for large worlds, timestamps and fixed point. Coordinates may reach ±1e150.
///
/// ```
/// use quadrille::d2_f64::{Aabb, LinearQuadtree};
///
/// let events = [0.0, 1.0].map(|offset| Aabb::from_point([1_790_000_000_000.0 + offset, 0.0]));
/// assert_eq!(LinearQuadtree::from_boxes(&events)?.any([1_790_000_000_001.0, 0.0]), Some(1));
/// # Ok::<(), quadrille::Error>(())
/// ```
#[cfg(feature = "f64")]
#[path = "face"]
pub mod d2_f64 {
    mod bound_names;
    mod polygon;
    pub use self::bound_names::*;
    pub use self::polygon::Polygon;
    pub use crate::face::shared::*;

    crate::face::face! {
        space: d2_f64 = [f64; 2],
        trees: [LinearQuadtree, Quadtree, SavedQuadtree],
        ball: Circle,
        glam: [DVec2],
        mint: Point2,
    }
}

/// Three axes in `f64`, with the range of [`d2_f64`].
#[cfg(all(feature = "3d", feature = "f64"))]
#[path = "face"]
pub mod d3_f64 {
    mod bound_names;
    mod frustum;
    pub use self::bound_names::*;
    pub use self::frustum::Frustum;
    pub use crate::face::shared::*;

    crate::face::face! {
        space: d3_f64 = [f64; 3],
        trees: [LinearOctree, Octree, SavedOctree],
        ball: Sphere,
        glam: [DVec3],
        mint: Point3,
    }
}

// These two are also pages of the manual. Of two definitions of a link the first counts, so here they lead to items.
/// [engine]: engine
/// [filters]: engine#which-proxies-pair
/// [rollback]: engine#rollback-and-saving
/// [format]: LinearQuadtree::to_bytes
#[cfg(all(any(doc, doctest), feature = "parallel", feature = "3d", feature = "f64"))]
#[doc = ""]
#[doc = include_str!("../docs/guide.md")]
pub mod guide {}

/// [guide]: guide
/// [format]: BroadPhase
#[cfg(all(any(doc, doctest), feature = "parallel", feature = "3d", feature = "f64", feature = "serde"))]
#[doc = ""]
#[doc = include_str!("../docs/engine.md")]
pub mod engine {}
