//! Frustums, polyhedra and rotated boxes, against a search for a corner of their intersection with each box.

use std::array::from_fn;

use proptest::prelude::*;
use quadrille_scenes::Rng;

use super::common::*;
use super::face::{Aabb, Error, Float, Frustum, Inside, Region};
use super::layouts::Trees;
use super::regions::{check_region, scan};

type Plane = [f64; 4];
type Matrix = [[Float; 4]; 4];

fn determinant([a, b, c]: [[f64; 3]; 3]) -> f64 {
    (0..3).map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3])).sum()
}

/// Whether three of the planes and the box's sides meet inside all the others. On small integers nothing rounds.
fn meets(planes: &[Plane], aabb: &Aabb) -> bool {
    let mut planes = planes.to_vec();
    for axis in 0..3 {
        let side = |sign: f64, at: Float| {
            from_fn(|i| sign * if i == 3 { -f64::from(at) } else { f64::from(i == axis) })
        };
        planes.extend([side(1.0, aabb.min[axis]), side(-1.0, aabb.max[axis])]);
    }
    let count = planes.len();
    let mut triples = (0..count).flat_map(|i| (0..i).flat_map(move |j| (0..j).map(move |k| [i, j, k])));
    triples.any(|triple| {
        // Cramer's rule, with the divisor kept apart.
        let with_column = |column: usize| {
            determinant(
                triple.map(|row| from_fn(|i| if i == column { -planes[row][3] } else { planes[row][i] })),
            )
        };
        let corner: [f64; 4] = from_fn(with_column);
        let is_inside = |plane: &Plane| (0..4).map(|i| plane[i] * corner[i]).sum::<f64>() * corner[3] >= 0.0;
        corner[3] != 0.0 && (0..count).all(|other| triple.contains(&other) || is_inside(&planes[other]))
    })
}

fn encloses(planes: &[Plane], aabb: &Aabb) -> bool {
    let corner = |pick: usize| Aabb::from_point(from_fn(|axis| [aabb.min, aabb.max][pick >> axis & 1][axis]));
    (0..8).all(|pick| meets(planes, &corner(pick)))
}

fn whole(rng: &mut Rng, reach: usize) -> Float {
    rng.below(2 * reach + 1) as Float - reach as Float
}

fn lattice(rng: &mut Rng, count: usize) -> Vec<Aabb> {
    let aabb = |_| {
        let reach = [1, 4, 20][rng.below(3)];
        Aabb::from_position_size(from_fn(|_| whole(rng, 10)), from_fn(|_| whole(rng, reach).abs()))
    };
    (0..count).map(aabb).collect()
}

fn rotation(rng: &mut Rng) -> [Point; 3] {
    let mut axes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    for (a, b) in [(0, 1), (1, 2), (2, 0)] {
        let [cos, sin] = rng.vector(1.0).map(Float::from);
        for axis in &mut axes {
            (axis[a], axis[b]) = (cos * axis[a] - sin * axis[b], sin * axis[a] + cos * axis[b]);
        }
    }
    axes
}

/// It sees |x| ≤ z and |y| ≤ z, and its clip depth is `slope * z + offset`.
fn perspective(slope: Float, offset: Float) -> Matrix {
    [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, slope, 1.0], [0.0, 0.0, offset, 0.0]]
}

fn turned(projection: Matrix, axes: [Point; 3], eye: Point) -> Matrix {
    let shift = axes.map(|axis| -(0..3).map(|i| axis[i] * eye[i]).sum::<Float>());
    let view: Matrix = from_fn(|column| match column {
        3 => [shift[0], shift[1], shift[2], 1.0],
        _ => [axes[0][column], axes[1][column], axes[2][column], 0.0],
    });
    view.map(|column| from_fn(|row| (0..4).map(|i| projection[i][row] * column[i]).sum()))
}

fn clip_planes(camera: Matrix, least_depth: f64) -> Vec<Plane> {
    let side = |row: usize, sign: f64, w: f64| camera.map(|c| sign * f64::from(c[row]) + w * f64::from(c[3]));
    (0..3)
        .flat_map(|row| [side(row, 1.0, if row == 2 { -least_depth } else { 1.0 }), side(row, -1.0, 1.0)])
        .collect()
}

