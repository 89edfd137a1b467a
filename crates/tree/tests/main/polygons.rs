//! Regions in the plane: against exact geometry on whole numbers, and against rational arithmetic on any floats.

use num_rational::BigRational as Ratio;
use proptest::prelude::*;
use quadrille_scenes::Rng;

use super::common::*;
use super::distances::exact;
use super::face::{Aabb, Circle, Error, Float, Inside, Polygon, Region};
use super::layouts::Trees;
use super::regions::{check_region, scan};

type Exact = [Ratio; 2];
type Whole = [i64; 2];

fn side(a: Whole, b: Whole, p: Whole) -> i64 {
    ((b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0])).signum()
}

fn edges(outline: &[Whole]) -> impl Iterator<Item = [Whole; 2]> {
    (0..outline.len()).map(|i| [outline[i], outline[(i + 1) % outline.len()]])
}

/// Whether a point is on an outline, or a ray from it crosses the outline an odd number of times.
fn encloses(outline: &[Whole], p: Whole) -> bool {
    let is_on = |[a, b]: [Whole; 2]| side(a, b, p) == 0 && (0..2).all(|i| (a[i] - p[i]) * (b[i] - p[i]) <= 0);
    let crosses =
        |&[a, b]: &[Whole; 2]| (a[1] > p[1]) != (b[1] > p[1]) && (side(a, b, p) > 0) == (b[1] > a[1]);
    edges(outline).any(is_on) || edges(outline).filter(crosses).count() % 2 == 1
}

fn meet(one: &[Whole], other: &[Whole]) -> bool {
    let straddles = |[a, b]: [Whole; 2], [p, q]: [Whole; 2]| side(a, b, p) * side(a, b, q) < 0;
    one.iter().any(|&p| encloses(other, p))
        || other.iter().any(|&p| encloses(one, p))
        || edges(one).any(|e| edges(other).any(|f| straddles(e, f) && straddles(f, e)))
}

fn whole(rng: &mut Rng, reach: usize) -> Whole {
    [(); 2].map(|()| rng.below(2 * reach + 1) as i64 - reach as i64)
}

/// A convex outline, which may have no area, and corners that are repeated or in line.
fn outline(rng: &mut Rng) -> Vec<Whole> {
    let reach = [1, 4, 15][rng.below(3)];
    let [start, a, b] = [20, reach, reach].map(|reach| whole(rng, reach));
    let shapes: [&[Whole]; 5] = [
        &[[0, 0]],
        &[[0, 0], [1, 0]],
        &[[0, 0], [2, 0], [0, 2]],
        &[[0, 0], [1, 0], [1, 1], [0, 1]],
        &[[0, 0], [1, 0], [2, 0], [3, 1], [3, 1], [2, 2], [0, 2], [-1, 1], [0, 0]],
    ];
    shapes[rng.below(5)].iter().map(|[u, v]| [0, 1].map(|i| start[i] + u * a[i] + v * b[i])).collect()
}

/// The corners of small boxes on whole numbers, and the trees that hold those boxes times `scale`.
fn lattice(rng: &mut Rng, scale: Float) -> (Vec<[Whole; 4]>, Trees) {
    let corners = |_| {
        let ([x, y], [width, height]) = (whole(rng, 20), whole(rng, 3).map(i64::abs));
        [[x, y], [x + width, y], [x + width, y + height], [x, y + height]]
    };
    let corners: Vec<[Whole; 4]> = (0..600).map(corners).collect();
    let boxes: Vec<Aabb> =
        corners.iter().map(|c| Aabb::new(scaled(c[0], scale), scaled(c[2], scale))).collect();
    (corners, Trees::of(&boxes))
}

fn scaled(point: Whole, scale: Float) -> Point {
    point.map(|v| v as Float * scale)
}

fn scales() -> impl Strategy<Value = Float> {
    prop::sample::select(vec![1.0, Float::powi(2.0, 120), Float::from_bits(1)])
}

fn corners(aabb: &Aabb) -> Vec<Exact> {
    (0..4).map(|pick| [0, 1].map(|axis| exact([aabb.min, aabb.max][pick >> axis & 1][axis]))).collect()
}

