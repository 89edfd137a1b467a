//! parry is a crate for each face, all with the same names, so one driver is compiled for each.

macro_rules! driver {
    ($face:ident, $library:ident, $name:literal, $Aabb:ty) => {
        #[path = "."]
        pub mod $face {
            use $library as library;
            type Ours = $Aabb;
            const NAME: &str = $name;

            mod bvh;
            pub use bvh::Parry;
        }
    };
}

driver!(d2, parry2d, "parry2d", quadrille::Aabb);
driver!(d3, parry3d, "parry3d", quadrille::d3::Aabb);
driver!(d2_f64, parry2d_f64, "parry2d-f64", quadrille::d2_f64::Aabb);
driver!(d3_f64, parry3d_f64, "parry3d-f64", quadrille::d3_f64::Aabb);
