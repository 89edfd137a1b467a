//! The shapes that a query can search in.

use crate::aabb::{greater, lesser};
use crate::{Aabb, Error};

/// A part of the plane to search in. An [`Aabb`], a point, a [`Circle`] and a [`Polygon`] are regions.
///
/// A tree asks about the boxes around its nodes as well as about stored ones. So a region that overlaps a
/// box must overlap every box around that one, and one that contains a box must contain every box within it.
///
/// ```
/// use quadrille::{Aabb, LinearQuadtree, Region};
///
/// struct Underwater { level: f32 }
///
/// impl Region for Underwater {
///     fn overlaps(&self, aabb: &Aabb) -> bool { aabb.min[1] <= self.level }
///     fn contains(&self, aabb: &Aabb) -> bool { aabb.max[1] <= self.level }
/// }
///
/// let mut tree = LinearQuadtree::new();
/// tree.rebuild(&[[0.0, 3.0], [5.0, -1.0]].map(Aabb::from_point))?;
/// assert_eq!(tree.any(Underwater { level: 0.0 }), Some(1));
/// # Ok::<(), quadrille::Error>(())
/// ```
pub trait Region {
    /// Whether the box has a point in the region.
    fn overlaps(&self, aabb: &Aabb) -> bool;

    /// Whether all of the box is in the region.
    fn contains(&self, aabb: &Aabb) -> bool;

    /// A box around the region. Whatever misses it is ruled out without asking, many boxes at a time.
    fn bounds(&self) -> Aabb {
        Aabb::EVERYWHERE
    }

    /// Whether a stored box is an answer.
    #[doc(hidden)]
    #[inline]
    fn selects(&self, aabb: &Aabb) -> bool {
        self.overlaps(aabb)
    }

    /// Whether the answers are just the boxes that overlap the bounds.
    #[doc(hidden)]
    #[inline]
    fn is_its_bounds(&self) -> bool {
        false
    }
}

/// Makes a region of a type that converts to the box which it covers.
macro_rules! box_region {
    ($shape:ty, $convert:expr) => {
        impl $crate::Region for $shape {
            #[inline]
            fn overlaps(&self, aabb: &Aabb) -> bool {
                Aabb::overlaps(&self.bounds(), aabb)
            }

            #[inline]
            fn contains(&self, aabb: &Aabb) -> bool {
                Aabb::contains(&self.bounds(), aabb)
            }

            #[inline]
            fn bounds(&self) -> Aabb {
                $convert(*self)
            }

            #[inline]
            fn is_its_bounds(&self) -> bool {
                true
            }
        }
    };
}

box_region!(Aabb, core::convert::identity);
box_region!([f32; 2], Aabb::from_point);
#[cfg(feature = "glam")]
box_region!(glam::Vec2, Aabb::from_point);
#[cfg(feature = "mint")]
box_region!(mint::Point2<f32>, Aabb::from_point);

impl<R: Region + ?Sized> Region for &R {
    fn overlaps(&self, aabb: &Aabb) -> bool {
        (**self).overlaps(aabb)
    }

    fn contains(&self, aabb: &Aabb) -> bool {
        (**self).contains(aabb)
    }

    fn bounds(&self) -> Aabb {
        (**self).bounds()
    }

    fn selects(&self, aabb: &Aabb) -> bool {
        (**self).selects(aabb)
    }

    fn is_its_bounds(&self) -> bool {
        (**self).is_its_bounds()
    }
}

/// Finds only the boxes that lie wholly inside a region, as a selection tool does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inside<R>(pub R);

impl<R: Region> Region for Inside<R> {
    fn overlaps(&self, aabb: &Aabb) -> bool {
        self.0.overlaps(aabb)
    }

    fn contains(&self, aabb: &Aabb) -> bool {
        self.0.contains(aabb)
    }

    fn bounds(&self) -> Aabb {
        self.0.bounds()
    }

    fn selects(&self, aabb: &Aabb) -> bool {
        self.0.contains(aabb)
    }
}

/// A disc, with its edge. One with a NaN or a negative radius finds nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Circle {
    /// The middle.
    pub center: [f32; 2],
    /// The distance from the middle to the edge.
    pub radius: f32,
}

impl Circle {
    /// The points within `radius` of `center`.
    pub fn new(center: impl Into<[f32; 2]>, radius: f32) -> Self {
        Self { center: center.into(), radius }
    }

    /// Whether it covers the point that lies so far from the centre on each axis. No square overflows `f64`.
    #[inline]
    fn covers(&self, aabb: &Aabb, offset: impl Fn(f64, f64) -> f64) -> bool {
        let along = |axis: usize| {
            let [center, min, max] = [self.center[axis], aabb.min[axis], aabb.max[axis]].map(f64::from);
            offset(min - center, center - max)
        };
        let (dx, dy, radius) = (along(0), along(1), f64::from(self.radius));
        dx * dx + dy * dy <= radius * radius.abs()
    }
}

