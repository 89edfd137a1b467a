//! The face under test. Tests are written with the root's names, and take them from `super::face`.

pub use quadrille::*;

pub type Float = f32;
pub const AXES: usize = 2;

/// Compiles the modules once more for each of the other faces. Those after `flat:` need two axes, and those after
/// `solid:` three.
#[allow(unused_macros, reason = "some tests run on the root alone")]
macro_rules! on_other_faces {
    (every: { $($every:item)* } flat: { $($flat:item)* } $(solid: { $($solid:item)* })?) => {
        #[cfg(feature = "3d")]
        on_other_faces!(@solid d3, f32, $($every)* $($($solid)*)?);
        #[cfg(all(feature = "3d", feature = "f64"))]
        on_other_faces!(@solid d3_f64, f64, $($every)* $($($solid)*)?);

        #[cfg(feature = "f64")]
        #[path = "."]
        mod d2_f64 {
            mod face {
                pub use quadrille::d2_f64::*;
                pub type Float = f64;
                pub const AXES: usize = 2;
            }
            $($every)*
            $($flat)*
        }
    };
    (@solid $face:ident, $float:ty, $($module:item)*) => {
        #[path = "."]
        mod $face {
            #[allow(unused_imports, reason = "not every test uses every name")]
            mod face {
                pub use quadrille::$face::*;
                pub use quadrille::$face::{
                    LinearOctree as LinearQuadtree, Octree as Quadtree, SavedOctree as SavedQuadtree,
                    Sphere as Circle,
                };
                pub type Float = $float;
                pub const AXES: usize = 3;
            }
            $($module)*
        }
    };
}
