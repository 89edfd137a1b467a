//! Pairs within a distance, against brute force.

use proptest::prelude::*;
use quadrille_scenes::Scene;

use super::common::*;
use super::face::{AXES, Aabb, Error, Filter, Float, LinearQuadtree, Pairs};
use super::layouts::{Position, Trees, agreed, each};

fn within(trees: &Trees, distance: Float) -> Vec<[u32; 2]> {
    agreed(each!(trees, |tree| {
        let mut pairs = Pairs::new();
        tree.pairs_within(distance, &mut pairs).unwrap();
        Vec::from_iter(sorted(&pairs).into_iter().map(|pair| pair.map(Position::position)))
    }))
}

fn gap(a: &Aabb, b: &Aabb) -> f64 {
    let along = |i: usize| f64::from(a.min[i].max(b.min[i])) - f64::from(a.max[i].min(b.max[i]));
    (0..AXES).fold(0.0, |length: f64, i| length.hypot(along(i).max(0.0)))
}

fn scan(boxes: &[Aabb], distance: f64) -> Vec<[u32; 2]> {
    let all = (0..boxes.len()).flat_map(|a| (a + 1..boxes.len()).map(move |b| [a, b]));
    all.filter(|&[a, b]| gap(&boxes[a], &boxes[b]) <= distance).map(|pair| pair.map(|id| id as u32)).collect()
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn pairs_within_a_distance_are_those_of_brute_force(seed: u64, count in 2..400usize) {
        let mut maker = Maker::measurable(seed);
        let boxes = maker.boxes(count);
        let trees = Trees::of(&boxes);
        let tight = gap(&boxes[0], &boxes[1]) as Float;
        for distance in [0.0, tight, tight.next_down().max(0.0), maker.length() / 8.0, maker.any_float().abs()] {
            let found = within(&trees, distance);
            let [sure, likely] = [1.0 - 3e-16, 1.0 + 1e-15].map(|leeway| scan(&boxes, f64::from(distance) * leeway));
            prop_assert!(found.is_sorted_by(|a, b| a < b));
            prop_assert!(sure.iter().all(|pair| found.binary_search(pair).is_ok()), "one is lost at {distance:e}");
            prop_assert!(found.iter().all(|pair| likely.binary_search(pair).is_ok()), "one is added at {distance:e}");
        }
    }
}

#[test]
fn a_pair_at_just_the_distance_is_found_at_any_scale() {
    let lattice = Vec::from_iter(tiles(12, -6.0).iter().map(|tile| Aabb::from_point(tile.min)));
    let expected = scan(&lattice, 5.0);
    for symmetry in SYMMETRIES {
        let trees = Trees::of(&Vec::from_iter(lattice.iter().map(|&aabb| symmetry(aabb))));
        let distance = gap(&symmetry(point(0.0, 0.0)), &symmetry(point(5.0, 0.0))) as Float;
        assert_eq!(within(&trees, distance), expected);
        assert_eq!(within(&trees, distance * 0.999_999), scan(&lattice, 4.99));
    }
}

#[test]
fn a_giant_a_long_distance_and_filters_all_count() {
    let mut boxes = scene(Scene::Mixed, 6000);
    boxes[0] = boxes[1].union(&boxes[2]);
    assert_eq!(within(&Trees::of(&boxes), 1.5), scan(&boxes, 1.5));
    assert_eq!(within(&Trees::of(&boxes[..300]), Float::INFINITY).len(), 300 * 299 / 2);

    let filters = Vec::from_iter((0..300).map(|id| Filter::new(1 << (id % 2), 2 >> (id % 2))));
    let (mut tree, mut pairs) = (LinearQuadtree::new(), Pairs::new());
    tree.refresh_filtered(&boxes[..300], &filters).and(tree.pairs_within(20.0, &mut pairs)).unwrap();
    assert!(
        sorted(&pairs).into_iter().eq(scan(&boxes[..300], 20.0).into_iter().filter(|[a, b]| a % 2 != b % 2))
    );
    for distance in [-1.0, Float::NAN] {
        assert!(matches!(tree.pairs_within(distance, &mut pairs), Err(Error::InvalidMargin(_))));
    }
}