impl Region for Circle {
    #[inline]
    fn overlaps(&self, aabb: &Aabb) -> bool {
        self.covers(aabb, |before, after| greater(greater(before, after), 0.0))
    }

    #[inline]
    fn contains(&self, aabb: &Aabb) -> bool {
        // Rounding can cover a box beyond the bounds, which would be found or not by the shape of the tree.
        self.covers(aabb, lesser) && self.bounds().contains(aabb)
    }

    #[inline]
    fn bounds(&self) -> Aabb {
        let (center, radius) = (self.center.map(f64::from), f64::from(self.radius));
        Aabb::from_f64(center.map(|v| v - radius), center.map(|v| v + radius))
    }
}

/// Checking a polygon takes quadratic time.
pub(crate) const MAX_CORNERS: usize = 4096;

/// A convex polygon, with its edges, such as the view of a rotated camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Polygon<V> {
    corners: V,
    bounds: Aabb,
    /// 1 if the inside is to the left of each edge, and -1 if it is to the right.
    winding: f64,
}

impl<V: AsRef<[[f32; 2]]>> Polygon<V> {
    /// The polygon with these corners, in order either way round: an array, a slice or a `Vec`.
    ///
    /// # Errors
    ///
    /// If the outline is not convex to within rounding, a corner is not finite, or there are over 4,096.
    pub fn new(corners: V) -> Result<Self, Error> {
        let points = corners.as_ref().iter().map(|&corner| Aabb::from_point(corner));
        let bounds = points.clone().fold(Aabb::NOWHERE, |bounds, point| bounds.union(&point));
        let finite = points.clone().all(|point| point.is_valid());
        let mut polygon = Self { corners, bounds, winding: 1.0 };
        if finite && polygon.corners.as_ref().len() <= MAX_CORNERS {
            for winding in [1.0, -1.0] {
                polygon.winding = winding;
                if polygon.is_convex() {
                    return Ok(polygon);
                }
            }
        }
        Err(Error::InvalidPolygon)
    }

    /// Whether every corner is on the inner side of every edge, and the outline goes round once. Looking at
    /// its turns would not do: the line of a short edge that points astray cuts far into the rest.
    fn is_convex(&self) -> bool {
        let scale = <[f32; 4]>::from(self.bounds).into_iter().map(f32::abs).fold(0.0, f32::max);
        let length = |step: [f64; 2]| step[0].abs() + step[1].abs();
        let depths = self.edges().flat_map(|(start, step)| {
            let depth =
                move |corner: &[f32; 2]| self.winding * cross(step, minus(corner.map(f64::from), start));
            self.corners.as_ref().iter().map(move |corner| depth(corner) / (length(step) + f64::MIN_POSITIVE))
        });
        let (least, most) =
            depths.fold((0.0, 0.0), |(least, most), depth| (lesser(least, depth), greater(most, depth)));
        let sides = minus(self.bounds.max.map(f64::from), self.bounds.min.map(f64::from));
        // A polygon that is smaller than the rounding must still be taken the right way round.
        -least <= lesser(4.0 * f64::from(f32::EPSILON) * f64::from(scale), 0.5 * most)
            && self.edges().map(|(_, step)| length(step)).sum::<f64>() <= 2.001 * length(sides)
    }

    /// The start of each edge, and the step to its end.
    #[inline]
    fn edges(&self) -> impl Iterator<Item = ([f64; 2], [f64; 2])> + Clone {
        let corners = self.corners.as_ref();
        corners.iter().scan(corners.last(), |previous, corner| {
            let (start, end) = (previous.replace(corner)?.map(f64::from), corner.map(f64::from));
            Some((start, minus(end, start)))
        })
    }

    /// Whether each edge has on its inner side the corner of the box that is deepest, or else shallowest.
    #[inline]
    fn admits(&self, aabb: &Aabb, deepest: bool) -> bool {
        self.edges().fold(true, |inside, (start, step)| {
            let step = step.map(|v| v * self.winding);
            let x = if (step[1] < 0.0) == deepest { aabb.max[0] } else { aabb.min[0] };
            let y = if (step[0] > 0.0) == deepest { aabb.max[1] } else { aabb.min[1] };
            inside & (cross(step, minus([x.into(), y.into()], start)) >= 0.0)
        })
    }
}

impl<V: AsRef<[[f32; 2]]>> Region for Polygon<V> {
    #[inline]
    fn overlaps(&self, aabb: &Aabb) -> bool {
        self.bounds.overlaps(aabb) && self.admits(aabb, true)
    }

    #[inline]
    fn contains(&self, aabb: &Aabb) -> bool {
        self.bounds.contains(aabb) && self.admits(aabb, false)
    }

    fn bounds(&self) -> Aabb {
        self.bounds
    }
}

#[inline]
fn minus(a: [f64; 2], b: [f64; 2]) -> [f64; 2] {
    [a[0] - b[0], a[1] - b[1]]
}

#[inline]
fn cross(a: [f64; 2], b: [f64; 2]) -> f64 {
    a[0] * b[1] - a[1] * b[0]
}
