//! Circles and distances against rational arithmetic, in which nothing rounds.

use num_rational::BigRational as Ratio;
use proptest::prelude::*;

use super::brute::impact;
use super::common::*;
use super::face::{AXES, Aabb, Circle, Float, Hit, Nearest, Ray, Region};
use super::layouts::{Trees, each, positions};

pub fn exact(value: Float) -> Ratio {
    Ratio::from_float(value).unwrap()
}

fn squared_distance(from: Point, aabb: &Aabb) -> Ratio {
    let gap = |axis: usize| exact(from[axis].clamp(aabb.min[axis], aabb.max[axis])) - exact(from[axis]);
    (0..AXES).map(|axis| gap(axis).pow(2)).sum()
}

/// Distances are worked out in `f64`, whose subnormal numbers have few digits.
fn is_precise(distance: Float) -> bool {
    distance.is_finite() && !f64::from(distance).is_subnormal()
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn a_line_that_passes_a_corner_by_a_hair_is_decided_exactly(seed: u64) {
        // Tenths do not fit a float, so lines that seem to go through a corner pass it on either side.
        let mut rng = quadrille_scenes::Rng::new(seed);
        let [from, step]: [[i32; AXES]; 2] = [(); 2].map(|()| [(); AXES].map(|()| rng.below(19) as i32 - 9));
        let at = |time: i32| -> Point { std::array::from_fn(|axis| (from[axis] + time * step[axis]) as Float / 10.0) };
        let corner = |time| Aabb::from(at(time)).union(&Aabb::from(at(time)).translated([(); AXES].map(|()| rng.below(3) as Float - 1.0)));
        let boxes = Vec::from_iter((0..12).map(corner));
        let (trees, direction) = (Trees::of(&boxes), step.map(|along| along as Float / 10.0));
        for (ray, step, last) in [(Ray::new(at(0), direction), [[0.0; AXES], direction], Float::INFINITY), (Ray::segment(at(0), at(10)), [at(0), at(10)], 1.0)] {
            let expected = Vec::from_iter((0..12).filter(|&id| impact(&at(0).into(), step, last, &boxes[id as usize]).is_some()));
            prop_assert_eq!(sorted(&Vec::from_iter(trees.hits(ray).iter().map(|hit| hit.id))), expected, "{:?}", ray);
        }
    }

    #[test]
    fn a_nearest_distance_is_the_least_radius_that_reaches_the_box(seed: u64) {
        let mut maker = Maker::new(seed);
        let (boxes, spot) = (maker.boxes(40), maker.spot());
        let trees = Trees::of(&boxes);
        let hits = trees.hits(Nearest::new(spot, usize::MAX));
        let squares: Vec<Ratio> = hits.iter().map(|hit| squared_distance(spot, &boxes[hit.id as usize])).collect();
        // Distances are worked out in `f64`.
        let hair = exact(1.0) + exact(1e-15);
        prop_assert!(squares.is_sorted_by(|a, b| *a <= b * &hair || *a < Ratio::from_float(f64::MIN_POSITIVE).unwrap().pow(2)));
        prop_assert!(hits.iter().all(|hit| trees.find(Circle::new(spot, hit.distance)).contains(&hit.id)));
        for (hit, square) in hits.iter().zip(&squares).filter(|(hit, _)| is_precise(hit.distance)) {

            prop_assert!(exact(hit.distance).pow(2) * &hair >= *square);
            prop_assert!(hit.distance == 0.0 || exact(hit.distance.next_down()).pow(2) < square * &hair);
        }
    }

    #[test]
    fn a_circle_loses_no_box_and_adds_none_beyond_a_hair(seed: u64) {
        let mut maker = Maker::new(seed);
        let circle = Circle::new(maker.spot(), maker.length());
        let square = exact(circle.radius).pow(2);
        for aabb in maker.boxes(40) {
            let distance = squared_distance(circle.center, &aabb);
            let is_found = circle.overlaps(&aabb);
            let is_right = if is_found { distance <= &square * (exact(1.0) + exact(2e-15)) } else { distance > square };
            prop_assert!(is_right, "{:?} {:?}", circle, aabb);
        }
    }
}

#[test]
fn hits_that_round_to_one_distance_still_come_nearest_first() {
    let ids = |hits: Vec<Hit>| hits.iter().map(|hit| hit.id).collect::<Vec<_>>();
    let walls: Vec<Aabb> =
        (0..100).map(|i| rect(3.0, -1.0, 3.0, 1.0).translated(xy(-0.02 * i as Float, 0.0))).collect();
    let points: Vec<Aabb> = (0..100).map(|i| point(5000.0, 0.01 * (99 - i) as Float)).collect();
    let (walls, points) = (Trees::of(&walls), Trees::of(&points));
    for count in [1, 2, 64, 65, 100] {
        let expected: Vec<u32> = (0..100).rev().take(count).collect();
        let (ray, nearest) =
            (Ray::new(xy(-1e8, 0.0), xy(1.0, 0.0)).take(count), Nearest::new(xy(0.0, 0.0), count));
        assert_eq!([ids(walls.hits(ray)), ids(points.hits(nearest))], [expected.clone(), expected]);
        assert_eq!(each!(walls, |tree| ids(positions(tree.closest(ray)))), [[99]; 3]);
        assert_eq!(walls.linear.closest(ray.refine(|_, distance| Some(distance))).unwrap().id, 99);
    }
}

#[test]
fn the_least_distances_reach_their_boxes() {
    let boxes = Vec::from_iter((1..9).map(|units| Aabb::from_point([Float::from_bits(units); AXES])));
    let trees = Trees::of(&boxes);
    for hit in trees.hits(Nearest::new([0.0; AXES], 8)) {
        assert!(trees.find(Circle::new([0.0; AXES], hit.distance)).contains(&hit.id), "{hit:?}");
    }
}