fn ahead(x: [Float; 2], z: [Float; 2]) -> Aabb {
    Aabb::new([x[0], -0.1, z[0]], [x[1], 0.1, z[1]])
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn any_planes_find_just_the_boxes_that_touch_what_they_enclose(seed: u64, count in 0..9usize) {
        let rng = &mut Rng::new(seed);
        let boxes = lattice(rng, 120);
        let reach = [1, 1, 4][rng.below(3)];
        let plane = |_| [whole(rng, reach), whole(rng, reach), whole(rng, reach), whole(rng, 6 * reach) + 4.0];
        let planes: Vec<[Float; 4]> = (0..count).map(plane).collect();
        let wide: Vec<Plane> = planes.iter().map(|plane| plane.map(f64::from)).collect();
        let expected = (scan(&boxes, |aabb| meets(&wide, aabb)), scan(&boxes, |aabb| encloses(&wide, aabb)));
        for scale in [1.0, Float::powi(2.0, 100), Float::powi(2.0, -100)] {
            let boxes: Vec<Aabb> = rows(&boxes).iter().map(|row| row.map(|v| v * scale).into()).collect();
            let planes: Vec<_> = planes.iter().map(|&[a, b, c, d]| [a, b, c, d * scale]).collect();
            let (trees, frustum) = (Trees::of(&boxes), Frustum::from_planes(&planes).unwrap());
            prop_assert_eq!(&(trees.find(&frustum), trees.find(Inside(&frustum))), &expected, "{:?}", planes);
            check_region(&trees, &boxes, &frustum);
        }
    }

    #[test]
    fn a_turned_camera_of_any_kind_sees_just_what_it_touches(seed: u64) {
        let rng = &mut Rng::new(seed);
        let boxes = lattice(rng, 150);
        let trees = Trees::of(&boxes);
        let orthographic = [[0.3, 0.0, 0.0, 0.0], [0.0, 0.2, 0.0, 0.0], [0.0, 0.0, 0.1, 0.0], [0.0, 0.0, 0.0, 1.0]];
        let kinds = [perspective(1.1, -1.1), perspective(-0.1, 1.1), perspective(1.0, -1.0), perspective(0.0, 1.0), orthographic];
        let camera = turned(kinds[rng.below(5)], rotation(rng), from_fn(|_| rng.range(-9.0, 9.0).into()));
        for (frustum, least_depth) in [(Frustum::from_view_projection(camera), 0.0), (Frustum::from_view_projection_gl(camera), -1.0)] {
            let planes = clip_planes(camera, least_depth);
            prop_assert_eq!(trees.find(frustum.unwrap()), scan(&boxes, |aabb| meets(&planes, aabb)));
        }
    }

    #[test]
    fn a_rotated_box_finds_just_what_it_touches(seed: u64) {
        let rng = &mut Rng::new(seed);
        let (boxes, axes) = (lattice(rng, 150), rotation(rng));
        let [center, half_size]: [Point; 2] = from_fn(|_| from_fn(|_| rng.range(0.1, 8.0).into()));
        let side = |number: usize| {
            let [x, y, z] = axes[number / 2].map(|v| f64::from(v) * [1.0, -1.0][number % 2]);
            let [cx, cy, cz] = center.map(f64::from);
            [x, y, z, f64::from(half_size[number / 2]) - x * cx - y * cy - z * cz]
        };
        let (planes, frustum) = (from_fn::<_, 6, _>(side), Frustum::from_rotated_box(center, half_size, axes).unwrap());
        prop_assert_eq!(Trees::of(&boxes).find(frustum), scan(&boxes, |aabb| meets(&planes, aabb)));
    }

    #[test]
    fn a_search_agrees_with_a_scan_on_awkward_floats(seed: u64, count in 0..500usize) {
        let mut maker = Maker::new(seed);
        let boxes = maker.boxes(count);
        let (center, half_size) = (maker.spot(), maker.window().half_size());
        let frustum = Frustum::from_rotated_box(center, half_size, rotation(&mut maker.rng)).unwrap();
        prop_assert!(frustum.overlaps(&center.into()));
        check_region(&Trees::of(&boxes), &boxes, &frustum);
    }
}

#[test]
fn each_range_of_depth_has_its_own_ends() {
    let boxes =
        [[0.2, 0.6], [5.0, 6.0], [11.0, 12.0], [1e30, 2e30], [-6.0, -5.0]].map(|z| ahead([-0.1, 0.1], z));
    let trees = Trees::of(&boxes);
    let seen = |slope, offset| trees.find(Frustum::from_view_projection(perspective(slope, offset)).unwrap());
    assert_eq!([seen(10.0 / 9.0, -10.0 / 9.0), seen(-1.0 / 9.0, 10.0 / 9.0)], [[1]; 2]);
    assert_eq!([seen(1.0, -1.0), seen(0.0, 1.0)], [[1, 2, 3]; 2]);
    let seen =
        |slope, offset| trees.find(Frustum::from_view_projection_gl(perspective(slope, offset)).unwrap());
    assert_eq!((seen(11.0 / 9.0, -20.0 / 9.0), seen(1.0, -2.0)), (vec![1], vec![1, 2, 3]));
}

