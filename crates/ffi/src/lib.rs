//! The C interface of Quadrille. The headers in `include` are generated from this crate, comments included.
//!
//! Each face compiles the files of `face` for itself, and exports their functions under a prefix of its own.
//!
//! # Safety
//!
//! Every function trusts C for the same things: a pointer that is not null is to a live object, or to as many
//! elements as its count says, an array to be written overlaps no other, and a callback returns.

// The one contract above covers every function, and their docs become the header's comments.
#![allow(clippy::missing_safety_doc)]
#![allow(
    clippy::duplicate_mod,
    clippy::useless_conversion,
    clippy::unnecessary_cast,
    reason = "files serve every face"
)]

mod status;
mod traps;

mod callbacks;
mod guarded;
mod options;
mod types;
mod version;

pub use self::{callbacks::*, d2::*, options::*, status::*, types::*, version::*};

/// Declares the contents of a face's module, which has named its `library` and its trees.
macro_rules! face {
    ($prefix:literal, [$float:ty; $axes:literal], $($own:ident),*) => {
        /// The name under which this face exports a function.
        macro_rules! symbol {
            ($name:literal) => {
                concat!($prefix, $name)
            };
        }

        type Float = $float;
        const AXES: usize = $axes;

        face!(@modules batch, broad, moves, probe, proxy, region, search, snapshot, step, stored, tree, $($own),*);
    };
    (@modules $($name:ident),*) => {$(
        mod $name;
        pub use self::$name::*;
    )*};
}

#[path = "face"]
mod d2 {
    use quadrille::{self as library, Circle as Ball, LinearQuadtree as LinearTree};

    face!("qd_", [f32; 2], flat, doubles);
}

/// Three axes in floats.
#[cfg(feature = "3d")]
#[path = "face"]
pub mod d3 {
    use quadrille::d3::{self as library, LinearOctree as LinearTree, Sphere as Ball};

    face!("qd_3f32_", [f32; 3], solid, doubles);
}

/// Two axes in doubles.
#[cfg(feature = "f64")]
#[path = "face"]
pub mod d2_f64 {
    use quadrille::d2_f64::{self as library, Circle as Ball, LinearQuadtree as LinearTree};

    face!("qd_2f64_", [f64; 2], flat);
}

/// Three axes in doubles.
#[cfg(all(feature = "3d", feature = "f64"))]
#[path = "face"]
pub mod d3_f64 {
    use quadrille::d3_f64::{self as library, LinearOctree as LinearTree, Sphere as Ball};

    face!("qd_3f64_", [f64; 3], solid);
}
