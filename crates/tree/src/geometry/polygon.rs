//! Tests of a box against a convex polygon. Every one rests on the exact orientation of three points.

use robust::{Coord, orient2d};

use crate::geometry::bounds::Bounds;
use crate::geometry::space::Space;
use crate::lanes::float::{FloatExt, greater};
use crate::support::error::Error;
use crate::support::limits::MAX_CORNERS;

/// The exponent to which coordinates are raised.
const LARGE: i32 = 400;

/// What is known of some corners in the plane. They are borrowed anew for each test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hull<B> {
    pub bounds: B,
    outline: Outline,
    /// A power of two that makes its coordinates large, so that their products do not underflow.
    scale: f64,
}

/// A [`Hull`] with its corners.
struct Polygon<'a, B: Space> {
    corners: &'a [B::Point],
    hull: Hull<B>,
}

/// How the corners, taken in order, go round their hull.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Outline {
    Anticlockwise,
    Clockwise,
    /// Rounding has dented it, so its edges are not those of the hull.
    Dented,
}

/// Which corner of a box is tested against a side of the hull.
#[derive(Clone, Copy, PartialEq)]
enum Corner {
    /// The box overlaps the hull if this one is inside every side.
    Innermost,
    /// The box lies in the hull if this one is.
    Outermost,
}

type Point = [f64; 2];

impl<B: Space> Hull<B> {
    /// Refuses corners that are too many, are not valid, or are not convex to within rounding.
    pub fn of(corners: &[B::Point]) -> Result<Self, Error> {
        debug_assert_eq!(B::AXES, 2);
        let points = corners.iter().map(|&corner| B::at(corner));
        if points.len() > MAX_CORNERS || !points.clone().all(|point| point.is_valid()) {
            return Err(Error::InvalidPolygon);
        }
        let bounds = points.fold(B::nowhere(), |bounds, point| bounds.union(&point));
        let largest = (0..B::ROWS).fold(0.0, |largest, row| greater(largest, bounds.row(row).wide().abs()));
        let scale = f64::power_of_two((LARGE - largest.exponent()).clamp(0, f64::BIAS));
        let mut polygon = Polygon { corners, hull: Self { bounds, outline: Outline::Dented, scale } };
        polygon.hull.outline = polygon.find_outline();
        if polygon.follows_its_hull() { Ok(polygon.hull) } else { Err(Error::InvalidPolygon) }
    }

    #[inline]
    pub fn overlaps(self, corners: &[B::Point], aabb: &B) -> bool {
        self.bounds.overlaps(aabb)
            && Polygon { corners, hull: self }.admits(&aabb.intersection(&self.bounds), Corner::Innermost)
    }

    #[inline]
    pub fn contains(self, corners: &[B::Point], aabb: &B) -> bool {
        self.bounds.contains(aabb) && Polygon { corners, hull: self }.admits(aabb, Corner::Outermost)
    }
}

