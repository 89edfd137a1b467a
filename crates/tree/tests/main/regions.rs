//! Regions, against a scan on awkward floats.

use proptest::prelude::*;
use quadrille_scenes::oracle;

use super::common::*;
use super::face::{Aabb, Circle, Float, Inside, Region};
use super::layouts::Trees;

pub fn scan<T>(boxes: &[T], keep: impl Fn(&T) -> bool) -> Vec<u32> {
    (0..).zip(boxes).filter(|(_, aabb)| keep(aabb)).map(|(id, _)| id).collect()
}

#[track_caller]
pub fn check_region(trees: &Trees, boxes: &[Aabb], region: &dyn Region) {
    assert_eq!(
        trees.find(region),
        scan(boxes, |aabb| region.bounds().overlaps(aabb) && region.overlaps(aabb))
    );
    assert_eq!(trees.find(Inside(region)), scan(boxes, |aabb| region.contains(aabb)));
}

/// Everything on or under the diagonal: a caller's own region, which has no bounds.
struct UnderDiagonal;

impl Region for UnderDiagonal {
    fn overlaps(&self, aabb: &Aabb) -> bool {
        aabb.min[1] <= aabb.max[0]
    }

    fn contains(&self, aabb: &Aabb) -> bool {
        aabb.max[1] <= aabb.min[0]
    }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn every_region_finds_what_a_scan_does(seed: u64, count in 0..700usize) {
        let mut maker = Maker::new(seed);
        let boxes = maker.boxes(count);
        let trees = Trees::of(&boxes);
        for _ in 0..3 {
            let (window, spot) = (maker.window(), maker.spot());
            prop_assert_eq!(trees.find(window), oracle::window(rows(&boxes), window.into()));
            prop_assert_eq!(trees.find(spot), oracle::window(rows(&boxes), Aabb::from(spot).into()));
            let circle = Circle::new(spot, maker.length());
            for region in [&window as &dyn Region, &spot, &circle, &UnderDiagonal] {
                check_region(&trees, &boxes, region);
            }
        }
    }
}

#[test]
fn an_unsound_circle_finds_nothing_and_an_infinite_one_everything() {
    let trees = Trees::of(&tiles(9, -4.0));
    let count = |center: Point, radius| trees.find(Circle::new(center, radius)).len();
    let radii =
        [Float::NAN, -1.0, -Float::MIN_POSITIVE, Float::NEG_INFINITY, -0.0, Float::MAX, Float::INFINITY];
    assert_eq!(radii.map(|radius| count(xy(1.0, 1.0), radius)), [0, 0, 0, 0, 4, 81, 81]);
    assert_eq!([Float::NAN, Float::INFINITY].map(|x| count(xy(x, 0.0), 9.0)), [0, 0]);
    assert_eq!(count(xy(0.0, Float::NAN), Float::INFINITY), 0);
}

#[test]
fn a_vast_circle_finds_nothing_beyond_a_hair_from_its_edge() {
    let trees = Trees::of(&[point(0.0, 0.0), point(-2e15, 0.0)]);
    assert_eq!(trees.find(Circle::new(xy(1e30, 0.0), 1e30)), [0]);
}