#[test]
fn a_large_box_off_a_corner_is_not_seen() {
    let frustum = Frustum::from_view_projection(perspective(10.0 / 9.0, -10.0 / 9.0)).unwrap();
    let boxes =
        [ahead([11.0, 40.0], [5.0, 30.0]), ahead([9.0, 40.0], [5.0, 30.0]), ahead([11.0, 1e30], [5.0, 1e30])];
    assert_eq!(Trees::of(&boxes).find(&frustum), [1]);
    assert!(frustum.overlaps(&Aabb::EVERYWHERE) && !frustum.contains(&Aabb::EVERYWHERE));
    assert!(!frustum.overlaps(&ahead([Float::NAN, 1.0], [5.0, 6.0])));
}

#[test]
fn a_box_that_only_two_edges_part_from_it_is_not_found() {
    // The edge of this wedge runs through (1, 1, 0) along (1, -1, 1).
    let planes = [[2.0, 1.0, -1.0, -3.0], [1.0, 2.0, 1.0, -3.0]];
    let pole = |corner: Float| Aabb::new([0.0, 0.0, -9.0], [corner, corner, 9.0]);
    assert_eq!(Trees::of(&[pole(0.99), pole(1.0)]).find(Frustum::from_planes(&planes).unwrap()), [1]);
}

#[test]
fn what_lies_wholly_in_view_is_listed_without_a_visit() {
    let point = |i: u32| Aabb::from_point([i % 32, i / 32 % 32, 100 + i / 1024].map(|v| v as Float));
    let tree = built(&Vec::from_iter((0..32 * 1024).map(point)));
    let (mut visits, mut seen) = (0, Vec::new());
    let frustum = Frustum::from_view_projection(perspective(1.0, -101.5)).unwrap();
    tree.traced(|_| visits += 1).query(frustum, &mut seen);
    assert_eq!(seen.len(), 30 * 1024);
    assert!(visits < tree.stats().leaves / 4, "{visits}");
}

#[test]
fn what_is_no_frustum_is_refused() {
    let refused = Err(Error::InvalidFrustum);
    for camera in
        [[[0.0; 4]; 4], [[1.0; 4]; 4], perspective(Float::NAN, 1.0), perspective(1.0, Float::INFINITY)]
    {
        assert_eq!(Frustum::from_view_projection(camera), refused);
    }
    assert_eq!(Frustum::from_planes(&[[1.0; 4]; 257]), refused);
    assert_eq!(Frustum::from_rotated_box([0.0; 3], [1.0; 3], [[1.0, 0.0, 0.0]; 3]), refused);
}

#[test]
fn a_far_plane_that_the_matrix_cannot_hold_loses_nothing() {
    let rng = &mut Rng::new(1);
    let near: Float = 0.01;
    for far in [100.0, 1e4, 1e5, 1e9, 1e14] {
        for _ in 0..200 {
            let (axes, eye): (_, Point) = (rotation(rng), from_fn(|_| rng.range(-50.0, 50.0).into()));
            let at = |depth: Float| {
                Aabb::from_point(from_fn(|i| eye[i] + depth * (axes[2][i] + 0.5 * axes[0][i])))
            };
            let slope = far / (far - near);
            let gl = perspective((far + near) / (far - near), -2.0 * near * slope);
            for frustum in [
                Frustum::from_view_projection(turned(perspective(slope, -near * slope), axes, eye)).unwrap(),
                Frustum::from_view_projection_gl(turned(gl, axes, eye)).unwrap(),
            ] {
                assert!(frustum.overlaps(&at(0.99 * far)) && !frustum.overlaps(&at(-1.0)), "{far}");
                assert!(far > 100.0 || !frustum.overlaps(&at(1.1 * far)));
            }
        }
    }
}

#[test]
fn a_box_that_is_one_float_beyond_the_tip_is_not_found() {
    // These meet at x = tip + 1/3, which no float holds.
    for tip in [0.0, 1e5] {
        let planes = [[2.0, 1.0], [-2.0, 1.0], [0.0, -1.0]].map(|[y, z]| [-3.0, y, z, 3.0 * tip + 1.0]);
        let slab = |x: Float| Aabb::new([x, -9.0, -9.0], [x + 1.0, 9.0, 9.0]);
        let third: Float = tip + 1.0 / 3.0;
        // In `f64` the stated bound is wider than one float.
        let hair = if size_of::<Float>() == 4 { 0.0 } else { 1e-14 * third };
        let beyond = if f64::from(third) - f64::from(tip) > 1.0 / 3.0 { third } else { third.next_up() };
        let trees = Trees::of(&[slab(beyond + hair), slab(beyond.next_down().next_down())]);
        assert_eq!(trees.find(Frustum::from_planes(&planes).unwrap()), [1]);
    }
}