impl<B: Space> Polygon<'_, B> {
    #[inline]
    fn widen(&self, point: B::Point) -> Point {
        [point[0].wide() * self.hull.scale, point[1].wide() * self.hull.scale]
    }

    fn points(&self) -> impl Iterator<Item = Point> + Clone {
        self.corners.iter().map(|&point| self.widen(point))
    }

    fn edges(&self) -> impl Iterator<Item = (Point, Point)> + Clone {
        let last = self.corners.last().copied().map(|point| self.widen(point));
        last.into_iter().chain(self.points()).zip(self.points())
    }

    fn find_outline(&self) -> Outline {
        let mut turns =
            self.edges().flat_map(|(from, to)| self.points().map(move |point| turn(from, to, point)));
        match turns.find(|&turn| turn != 0.0) {
            None => Outline::Anticlockwise,
            Some(first) if turns.any(|turn| turn * first.signum() < 0.0) => Outline::Dented,
            Some(first) if first > 0.0 => Outline::Anticlockwise,
            Some(_) => Outline::Clockwise,
        }
    }

    /// Whether the outline keeps to the rim of the hull and goes round it once, both to within rounding.
    fn follows_its_hull(&self) -> bool {
        let [min, max] = self.hull.bounds.corners().map(|point| self.widen(point));
        let least = B::Float::least_normal().wide() * self.hull.scale;
        let largest = min.iter().chain(&max).fold(least, |largest, v| largest.max(v.abs()));
        let rounding = 4.0 * B::Float::epsilon().wide() * largest;
        let is_deep_inside = |point: Point| {
            self.hull_admits([point.map(|v| v - rounding), point.map(|v| v + rounding)], Corner::Outermost)
        };
        let middle = |(from, to): (Point, Point)| [0, 1].map(|axis| (from[axis] + to[axis]) / 2.0);
        if self.hull.outline == Outline::Dented && self.edges().map(middle).any(is_deep_inside) {
            return false;
        }

        // Measured along the axes, one round of a convex outline is as long as one round of its bounds.
        let length = |(from, to): (Point, Point)| (to[0] - from[0]).abs() + (to[1] - from[1]).abs();
        let count = self.corners.len() as f64;
        let goes_round_once =
            self.edges().map(length).sum::<f64>() <= 2.0 * length((min, max)) + count * rounding;
        // Corners on a line enclose nothing, so their order cannot be wrong.
        let mean = || [0, 1].map(|axis| self.points().map(|point| point[axis]).sum::<f64>() / count);
        goes_round_once || !is_deep_inside(mean())
    }

    /// Whether the given corner of a box, as seen from each side of the hull, is inside that side.
    #[inline]
    fn admits(&self, aabb: &B, corner: Corner) -> bool {
        let [min, max] = aabb.corners().map(|point| self.widen(point));
        if self.hull.outline == Outline::Dented {
            return self.hull_admits([min, max], corner);
        }
        self.edges().all(|(from, to)| {
            let (from, to) = if self.hull.outline == Outline::Clockwise { (to, from) } else { (from, to) };
            // The inside is to the left: toward greater x if the edge falls, and greater y if it runs right.
            let x = if (to[1] < from[1]) == (corner == Corner::Innermost) { max[0] } else { min[0] };
            let y = if (to[0] > from[0]) == (corner == Corner::Innermost) { max[1] } else { min[1] };
            turn(from, to, [x, y]) >= 0.0
        })
    }

    /// [`Self::admits`] without the hull's edges, which a polygon that is `Copy` has no room to store.
    ///
    /// The sides that face down and left all test the same corner of the box. It is inside them all just if the
    /// hull has a point below and to the left of it. Mirroring gives the other three groups of sides.
    fn hull_admits(&self, [min, max]: [Point; 2], corner: Corner) -> bool {
        [[1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].into_iter().all(|signs: Point| {
            let mirror = |point: Point| [point[0] * signs[0], point[1] * signs[1]];
            let pick = |axis: usize| {
                if (signs[axis] > 0.0) == (corner == Corner::Innermost) { max[axis] } else { min[axis] }
            };
            hull_reaches_below_left(self.points().map(mirror), mirror([pick(0), pick(1)]))
        })
    }
}

/// Whether the hull of `points` has a point that is neither above nor to the right of `apex`.
fn hull_reaches_below_left(points: impl Iterator<Item = Point>, apex: Point) -> bool {
    // Of the points to its left and those below it, the one of each that leans farthest toward the others.
    let mut left: Option<Point> = None;
    let mut below: Option<Point> = None;
    for point in points {
        match (point[0] <= apex[0], point[1] <= apex[1]) {
            (true, true) => return true,
            (true, false) if left.is_none_or(|best| turn(apex, best, point) > 0.0) => left = Some(point),
            (false, true) if below.is_none_or(|best| turn(apex, best, point) < 0.0) => below = Some(point),
            _ => {}
        }
    }
    left.zip(below).is_some_and(|(left, below)| turn(left, below, apex) >= 0.0)
}

/// Positive if `point` is to the left of the line from `from` to `to`, and zero if it is on it.
#[inline]
fn turn(from: Point, to: Point, point: Point) -> f64 {
    let coord = |[x, y]: Point| Coord { x, y };
    orient2d(coord(from), coord(to), coord(point))
}
