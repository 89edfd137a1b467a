//! Makes endless seeded questions about some boxes, each near one of them.
//!
//! Libraries round differently, so the few questions whose answer rounding could change are never asked.

use std::array::from_fn;
use std::rc::Rc;

use packed_spatial_index::{Index3D, SimdIndex3DF32};
use quadrille::d3::Aabb;
use quadrille_lab::face::Face;
use quadrille_scenes::Rng;

use crate::Solid;
use crate::index::{Answers, Index};
use crate::peers::packed::d3 as referee;
use crate::questions::{Cast, Near, Question, View};

#[derive(Clone)]
pub struct Asker {
    pub boxes: Rc<[Solid]>,
    /// 2 if all the boxes span the same z. The questions then keep to the middle of that.
    axes: usize,
    /// The diagonal of the world.
    span: f32,
    /// The sides of the box about a box's centre in which a question is asked.
    spacing: [f32; 3],
    /// More than any library's rounding error in a position.
    blur: f32,
}

impl Asker {
    pub fn new<B: Face>(boxes: &[B]) -> Self {
        let boxes: Rc<[Solid]> = boxes.iter().map(|aabb| Aabb::from_row(aabb.row()).into()).collect();
        let is_flat = boxes.iter().all(|solid| [solid[2], solid[5]] == [boxes[0][2], boxes[0][5]]);
        let axes = if is_flat { 2 } else { 3 };
        let world = boxes.iter().map(|&solid| Aabb::from(solid)).reduce(|a, b| a.union(&b));
        let world = world.expect("a case has boxes");
        let sides: [f32; 3] =
            from_fn(|axis| if axis < axes { world.max[axis] - world.min[axis] } else { 0.0 });
        let diagonal = sides.into_iter().fold(0.0, f32::hypot);
        let span = if diagonal > 0.0 { diagonal } else { 1.0 };
        let farthest =
            (0..axes).map(|axis| world.min[axis].abs().max(world.max[axis].abs())).fold(span, f32::max);
        let count = boxes.len() as f32;
        // In a world that is one narrow strip or one low layer, the questions stay near that.
        let spacing = match is_flat {
            true => [1.0, 1.0, 0.0]
                .map(|used| used * (span / count.sqrt()).min(8.0 * sides[0].min(sides[1]).max(span / count))),
            false => sides.map(|side| side.min(span / count.cbrt())),
        };
        Self { boxes, axes, span, spacing, blur: 4.0 * f32::EPSILON * farthest }
    }

    fn referee<P: Index<Aabb>>(&self) -> P {
        P::build(bytemuck::cast_slice(&self.boxes))
    }

    /// The size at which a question has `hits` on average, or as near to that as the boxes allow.
    fn size_for<H: Iterator<Item = usize>>(&self, hits: usize, hits_at: impl Fn(f32) -> H) -> f32 {
        let sample = (1_000_000 / hits).clamp(16, 256);
        let (mut small, mut large) = (self.span * 1e-6, self.span);
        for _ in 0..12 {
            let size = small.sqrt() * large.sqrt();
            let found: usize = hits_at(size).take(sample).sum();
            *if found < hits * sample { &mut small } else { &mut large } = size;
        }
        large
    }

    /// Squares or cubes of one size, which overlap about `hits` boxes.
    pub fn windows<B: Face>(&self, hits: usize) -> impl Iterator<Item = B> + use<B> {
        let cube = |center: [f32; 3], half: f32| Aabb::from_center_half_size(center, [half; 3]);
        let index: &SimdIndex3DF32 = &self.referee();
        let half = self.size_for(hits, |half| {
            self.points().map(move |at| index.count(referee::window(&cube(at, half))))
        });
        self.points().map(move |point| B::from_row(cube(point, half).row()))
    }

    /// Cameras that look every way, and see about `hits` boxes.
    pub fn views(&self, hits: usize) -> impl Iterator<Item = View> + use<> {
        let index: &Index3D = &self.referee();
        let count = |view: View| index.answer(&view, &mut Vec::new()).len();
        self.views_up_to(self.size_for(hits, |far| self.views_up_to(far).map(count)))
    }

