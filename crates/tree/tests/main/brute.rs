//! Probes by brute force, and one check of every kind of search that any tree must pass.

use num_bigint::BigInt;
use num_traits::float::FloatCore;
use quadrille_scenes::oracle;

use super::common::{MEASURABLE, Maker, Point, rows, sorted};
use super::face::{
    AXES, Aabb, Circle, Float, Hit, Inside, Nearest, Pairs, Ray, Region, Search, Source, WholeTree,
};

pub fn distance(point: Point, aabb: &Aabb) -> Option<f64> {
    let gap = |i: usize| f64::from(point[i].clamp(aabb.min[i], aabb.max[i])) - f64::from(point[i]);
    let scale = if (0..AXES).all(|i| gap(i).abs() < 1e-100) { 2f64.powi(600) } else { 1.0 };
    let length = (0..AXES).map(|i| (scale * gap(i)).powi(2)).sum::<f64>().sqrt();
    // A subnormal distance rounds up.
    [length / scale, (length / scale).next_up()].into_iter().find(|distance| distance * scale >= length)
}

/// When a box that moves by `to - from` in each unit of time first touches another, up to the time `last`.
pub fn impact(start: &Aabb, [from, to]: [Point; 2], last: Float, aabb: &Aabb) -> Option<f64> {
    let (mut enter, mut leave) = (0.0, f64::from(last));
    for i in 0..AXES {
        let speed = f64::from(to[i]) - f64::from(from[i]);
        let near = f64::from(aabb.min[i]) - f64::from(start.max[i]);
        let far = f64::from(aabb.max[i]) - f64::from(start.min[i]);
        if speed != 0.0 {
            enter = (near / speed).min(far / speed).max(enter);
            leave = (near / speed).max(far / speed).min(leave);
        } else if near > 0.0 || far < 0.0 {
            return None;
        }
    }
    let is_close = enter > 0.0 && (enter - leave).abs() <= 1e-14 * enter;
    let touches = if is_close { touches_exactly(start, [from, to], last, aabb) } else { enter <= leave };
    touches.then_some(enter.abs())
}

/// Whether the latest time of entry on a moving axis is no later than every time of leaving, in rational numbers.
fn touches_exactly(start: &Aabb, [from, to]: [Point; 2], last: Float, aabb: &Aabb) -> bool {
    // A fraction that is never reduced: its numerator, and its denominator, which is positive.
    type Time = [BigInt; 2];
    let least = Float::MIN_EXP - 2 * Float::MANTISSA_DIGITS as i32;
    let whole = |value: Float| {
        let (mantissa, exponent, sign) = value.integer_decode();
        (BigInt::from(mantissa) * sign) << (i32::from(exponent) - least)
    };
    let (mut enters, mut leaves) = (Vec::<Time>::new(), Vec::<Time>::new());
    leaves.extend(last.is_finite().then(|| [whole(last), whole(1.0)]));
    for i in (0..AXES).filter(|&i| from[i] != to[i]) {
        let speed = whole(to[i]) - whole(from[i]);
        let [near, far] =
            [whole(aabb.min[i]) - whole(start.max[i]), whole(aabb.max[i]) - whole(start.min[i])];
        let (enter, leave, speed) = if to[i] > from[i] { (near, far, speed) } else { (-far, -near, -speed) };
        enters.push([enter, speed.clone()]);
        leaves.push([leave, speed]);
    }
    enters.iter().all(|[a, b]| leaves.iter().all(|[c, d]| a * d <= c * b))
}

/// A hit, and the distance by which it ranks.
pub type Ranked = (f64, Hit);

pub fn nearest(mut hits: Vec<Ranked>, count: usize) -> Vec<Hit> {
    hits.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.id.cmp(&b.1.id)));
    hits.into_iter().take(count).map(|(_, hit)| hit).collect()
}

pub fn to_nearest(distance: f64) -> Float {
    distance as Float
}

pub fn upward(distance: f64) -> Float {
    let nearest = distance as Float;
    if f64::from(nearest) < distance { nearest.next_up() } else { nearest }
}

