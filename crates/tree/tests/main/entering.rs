//! Sweeps that hit only what they run into, and the faces that they meet.

use std::array::from_fn;

use proptest::prelude::*;
use quadrille_scenes::Rng;

use super::common::*;
use super::face::{AXES, Aabb, Float, Ray};
use super::layouts::Trees;

/// How far a body is in a box: the shortest move along an axis that leaves them touching. Below 0 they are apart.
fn depth(body: &Aabb, aabb: &Aabb) -> Float {
    (0..AXES)
        .map(|i| (body.max[i] - aabb.min[i]).min(aabb.max[i] - body.min[i]))
        .fold(Float::INFINITY, Float::min)
}

fn moved(body: &Aabb, direction: Point, time: Float) -> Aabb {
    body.translated(direction.map(|speed| speed * time))
}

/// Plays the move in steps of 1/32, on which everything that whole numbers can make happen falls exactly.
fn played(body: &Aabb, direction: Point, aabb: &Aabb) -> Option<Float> {
    let depth_at = |step: u16| depth(&moved(body, direction, Float::from(step) / 32.0), aabb);
    if depth_at(0) > 0.0 {
        return (depth_at(1) > depth_at(0)).then_some(0.0);
    }
    (0..32 * 16).find(|&step| depth_at(step + 1) > 0.0).map(|step| Float::from(step) / 32.0)
}

fn whole_box(rng: &mut Rng, least_size: usize) -> Aabb {
    let position: Point = from_fn(|_| rng.below(9) as Float - 4.0);
    Aabb::from_position_size(position, from_fn(|_| (least_size + rng.below(4)) as Float))
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn a_sweep_enters_what_it_is_later_inside(seed: u64) {
        let mut rng = Rng::new(seed);
        let boxes = Vec::from_iter((0..70).map(|_| whole_box(&mut rng, 0)));
        let (trees, body) = (Trees::of(&boxes), whole_box(&mut rng, 1));
        let direction: Point = from_fn(|_| [0.0, -0.0, 1.0, -1.0, 2.0, -4.0][rng.below(6)]);
        let sweep = Ray::sweep(body, direction).entering();
        let mut expected = Vec::from_iter((0..70).filter_map(|id| Some((played(&body, direction, &boxes[id])?, id as u32))));
        let faces_met = |time: Float, aabb: &Aabb| {
            let there = moved(&body, direction, time);
            let depths = (0..AXES).flat_map(|i| [(i, there.max[i] - aabb.min[i]), (i, aabb.max[i] - there.min[i])]);
            Vec::from_iter(depths.filter(|&(_, own)| own == depth(&there, aabb)).map(|(axis, _)| axis))
        };
        let rank = |&(time, id): &(Float, u32)| (time, faces_met(time, &boxes[id as usize]).len() > 1, id);
        expected.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap());
        prop_assert_eq!(Vec::from_iter(trees.hits(sweep).iter().map(|hit| (hit.distance, hit.id))), &expected[..]);

        for (id, aabb) in (0..).zip(&boxes) {
            let normal = expected.iter().find(|hit| hit.1 == id).map(|&(time, _)| {
                let axis = faces_met(time, aabb)[0];
                from_fn(|i| if i == axis { -direction[i].signum() } else { 0.0 })
            });
            prop_assert_eq!(sweep.normal(*aabb), normal);
        }
    }

    #[test]
    fn a_body_that_is_moved_by_the_distance_is_not_inside(seed: u64) {
        let mut maker = Maker::new(seed);
        let mut any = |scale: Float| (maker.unit() - 0.5) * maker.unit().powi(8) * scale / 3.0;
        for _ in 0..200 {
            let wall = Aabb::from_position_size(from_fn(|_| any(10.0)), [50.0; AXES]);
            let body = Aabb::from_position_size(from_fn(|_| any(1000.0) - 2.0), [1.7; AXES]);
            let direction: Point = from_fn(|axis| (wall.center()[axis] - body.center()[axis]) * (0.3 + any(1.0)));
            let sweep = Ray::sweep(body, direction);
            if let Some(distance) = sweep.entering().distance(&wall).filter(|_| !body.overlaps(&wall)) {
                prop_assert!(depth(&moved(&body, direction, distance), &wall) <= 0.0, "{sweep:?} {wall:?}");
                let touch = sweep.distance(&wall).unwrap();
                prop_assert!(distance <= touch && distance >= touch * (1.0 - 4.0 * Float::EPSILON));
            }
        }
    }
}

#[test]
fn a_walker_meets_walls_and_the_floor_but_no_seams() {
    let mut level = Vec::from_iter((0..9).map(|x| rect(x as Float, -1.0, x as Float + 1.0, 0.0)));
    level.push(rect(3.0, 0.0, 3.0, 4.0));
    for symmetry in SYMMETRIES {
        let turned = Vec::from_iter(level.iter().map(|&aabb| symmetry(aabb)));
        let vector = |x, y| symmetry(point(x, y)).min;
        let meet = |boxes: &[Aabb], x, y| {
            let sweep = Ray::sweep(symmetry(rect(0.0, 0.0, 1.0, 2.0)), vector(x, y)).entering();
            let hits = Trees::of(boxes).hits(sweep);
            Vec::from_iter(
                hits.iter().map(|hit| (hit.id, hit.distance, sweep.normal(boxes[hit.id as usize]).unwrap())),
            )
        };
        let unit = |x, y| vector(x, y).map(|part: Float| if part == 0.0 { 0.0 } else { part.signum() });
        assert_eq!([meet(&turned[..9], 5.0, 0.0), meet(&turned, 0.0, 1.0)], [[], []]);
        assert_eq!(meet(&turned, 0.0, -1.0), [(0, 0.0, unit(0.0, 1.0))]);
        assert_eq!(meet(&turned, 5.0, 0.0), [(9, Float::next_down(0.4), unit(-1.0, 0.0))]);
    }
}

#[test]
fn a_ray_enters_a_wall_without_thickness_and_any_ray_has_normals() {
    let wall = rect(3.0, 0.0, 3.0, 4.0);
    let cast = |y: Float, slope: Float| Ray::new(xy(0.0, y), xy(1.0, slope));
    assert_eq!([cast(2.0, 0.0), cast(0.0, 1.0)].map(|ray| ray.entering().distance(&wall)), [Some(3.0); 2]);
    assert_eq!([cast(4.0, 0.0), cast(1.0, 1.0)].map(|ray| ray.entering().distance(&wall)), [None; 2]);
    assert_eq!(cast(1.0, 1.0).normal(wall), Some(xy(-1.0, 0.0)));
    assert_eq!([cast(5.0, 0.0).normal(wall), cast(2.0, 0.0).within(2.0).normal(wall)], [None; 2]);
    assert_eq!(cast(0.75, 0.0).normal(rect(-2.0, -1.0, 2.0, 1.0)), Some(xy(0.0, 1.0)));
}