    fn views_up_to(&self, far: f32) -> impl Iterator<Item = View> + use<> {
        let (mut rng, axes, blur) = (Rng::new(9), self.axes, self.blur);
        self.points().map(move |eye| {
            let ahead @ [x, y, z] = rng.heading(axes);
            let level = x.hypot(y).max(1e-6);
            View::new(
                eye,
                [[y / level, -x / level, 0.0], [-x * z / level, -y * z / level, level], ahead],
                far,
                blur,
            )
        })
    }

    /// Rays in all directions. Some start inside a box.
    pub fn all_casts(&self) -> impl Iterator<Item = Cast> + use<> {
        let (mut rng, axes, reach) = (Rng::new(3), self.axes, 2.0 * self.span);
        self.points().map(move |origin| Cast { origin, direction: rng.heading(axes), reach })
    }

    /// The same, less those that graze a box or nearly tie.
    pub fn casts(&self) -> impl Iterator<Item = Cast> + use<> {
        let Self { boxes, axes, blur, .. } = self.clone();
        let blurred =
            Index3D::build(&Vec::from_iter(boxes.iter().map(|&solid| Aabb::from(solid).expanded(blur))));
        let exact: Index3D = self.referee();
        let shift = move |way: usize| {
            from_fn(|axis| if axis == way / 2 { f64::from([blur, -blur][way % 2]) } else { 0.0 })
        };
        clear(self.all_casts(), move |cast| {
            let Some((hit, distance)) = exact.raycast_closest(referee::ray(cast)) else {
                return !blurred.raycast_any(referee::ray(cast));
            };
            let rivals = blurred.raycast(referee::ray(&Cast { reach: distance as f32 + blur, ..*cast }));
            rivals.into_iter().all(|id| {
                cast.merit(&boxes, id as u32) == cast.merit(&boxes, hit as u32)
                    && (0..2 * axes).all(|way| cast.distance(&boxes[id], shift(way)).is_finite())
            })
        })
    }

    /// Searches for the `k` nearest, less those whose last place is nearly, but not exactly, tied.
    pub fn nears(&self, k: usize) -> impl Iterator<Item = Near> + use<> {
        const CLOSE: f64 = 1e-5;
        let (index, boxes): (Index3D, _) = (self.referee(), self.boxes.clone());
        clear(self.points().map(move |point| Near { point, k }), move |near| {
            let point = referee::point(near.point);
            let distance = |id: usize| near.distance(&boxes[id]);
            let found = index.neighbors(point, k + 1);
            let Some(&[last, next]) = found.get(k - 1..) else { return true };
            let last = distance(last);
            if distance(next) > last * (1.0 + CLOSE) {
                return true;
            }
            let rivals = index.neighbors_within(point, boxes.len(), last * (1.0 + CLOSE));
            rivals.into_iter().map(distance).all(|other| other == last || other < last * (1.0 - CLOSE))
        })
    }

    /// Points, each near some box.
    fn points(&self) -> impl Iterator<Item = [f32; 3]> + use<> {
        let (Self { boxes, axes, spacing, .. }, mut rng) = (self.clone(), Rng::new(2));
        std::iter::repeat_with(move || {
            let solid = boxes[rng.below(boxes.len())];
            let mut offset =
                |axis: usize| if axis < axes { spacing[axis] * rng.range(-0.5, 0.5) } else { 0.0 };
            from_fn(|axis| solid[axis].midpoint(solid[axis + 3]) + offset(axis))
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

#[test]
fn windows_hold_about_as_many_boxes_as_asked() {
    use quadrille_scenes::{Scene, oracle};
    for scene in [Scene::Clusters, Scene::Town] {
        let boxes = scene.solids(3000, 1);
        let windows = Asker::new::<Aabb>(bytemuck::cast_slice(&boxes)).windows::<Aabb>(100).take(500);
        let mean = windows.map(|window| oracle::window(&boxes, window.into()).len()).sum::<usize>() / 500;
        assert!((85..=115).contains(&mean), "{scene}: {mean}");
    }
}
