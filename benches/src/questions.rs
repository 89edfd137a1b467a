//! Windows, rays and nearest queries that follow the data, and what makes two answers to them the same.
//!
//! Libraries break ties differently, so a hit counts by its distance, which is worked out again here in `f64`.
//! They also round differently, so the few questions whose answer rounding could change are never asked.

use packed_spatial_index::{Index2D, Point2D, Ray2D, SimdIndex2DF32};
use quadrille_scenes::Rng;

use crate::Rect;
use crate::index::Index;
use crate::peers::packed;

pub trait Question: Sync + 'static {
    /// Equal for two boxes if either is as good an answer as the other.
    fn merit(&self, boxes: &[Rect], id: u32) -> u64;
}

impl Question for Rect {
    fn merit(&self, _: &[Rect], id: u32) -> u64 {
        id.into()
    }
}

/// Asks for the first box that a ray meets.
#[derive(Clone, Copy)]
pub struct Cast {
    pub origin: [f32; 2],
    /// Of length 1.
    pub direction: [f32; 2],
    /// Beyond every box. Box2D needs a finite ray.
    pub reach: f32,
}

impl Cast {
    /// The slab test for libraries that leave it to their caller: the distance to a box, or `f32::MAX`.
    pub fn slab_test(&self) -> impl Fn(Rect) -> f32 + use<> {
        let (origin, inverse) = (self.origin, self.direction.map(f32::recip));
        // Unlike `f32::min` and `f32::max`, these are one instruction each.
        let min = |a: f32, b: f32| if a < b { a } else { b };
        let max = |a: f32, b: f32| if a > b { a } else { b };
        move |rect| {
            let [x0, y0, x1, y1] =
                std::array::from_fn(|side| (rect[side] - origin[side % 2]) * inverse[side % 2]);
            let entry = max(max(min(x0, x1), min(y0, y1)), 0.0);
            if entry <= min(max(x0, x1), max(y0, y1)) { entry } else { f32::MAX }
        }
    }

    /// The distance to `rect`, or infinity, once the ray is moved `aside` to its left.
    fn distance(&self, rect: &Rect, aside: f64) -> f64 {
        let direction = self.direction.map(f64::from);
        let shift = [-direction[1] * aside, direction[0] * aside];
        let [x0, y0, x1, y1] = [0, 1, 2, 3].map(|side| {
            (f64::from(rect[side]) - f64::from(self.origin[side % 2]) - shift[side % 2]) / direction[side % 2]
        });
        let entry = x0.min(x1).max(y0.min(y1)).max(0.0);
        if entry <= x0.max(x1).min(y0.max(y1)) { entry.abs() } else { f64::INFINITY }
    }
}

impl Question for Cast {
    fn merit(&self, boxes: &[Rect], id: u32) -> u64 {
        self.distance(&boxes[id as usize], 0.0).to_bits()
    }
}

/// Asks for the `k` boxes nearest to a point.
#[derive(Clone, Copy)]
pub struct Near {
    pub point: [f32; 2],
    pub k: usize,
}

impl Near {
    fn distance(&self, rect: &Rect) -> f64 {
        let [dx, dy] = [0, 1].map(|axis| {
            let at = self.point[axis];
            f64::from(at) - f64::from(at.clamp(rect[axis], rect[axis + 2]))
        });
        (dx * dx + dy * dy).sqrt()
    }
}

impl Question for Near {
    fn merit(&self, boxes: &[Rect], id: u32) -> u64 {
        self.distance(&boxes[id as usize]).to_bits()
    }
}

/// Makes endless seeded questions about some boxes, each near one of them.
#[derive(Clone, Copy)]
pub struct Asker<'a> {
    boxes: &'a [Rect],
    /// The diagonal of the world.
    span: f32,
    /// The side of the square about a box's centre in which a question is asked.
    spacing: f32,
    /// More than any library's rounding error in a position.
    blur: f32,
}

impl<'a> Asker<'a> {
    pub fn new(boxes: &'a [Rect]) -> Self {
        let world = boxes.iter().map(|&rect| quadrille::Aabb::from(rect)).reduce(|a, b| a.union(&b));
        let world = Rect::from(world.expect("a case has boxes"));
        let diagonal = (world[2] - world[0]).hypot(world[3] - world[1]);
        let span = if diagonal > 0.0 { diagonal } else { 1.0 };
        let blur = 4.0 * f32::EPSILON * world.iter().fold(span, |largest, side| largest.max(side.abs()));
        let (count, breadth) = (boxes.len() as f32, (world[2] - world[0]).min(world[3] - world[1]));
        // In a world that is one narrow strip, the questions stay near the strip.
        let spacing = (span / count.sqrt()).min(8.0 * breadth.max(span / count));
        Self { boxes, span, spacing, blur }
    }