/// Whether the hulls of two sets of points meet: no line along an axis, or along two points of a set, parts them.
fn hulls_meet(one: &[Exact], other: &[Exact]) -> bool {
    let across = |(a, b): (&Exact, &Exact)| [&a[1] - &b[1], &b[0] - &a[0]];
    let normals = (0..one.len()).flat_map(|i| (0..i).map(move |j| (&one[i], &one[j]))).map(across);
    normals.chain([[1.0, 0.0], [0.0, 1.0]].map(|axis| axis.map(exact))).all(|normal| {
        let heights = |points: &[Exact]| -> Vec<Ratio> {
            points.iter().map(|point| &point[0] * &normal[0] + &point[1] * &normal[1]).collect()
        };
        let (ours, theirs) = (heights(one), heights(other));
        ours.iter().min() <= theirs.iter().max() && theirs.iter().min() <= ours.iter().max()
    })
}

#[track_caller]
fn check_polygon(outline: &[Point], boxes: &[Aabb]) {
    let polygon = Polygon::new(outline).unwrap_or_else(|_| panic!("{outline:?} is refused"));
    let points: Vec<Exact> = outline.iter().map(|corner| corner.map(exact)).collect();
    for aabb in boxes {
        let corners = corners(aabb);
        assert_eq!(polygon.overlaps(aabb), hulls_meet(&points, &corners), "{outline:?} {aabb:?}");
        let is_inside = corners.chunks(1).all(|corner| hulls_meet(&points, corner));
        assert_eq!(polygon.contains(aabb), is_inside, "{outline:?} {aabb:?}");
    }
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn polygons_of_either_winding_are_exact(seed: u64, scale in scales()) {
        let rng = &mut Rng::new(seed);
        let (boxes, trees) = lattice(rng, scale);
        for _ in 0..10 {
            let outline = outline(rng);
            let polygon = Polygon::new(outline.iter().map(|&p| scaled(p, scale)).collect::<Vec<_>>());
            prop_assert!(polygon.is_ok(), "{:?} is refused", outline);
            let polygon = polygon.unwrap();
            prop_assert_eq!(trees.find(&polygon), scan(&boxes, |corners| meet(corners, &outline)));
            let inside = scan(&boxes, |corners| corners.iter().all(|&p| encloses(&outline, p)));
            prop_assert_eq!(trees.find(Inside(&polygon)), inside);
        }
    }

    #[test]
    fn circles_are_exact(seed: u64, scale in scales()) {
        let rng = &mut Rng::new(seed);
        let (boxes, trees) = lattice(rng, scale);
        for radius in [0, 1, 5, 13, 25] {
            let [x, y] = whole(rng, 20);
            let circle = Circle::new(scaled([x, y], scale), radius as Float * scale);
            let covers = |p: Whole| (p[0] - x).pow(2) + (p[1] - y).pow(2) <= radius * radius;
            let reaches = |[min, _, max, _]: &[Whole; 4]| covers([x.clamp(min[0], max[0]), y.clamp(min[1], max[1])]);
            prop_assert_eq!(trees.find(circle), scan(&boxes, reaches));
            prop_assert_eq!(trees.find(Inside(circle)), scan(&boxes, |corners| corners.iter().all(|&p| covers(p))));
        }
    }

    #[test]
    fn a_triangle_finds_what_a_scan_does(seed: u64, count in 0..700usize) {
        let mut maker = Maker::measurable(seed);
        let boxes = maker.boxes(count);
        let triangle = Polygon::new([(); 3].map(|()| maker.spot())).unwrap();
        check_region(&Trees::of(&boxes), &boxes, &triangle);
    }

    #[test]
    fn triangles_are_exact_for_corners_anywhere(seed: u64) {
        let mut maker = Maker::measurable(seed);
        let outline = [maker.spot(), maker.spot(), [maker.any_float(), maker.any_float()]];
        check_polygon(&outline, &maker.boxes(8));
    }

    #[test]
    fn corners_on_a_line_but_for_rounding_cover_their_hull(seed: u64) {
        let rng = &mut Maker::measurable(seed).rng;
        let (start, step) = (rng.vector(100.0).map(Float::from), rng.vector(30.0).map(Float::from));
        let mut along = || {
            let t = Float::from(rng.unit());
            [0, 1].map(|axis| start[axis] + t * step[axis])
        };
        let outline = [(); 4].map(|()| along());
        let boxes = [(); 12].map(|()| Aabb::from_point(along()));
        check_polygon(&outline, &boxes);
    }

    #[test]
    fn a_rotated_square_with_corners_along_its_sides_covers_its_hull(seed: u64) {
        let rng = &mut Maker::measurable(seed).rng;
        let ([x, y], [cos, sin]) = (rng.vector(100.0).map(Float::from), rng.vector(7.0).map(Float::from));
        let turned = |[u, v]: Point| [x + u * cos - v * sin, y + u * sin + v * cos];
        let outline = [[0.0, 0.0], [0.3, 0.0], [0.7, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(turned);
        let boxes = [0.0, 0.0, 0.0, 0.0, 0.5, -0.5].map(|v| Aabb::from_point(turned([Float::from(rng.unit()), v])));
        check_polygon(&outline, &boxes);
        check_polygon(&outline, &[boxes[0].union(&boxes[4]), boxes[4].expanded(0.1), boxes[5].expanded(2.5)]);
    }
}

#[test]
fn a_wedge_with_far_corners_finds_what_a_near_one_does() {
    let lattice: Vec<Aabb> =
        (0..101 * 101).map(|i| point((i % 101 - 50) as Float, (i / 101 - 50) as Float)).collect();
    let trees = Trees::of(&lattice);
    for (far, symmetry) in [1e3, 1e20, LIMIT].into_iter().flat_map(|far| (0..4).map(move |at| (far, at))) {
        let corners = [[0.0, 0.0], [far, -far / 2.0], [far, far / 2.0]];
        let wedge = Polygon::new(corners.map(|corner| SYMMETRIES[symmetry](corner.into()).min)).unwrap();
        assert_eq!([trees.find(wedge).len(), trees.find(Inside(wedge)).len()], [1301; 2]);
    }
}

#[test]
fn a_polygon_without_corners_finds_nothing() {
    assert_eq!(Trees::of(&tiles(9, -4.0)).find(Polygon::new(Vec::new()).unwrap()), []);
}

#[test]
fn an_outline_that_is_not_convex_is_refused() {
    let dart = [[0.0, 0.0], [4.0, 0.0], [1.0, 1.0], [0.0, 4.0]];
    let bow_tie = [[0.0, 0.0], [4.0, 4.0], [4.0, 0.0], [0.0, 4.0]];
    let star = [[0.0, 10.0], [6.0, -8.0], [-10.0, 3.0], [10.0, 3.0], [-6.0, -8.0]];
    let twice_round = [[0.0, 0.0], [4.0, 0.0], [0.0, 4.0]].repeat(2);
    let [nan, endless] = [Float::NAN, Float::INFINITY].map(|x| [[0.0, 0.0], [x, 0.0], [0.0, 4.0]]);
    let nicked = [[0.0, 0.0], [10.0, 0.0], [10.0, 10.0], [9.999, 9.999], [9.999, 10.0], [0.0, 10.0]];
    let crossed_diamond = [[0.0, 1.0], [0.0, -1.0], [1.0, 0.0], [-1.0, 0.0]];
    for corners in [&dart[..], &nicked, &crossed_diamond, &bow_tie, &star, &twice_round, &nan, &endless] {
        for symmetry in SYMMETRIES {
            let corners: Vec<_> = corners.iter().map(|&corner| symmetry(corner.into()).min).collect();
            assert_eq!(Polygon::new(&corners).err(), Some(Error::InvalidPolygon), "{corners:?}");
        }
    }
}

#[test]
fn a_corner_that_is_almost_repeated_never_cuts_a_polygon_short() {
    let (trees, near) = (Trees::of(&tiles(10, 0.0)), [Float::next_down(10.0), 10.0, Float::next_up(10.0)]);
    for twin in near.into_iter().flat_map(|x| near.map(|y| [x, y])) {
        let found =
            Polygon::new([[0.0, 0.0], [10.0, 0.0], [10.0, 10.0], twin, [0.0, 10.0]]).map(|p| trees.find(p));
        assert_eq!(found.map(|ids| ids.len()), Ok(100), "{twin:?}");
    }
}

#[test]
fn a_round_polygon_of_rounded_corners_is_accepted() {
    for (sides, offset) in [(4, 1e6), (64, 1e4), (1000, 0.0), (1000, 1e4)] {
        let corner = |i: i32| (i as Float / sides as Float * std::f64::consts::TAU as Float).sin_cos();
        let corners: Vec<_> = (0..sides).map(corner).map(|(y, x)| [offset + 50.0 * x, 50.0 * y]).collect();
        let trees = Trees::of(&[point(offset, 49.0), point(offset + 36.0, 36.0)]);
        assert_eq!(trees.find(Polygon::new(corners).unwrap()), [0]);
    }
}
