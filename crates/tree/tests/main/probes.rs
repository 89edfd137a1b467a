//! Rays, segments, sweeps and nearest neighbours, against brute force.

use proptest::prelude::*;

use super::brute::{Ranked, direction, distance, impact, nearest, scan, to_nearest, upward};
use super::common::*;
use super::face::{Float, Hit, Nearest, Ray};
use super::layouts::{Trees, agreed, ask, each, positions};

const COUNTS: [usize; 9] = [0, 1, 2, 10, 64, 65, 150, 5000, usize::MAX];

/// An exact shape that misses some objects, and gives others a distance that is farther, nearer, NaN or infinite.
fn exact(id: u32, distance: Float) -> Option<Float> {
    [None, Some(distance), Some(distance * 3.0 + 1e-3), Some(-1.0), Some(Float::NAN), Some(Float::INFINITY)]
        [id as usize % 6]
}

fn refined(&(rank, hit): &Ranked, reach: Float) -> Option<Ranked> {
    let distance = exact(hit.id, hit.distance).filter(|&distance| distance <= reach.min(Float::MAX))?;
    Some(if distance > hit.distance { (distance.into(), Hit { distance, ..hit }) } else { (rank, hit) })
}

/// Compares a probe with brute force: whole, and with a reach, a count, a filter and an exact test.
macro_rules! compare {
    ($trees:expr, $boxes:expr, $maker:expr, $probe:expr, $end:expr, $round:expr, $measure:expr) => {{
        let (probe, all) = ($probe, scan($boxes, $end, $round, $measure));
        assert_eq!($trees.hits(probe), nearest(all.clone(), usize::MAX), "{probe:?}");

        assert!(
            $boxes.iter().filter_map(|aabb| probe.distance(aabb)).eq(all.iter().map(|(_, hit)| hit.distance))
        );

        let some_distance = all.get($maker.rng.below(all.len())).map_or(1.0, |(_, hit)| hit.distance);
        let reach = [0.0, some_distance, some_distance, Float::INFINITY][$maker.rng.below(4)];
        let count = COUNTS[$maker.rng.below(COUNTS.len())];
        let (probe, reach) = (probe.within(reach).take(count), reach.min($end));
        let reached: Vec<Ranked> = all.iter().copied().filter(|(_, hit)| hit.distance <= reach).collect();
        let expected = nearest(reached.clone(), count);
        assert_eq!($trees.hits(probe), expected, "{probe:?}");
        assert_eq!(
            agreed(each!($trees, |tree| positions(tree.closest(probe)))),
            expected[..expected.len().min(1)]
        );
        assert!(
            each!($trees, |tree| positions(tree.any(probe)))
                .concat()
                .iter()
                .all(|hit| expected.contains(hit))
        );

        let odd = nearest(reached.iter().copied().filter(|(_, hit)| hit.id % 2 == 1).collect(), count);
        let found = positions(ask(&$trees.edited.filtered(|id| id.index() % 2 == 1), probe));
        assert_eq!(found, odd, "filtered {probe:?}");
        let shapes = nearest(reached.iter().filter_map(|hit| refined(hit, reach)).collect(), count);
        assert_eq!(ask(&$trees.linear, probe.refine(exact)), shapes, "refined {probe:?}");
    }};
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn casts_match_brute_force(seed: u64, count in 0..700usize) {
        let mut maker = Maker::measurable(seed);
        let boxes = maker.boxes(count);
        let trees = Trees::of(&boxes);
        for _ in 0..3 {
            let (from, to, body, direction) = (maker.spot(), maker.spot(), maker.aabb(), direction(&mut maker));
            for (ray, start, velocity, end) in [
                (Ray::new(from, direction), from.into(), [xy(0.0, 0.0), direction], Float::INFINITY),
                (Ray::sweep(body, direction), body, [xy(0.0, 0.0), direction], Float::INFINITY),
                (Ray::segment(from, to), from.into(), [from, to], 1.0),
            ] {
                compare!(trees, &boxes, maker, ray, end, to_nearest, |aabb| impact(&start, velocity, end, aabb));
            }
        }
    }

    #[test]
    fn nearest_neighbours_match_brute_force(seed: u64, count in 0..700usize) {
        let mut maker = Maker::new(seed);
        let boxes = maker.boxes(count);
        let trees = Trees::of(&boxes);
        for _ in 0..5 {
            let spot = maker.spot();
            compare!(trees, &boxes, maker, Nearest::new(spot, usize::MAX), Float::INFINITY, upward, |aabb| distance(spot, aabb));
        }
    }
}

#[test]
fn an_unsound_probe_finds_nothing() {
    let (trees, origin) = (Trees::of(&tiles(9, -4.0)), xy(0.0, 0.0));
    let sound = Ray::new(origin, xy(1.0, 1.0));
    let mut rays = vec![sound.within(-1.0), sound.within(Float::NAN), sound.within(Float::NAN).within(9.0)];
    rays.extend(INVALID.map(|start| Ray::sweep(start, xy(1.0, 1.0))));
    for bad in [xy(Float::NAN, 0.0), xy(0.0, Float::INFINITY), xy(Float::INFINITY, Float::NEG_INFINITY)] {
        rays.extend([Ray::new(bad, xy(1.0, 1.0)), Ray::new(origin, bad), Ray::segment(origin, bad)]);
        assert_eq!(trees.hits(Nearest::new(bad, 3)), []);
    }
    rays.into_iter().for_each(|ray| assert_eq!(trees.hits(ray), [], "{ray:?}"));
}

#[test]
fn a_near_hit_spares_the_far_objects() {
    let (tree, ray) = (built(&tiles(100, 0.0)), Ray::new(xy(-1.0, 50.5), xy(1.0, 0.0)));
    let mut tests = 0;
    let past_glass = tree.closest(ray.refine(|id: u32, distance| {
        tests += 1;
        (id % 100 >= 3).then_some(distance)
    }));
    assert_eq!(past_glass, Some(Hit { id: 5003, distance: 4.0 }));
    assert!(tests < 10, "{tests}");

    let mut visits = 0;
    let first = tree
        .traced(|_| visits += 1)
        .visit(Nearest::new(xy(50.5, 50.5), usize::MAX), std::ops::ControlFlow::Break);
    assert_eq!(first.break_value(), Some(Hit { id: 5050, distance: 0.0 }));
    assert!(visits < 20, "{visits}");
}