/// Every hit within `reach`.
pub fn scan(
    boxes: &[Aabb],
    reach: Float,
    round: fn(f64) -> Float,
    measure: impl Fn(&Aabb) -> Option<f64>,
) -> Vec<Ranked> {
    let hit = |(id, aabb)| {
        measure(aabb).filter(|&d| d <= reach.into()).map(|d| (d, Hit { id, distance: round(d) }))
    };
    (0..).zip(boxes).filter_map(hit).collect()
}

pub fn direction(maker: &mut Maker) -> Point {
    match maker.rng.below(4) {
        0 => [(); AXES].map(|()| maker.unit() * 2.0 - 1.0),
        1 => maker.any_point(),
        _ => [(); AXES].map(|()| [0.0, -0.0, 1.0, -1.0, 3.0][maker.rng.below(5)]),
    }
}

/// Compares a query of each kind with a scan of `boxes`, whose ids are `ids` in rising order.
pub fn check_queries<S: Source>(tree: &Search<S>, ids: &[S::Id], boxes: &[Aabb], maker: &mut Maker) {
    let (window, spot, mut found) = (maker.window(), maker.spot(), Vec::new());
    let expected = oracle::window(rows(boxes), window.into());
    tree.query(window, &mut found);
    assert!(sorted(&found).into_iter().eq(expected.iter().map(|&at| ids[at as usize])), "{window:?}");

    let circle = Circle::new(spot, maker.length());
    let regions: [&dyn Region; 4] = [&Aabb::EVERYWHERE, &spot, &circle, &Inside(window)];
    for (kind, region) in regions.into_iter().enumerate() {
        let test = if kind == 3 { Region::contains } else { Region::overlaps };
        let meets = |&at: &usize| region.bounds().overlaps(&boxes[at]) && test(region, &boxes[at]);
        tree.query(region, &mut found);
        assert!(
            sorted(&found).into_iter().eq((0..ids.len()).filter(meets).map(|at| ids[at])),
            "region {kind}"
        );
    }

    let (count, mut hits) = ([1, 10, 65, usize::MAX][maker.rng.below(4)], Vec::new());
    let first = |round, measure: &dyn Fn(&Aabb) -> Option<f64>| -> Vec<Hit<S::Id>> {
        let hits = nearest(scan(boxes, Float::INFINITY, round, measure), count);
        hits.iter().map(|hit| Hit { id: ids[hit.id as usize], distance: hit.distance }).collect()
    };
    tree.query(Nearest::new(spot, count), &mut hits);
    assert_eq!(hits, first(upward, &|aabb| distance(spot, aabb)), "nearest to {spot:?}");
    // Beyond the range of rays, the oracle's own times overflow.
    let is_tiny = |numbers: &[Float]| numbers.iter().any(|&v| v != 0.0 && v.abs() < MEASURABLE);
    if is_tiny(rows(boxes).as_flattened()) {
        return;
    }
    for start in [spot.into(), maker.aabb()] {
        let direction = direction(maker);
        if is_tiny([direction, start.min, start.max].as_flattened()) {
            continue;
        }
        let ray = Ray::sweep(start, direction).take(count);
        tree.query(ray, &mut hits);
        assert_eq!(
            hits,
            first(to_nearest, &|aabb| impact(&start, [[0.0; AXES], direction], Float::INFINITY, aabb)),
            "{ray:?}"
        );
        assert_eq!(tree.closest(ray), hits.first().copied(), "{ray:?}");
    }
}

/// [`check_queries`], and the pairs too.
pub fn check_tree<S: WholeTree>(tree: &Search<S>, ids: &[S::Id], boxes: &[Aabb], maker: &mut Maker) {
    check_queries(tree, ids, boxes, maker);
    let mut pairs = Pairs::new();
    tree.pairs(&mut pairs).unwrap();
    let expected = oracle::pairs(rows(boxes)).into_iter().map(|pair| pair.map(|at| ids[at as usize]));
    assert!(sorted(&pairs).into_iter().eq(expected), "the pairs differ");
    assert_eq!(tree.len(), ids.len());
}