    /// Squares of one size, which overlap `hits` boxes on average, or as near to that as the boxes allow.
    pub fn windows(self, hits: usize) -> impl Iterator<Item = Rect> + use<'a> {
        const SAMPLE: usize = 256;
        let square = |[x, y]: [f32; 2], half: f32| [x - half, y - half, x + half, y + half];
        let index = SimdIndex2DF32::build(self.boxes);
        let (mut small, mut large) = (self.span * 1e-6, self.span);
        for _ in 0..12 {
            let half = small.sqrt() * large.sqrt();
            let count = |point: [f32; 2]| index.count(packed::box2d(&square(point, half)));
            let found: usize = self.points().take(SAMPLE).map(count).sum();
            *if found < hits * SAMPLE { &mut small } else { &mut large } = half;
        }
        self.points().map(move |point| square(point, large))
    }

    /// Rays in all directions, less those that graze a box or nearly tie. Some start inside a box.
    pub fn casts(self) -> impl Iterator<Item = Cast> + use<'a> {
        let grown = |&rect: &Rect| Rect::from(quadrille::Aabb::from(rect).expanded(self.blur));
        let blurred = Index2D::build(&self.boxes.iter().map(grown).collect::<Vec<_>>());
        let exact = Index2D::build(self.boxes);
        let mut rng = Rng::new(3);
        let cast =
            move |origin: [f32; 2]| Cast { origin, direction: rng.vector(1.0), reach: 2.0 * self.span };
        clear(self.points().map(cast), move |cast| {
            let (ray, blur) = (packed::ray(cast), f64::from(self.blur));
            let Some((hit, distance)) = exact.raycast_closest(ray) else {
                return !blurred.raycast_any(ray);
            };
            let [dx, dy] = cast.direction.map(f64::from);
            let rivals = blurred.raycast(Ray2D::new(packed::point(cast.origin), dx, dy, distance + blur));
            rivals.into_iter().all(|id| {
                cast.merit(self.boxes, id as u32) == cast.merit(self.boxes, hit as u32)
                    && [-blur, blur].iter().all(|&aside| cast.distance(&self.boxes[id], aside).is_finite())
            })
        })
    }

    /// Searches for the `k` nearest, less those whose last place is nearly, but not exactly, tied.
    pub fn nears(self, k: usize) -> impl Iterator<Item = Near> + use<'a> {
        const CLOSE: f64 = 1e-5;
        let index = Index2D::build(self.boxes);
        clear(self.points().map(move |point| Near { point, k }), move |near| {
            let point: Point2D = packed::point(near.point);
            let distance = |id: usize| near.distance(&self.boxes[id]);
            let found = index.neighbors(point, k + 1);
            let Some(&[last, next]) = found.get(k - 1..) else { return true };
            let last = distance(last);
            if distance(next) > last * (1.0 + CLOSE) {
                return true;
            }
            let rivals = index.neighbors_within(point, self.boxes.len(), last * (1.0 + CLOSE));
            rivals.into_iter().map(distance).all(|other| other == last || other < last * (1.0 - CLOSE))
        })
    }

    /// Points, each near some box.
    pub fn points(self) -> impl Iterator<Item = [f32; 2]> + use<'a> {
        let mut rng = Rng::new(2);
        std::iter::repeat_with(move || {
            let rect = self.boxes[rng.below(self.boxes.len())];
            [0, 1].map(|axis| rect[axis].midpoint(rect[axis + 2]) + self.spacing * rng.range(-0.5, 0.5))
        })
    }
}

/// The questions that pass `test`. They end if hardly any do, as among boxes that are tiny for their coordinates.
fn clear<Q>(
    mut questions: impl Iterator<Item = Q>,
    mut test: impl FnMut(&Q) -> bool,
) -> impl Iterator<Item = Q> {
    std::iter::from_fn(move || questions.by_ref().take(1000).find(&mut test))
}

#[cfg(test)]
mod tests {
    use quadrille_scenes::{Scene, oracle};

    use super::*;

    #[test]
    fn windows_hold_about_as_many_boxes_as_asked() {
        let boxes = Scene::Clusters.boxes(3000, 1);
        let windows = Asker::new(&boxes).windows(100).take(500);
        let mean = windows.map(|window| oracle::window(&boxes, window).len()).sum::<usize>() / 500;
        assert!((85..=115).contains(&mean), "{mean}");
    }

    #[test]
    fn only_ties_are_of_equal_merit() {
        let boxes =
            [[2.0, -1.0, 3.0, 1.0], [2.0, -2.0, 4.0, 2.0], [2.5, -1.0, 3.0, 1.0], [2.0, 5.0, 3.0, 6.0]];
        let cast = Cast { origin: [0.0; 2], direction: [1.0, 0.0], reach: 9.0 };
        let near = Near { point: [0.0; 2], k: 1 };
        let merits =
            |question: &dyn Question| [0, 1, 2, 3].map(|id| f64::from_bits(question.merit(&boxes, id)));
        assert_eq!(merits(&cast), [2.0, 2.0, 2.5, f64::INFINITY]);
        assert_eq!(merits(&near), [2.0, 2.0, 2.5, 29.0_f64.sqrt()]);
    }
}
