//! Boxes, the cells that they are sorted into, and the shapes that queries search with.

pub(crate) mod ball;
pub(crate) mod block;
pub(crate) mod bounds;
#[cfg(feature = "3d")]
pub(crate) mod camera;
pub(crate) mod cell;
pub(crate) mod entering;
pub(crate) mod grid;
pub(crate) mod inside;
pub(crate) mod key;
pub(crate) mod line;
pub(crate) mod metric;
#[cfg(feature = "3d")]
pub(crate) mod plane;
pub(crate) mod point;
pub(crate) mod polygon;
#[cfg(feature = "3d")]
pub(crate) mod polyhedron;
pub(crate) mod probe;
pub(crate) mod row_test;
pub(crate) mod space;

/// Makes a module with one space's own plain types, from the files that all the spaces share.
macro_rules! space {
    ($name:ident: [$float:ty; $axes:literal], pairs: $align:ty, glam: [$($glam:ident),*], mint: $mint:ident) => {
        #[path = "plain"]
        pub(crate) mod $name {
            pub(crate) mod aabb;
            mod convert;
            pub(crate) mod hit;

            type Float = $float;
            type PairAlignment = $align;
            const AXES: usize = $axes;

            impl aabb::Aabb {
                #[inline(always)]
                fn entry<T: super::space::PerSpace>() -> T::Entry<Self> {
                    T::$name()
                }
            }

            convert::corners!([$float; $axes]);
            $(#[cfg(feature = "glam")]
            convert::corners!(glam::$glam);)*
            #[cfg(feature = "mint")]
            convert::corners!(mint::$mint<$float>);
        }
    };
}

space!(d2: [f32; 2], pairs: u8, glam: [Vec2], mint: Point2);
#[cfg(feature = "3d")]
space!(d3: [f32; 3], pairs: super::space::CacheLine, glam: [Vec3, Vec3A], mint: Point3);
#[cfg(feature = "f64")]
space!(d2_f64: [f64; 2], pairs: super::space::CacheLine, glam: [DVec2], mint: Point2);
#[cfg(all(feature = "3d", feature = "f64"))]
space!(d3_f64: [f64; 3], pairs: u8, glam: [DVec3], mint: Point3);
