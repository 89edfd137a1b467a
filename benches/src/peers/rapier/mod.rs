//! rapier is a crate for each number of axes, both with the same names, so one driver is compiled for each.

macro_rules! driver {
    ($face:ident, $library:ident, $Aabb:ty) => {
        #[path = "."]
        pub mod $face {
            use $library as library;
            type Ours = $Aabb;
            const NAME: &str = stringify!($library);

            mod broad;
            #[allow(unused_imports, reason = "only 3D has traces")]
            pub use broad::{MARGINS, race_crowd, race_steps};
        }
    };
}

driver!(d2, rapier2d, quadrille::Aabb);
driver!(d3, rapier3d, quadrille::d3::Aabb);
