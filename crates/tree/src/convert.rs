//! Boxes from plain arrays, and from the vectors of other crates.

use crate::Aabb;

/// `[min_x, min_y, max_x, max_y]`.
impl From<[f32; 4]> for Aabb {
    #[inline]
    fn from(row: [f32; 4]) -> Self {
        bytemuck::cast(row)
    }
}

impl From<Aabb> for [f32; 4] {
    #[inline]
    fn from(aabb: Aabb) -> Self {
        bytemuck::cast(aabb)
    }
}

/// Converts a point to a box, and `[min, max]` to a box and back.
macro_rules! corners {
    ($point:ty) => {
        impl From<$point> for Aabb {
            #[inline]
            fn from(point: $point) -> Self {
                Self::from_point(point)
            }
        }

        impl From<[$point; 2]> for Aabb {
            #[inline]
            fn from([min, max]: [$point; 2]) -> Self {
                Self::new(min.into(), max.into())
            }
        }

        impl From<Aabb> for [$point; 2] {
            #[inline]
            fn from(aabb: Aabb) -> Self {
                [aabb.min.into(), aabb.max.into()]
            }
        }
    };
}

corners!([f32; 2]);
#[cfg(feature = "glam")]
corners!(glam::Vec2);
#[cfg(feature = "mint")]
corners!(mint::Point2<f32>);
