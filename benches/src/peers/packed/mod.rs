//! packed_spatial_index's Hilbert R-tree, which cannot be edited. One driver is compiled for 2D and for 3D.
//!
//! Its default node size is as fast as any. Pairs are fastest on its scalar index, windows on its SIMD `f32` one.
//! For the other work, several of its layouts race, and the best is shown.

pub const NAME: &str = "packed_spatial_index";

#[path = "."]
pub mod d2 {
    use packed_spatial_index::{Box2D, Index2DBuilder as Builder, Point2D, Ray2D};
    pub use packed_spatial_index::{Index2D as Scalar, SimdIndex2D as Wide, SimdIndex2DF32 as Narrow};
    use quadrille_lab::face::Face;

    use crate::questions::Cast;

    mod layouts;
    pub use layouts::{Confirmed, pairing};

    #[inline]
    pub fn window<B: Face>(aabb: &B) -> Box2D {
        let [x, y] = [0, 1].map(|axis| aabb.interval(axis));
        Box2D::new(x[0], y[0], x[1], y[1])
    }

    fn point([x, y, _]: [f32; 3]) -> Point2D {
        Point2D::new(x.into(), y.into())
    }

    fn ray(cast: &Cast) -> Ray2D {
        let [x, y, _] = cast.direction.map(f64::from);
        Ray2D::new(point(cast.origin), x, y, cast.reach.into())
    }
}

#[path = "."]
pub mod d3 {
    use packed_spatial_index::{Box3D, ClipSpaceZ, Frustum3D, Index3DBuilder as Builder, Point3D, Ray3D};
    pub use packed_spatial_index::{Index3D as Scalar, SimdIndex3D as Wide, SimdIndex3DF32 as Narrow};
    use quadrille_lab::face::Face;

    use crate::index::Answers;
    use crate::questions::{Cast, View};

    mod layouts;
    pub use layouts::{Confirmed, pairing};

    #[inline]
    pub fn window<B: Face>(aabb: &B) -> Box3D {
        let [x, y, z] = [0, 1, 2].map(|axis| aabb.interval(axis));
        Box3D::new(x[0], y[0], z[0], x[1], y[1], z[1])
    }

    pub fn point([x, y, z]: [f32; 3]) -> Point3D {
        Point3D::new(x.into(), y.into(), z.into())
    }

    pub fn ray(cast: &Cast) -> Ray3D {
        let [x, y, z] = cast.direction.map(f64::from);
        Ray3D::new(point(cast.origin), x, y, z, cast.reach.into())
    }

    fn frustum(view: &View) -> Frustum3D {
        let rows = [0, 1, 2, 3].map(|row| view.camera.map(|column| column[row].into()));
        Frustum3D::from_view_projection(rows, ClipSpaceZ::ZeroToOne)
    }

    macro_rules! culls {
        ($layout:ty, $search:ident) => {
            impl Answers<View> for $layout {
                type Scratch = Vec<usize>;

                fn answer(&self, view: &View, hits: &mut Vec<usize>) -> impl ExactSizeIterator<Item = u32> {
                    self.$search(&frustum(view), hits);
                    hits.iter().map(|&id| id as u32)
                }
            }
        };
    }

    culls!(Scalar, search_into);
    culls!(Wide, search_region_into);
    culls!(Narrow, search_region_into);
}
