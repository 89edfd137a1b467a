//! What sets the faces apart: a third axis, the range of `f64`, and the vectors of other crates.

use quadrille::{BoxFault, Error, Pairs, d2_f64, d3, d3_f64};
use quadrille_scenes::Scene;

#[test]
fn cubes_that_touch_at_a_face_an_edge_or_a_corner_pair() {
    let cube = |i: u8| d3::Aabb::from_position_size([i % 3, i / 3 % 3, i / 9].map(f32::from), [1.0; 3]);
    let (tree, mut pairs) =
        (d3::LinearOctree::from_boxes(&Vec::from_iter((0..27).map(cube))).unwrap(), Pairs::new());
    tree.pairs(&mut pairs).unwrap();
    assert_eq!(pairs.len(), 158);
}

#[test]
fn boxes_that_differ_only_in_depth_do_not_pair() {
    let floor = |i: u16| d3::Aabb::from_position_size([0.0, 0.0, 3.0 * f32::from(i)], [50.0, 50.0, 1.0]);
    let tree = d3::LinearOctree::from_boxes(&Vec::from_iter((0..5000).map(floor))).unwrap();
    assert_eq!(tree.visit_pairs(|a, b| std::ops::ControlFlow::Break([a, b])).break_value(), None);
    assert!(tree.pair_work().box_tests < 5000 * 100, "{:?}", tree.pair_work());
}

#[test]
fn a_flat_world_costs_about_what_it_does_in_two_axes() {
    let spots: Vec<[f32; 2]> = Scene::Balls.boxes(10_000, 1).iter().map(|row| [row[0], row[1]]).collect();
    let lift = |&[x, y]: &[f32; 2]| d3::Aabb::from_point([x, y, 3.0]);
    let flat = quadrille::Quadtree::try_from_iter(spots.iter().map(|&spot| (spot.into(), ()))).unwrap();
    let packed = d3::LinearOctree::from_boxes(&Vec::from_iter(spots.iter().map(lift))).unwrap();
    let mut edited = d3::Octree::new();
    spots.iter().for_each(|spot| _ = edited.insert(lift(spot), ()).unwrap());

    let mut found = Vec::new();
    for (z, count) in [(3.0, 10_000), (3.001, 0)] {
        packed.query(d3::Aabb::new([-1e6, -1e6, z], [1e6, 1e6, z]), &mut found);
        assert_eq!(found.len(), count);
    }
    let mut visits = [0; 3];
    for spot in spots.iter().step_by(50) {
        flat.traced(|_| visits[0] += 1).query(quadrille::Aabb::from(*spot).expanded(2.0), &mut Vec::new());
        packed.traced(|_| visits[1] += 1).query(lift(spot).expanded(2.0), &mut found);
        edited.traced(|_| visits[2] += 1).query(lift(spot).expanded(2.0), &mut Vec::new());
    }
    assert!(visits[1].max(visits[2]) <= 2 * visits[0], "{visits:?}");
}

#[test]
fn floors_walls_and_poles_cost_in_proportion_to_their_number() {
    // Each shape has an octant of its own, in which it is long on the axes of its bits.
    let tests_among = |count: u16| {
        let thing = |(shape, i): (usize, u16)| {
            let cells = [i % 64, i / 64].map(|cell| f32::from(cell) * 64.0);
            let mut places = if shape.count_ones() == 2 { vec![f32::from(i)] } else { cells.to_vec() };
            let spans: [[f32; 2]; 3] = std::array::from_fn(|axis| match shape >> axis & 1 {
                1 => [1.0, 5000.0],
                _ => places.pop().map(|at| [-at - 1.5, -at - 1.0]).unwrap(),
            });
            d3::Aabb::new(spans.map(|span| span[0]), spans.map(|span| span[1]))
        };
        let boxes = Vec::from_iter((1..7).flat_map(|shape| (0..count).map(move |i| (shape, i))).map(thing));
        let tree = d3::LinearOctree::from_boxes(&boxes).unwrap();
        assert!(tree.visit_pairs(|_, _| std::ops::ControlFlow::Break(())).is_continue());
        tree.pair_work().box_tests
    };
    let [few, many] = [1000, 4000].map(tests_among);
    assert!(few < 6000 * 100 && many < 5 * few, "{few} and {many}");
}

#[test]
fn far_sites_cost_what_near_ones_do() {
    let site = Scene::Balls.boxes(50_000, 1);
    let [near, far] = [1e3, 1e9].map(|distance| {
        // Sixteenths stay exact at any of these distances.
        let place = |row: &[f32; 4], at: f64| row.map(|v| f64::from((v * 16.0).round() / 16.0) + at).into();
        let boxes = site.iter().flat_map(|row| [place(row, distance), place(row, -distance)]);
        let tree = d2_f64::LinearQuadtree::from_boxes(&Vec::from_iter(boxes)).unwrap();
        let mut pairs = Pairs::new();
        tree.pairs(&mut pairs).unwrap();
        pairs.sort_unstable();
        (pairs.to_vec(), tree.pair_work().box_tests)
    });
    assert!(!near.0.is_empty() && near.0 == far.0);
    assert!(far.1 < near.1 * 5 / 4, "{} against {}", far.1, near.1);
}

#[test]
fn fixed_point_boxes_one_step_apart_do_not_pair() {
    let raw = [[0, 0, i32::MAX - 1, 9], [i32::MAX, 0, i32::MAX, 9]];
    let tree = d2_f64::LinearQuadtree::from_boxes(&raw.map(|row| row.map(f64::from).into())).unwrap();
    assert!(tree.visit_pairs(|_, _| std::ops::ControlFlow::Break(())).is_continue());
}

#[test]
fn doubles_keep_apart_what_singles_would_merge() {
    // Far sites, milliseconds since 1970, and the ends of the range of `i32`.
    for (start, step) in
        [(1e11, 1e-3), (1_790_000_000_000.0, 1.0), (i32::MIN.into(), 1.0), (i32::MAX.into(), -1.0)]
    {
        let spots: Vec<[f64; 3]> = (0..1000).map(|i| [start + step * f64::from(i), start, start]).collect();
        let mut tree = d3_f64::Octree::new();
        let handles = Vec::from_iter(spots.iter().map(|&spot| tree.insert(spot.into(), ()).unwrap()));
        let mut found = Vec::new();
        for (&spot, handle) in spots.iter().zip(handles) {
            tree.query(spot, &mut found);
            assert_eq!(found, [handle]);
        }
    }
}

#[test]
fn a_double_past_the_limit_is_refused() {
    let boxes = [1e150, -1e150, 1e151].map(|x| d2_f64::Aabb::from_point([x, 0.0]));
    let error = d2_f64::LinearQuadtree::from_boxes(&boxes).unwrap_err();
    assert_eq!(error, Error::InvalidBox { index: Some(2), cause: BoxFault::TooLarge });
    assert!(error.to_string().starts_with("box 2 ") && error.to_string().contains("1e150"), "{error}");
}

#[test]
fn a_saved_tree_opens_only_in_its_own_face() {
    let solid = d3::LinearOctree::new().to_bytes();
    let error = quadrille::LinearQuadtree::from_bytes(&solid).unwrap_err();
    assert_eq!(error, Error::WrongSpace { axes: 3, float_bits: 32 });
    assert_eq!(d3_f64::SavedOctree::open(&solid).err(), Some(error));
    let first = d2_f64::LinearQuadtree::from_bytes(include_bytes!("version_1.bin"));
    assert_eq!(first.err(), Some(Error::WrongSpace { axes: 2, float_bits: 32 }));
}

/// Checks that a type of vector makes boxes, regions and rays in a face.
#[cfg(all(feature = "glam", feature = "mint"))]
macro_rules! check_vector {
    ($($face:ident)::+, $tree:ident, $vector:ty, $axes:literal) => {{
        use $($face)::+::{Aabb, Ray, $tree};
        let corners = [[0.5; $axes], [1.5; $axes]].map(<$vector>::from);
        let aabb = Aabb::from(corners);
        assert_eq!((aabb, <[$vector; 2]>::from(aabb)), (Aabb::new([0.5; $axes], [1.5; $axes]), corners));
        let tree = $tree::from_boxes(&corners.map(Aabb::from)).unwrap();
        assert_eq!(tree.any(corners[1]), Some(1));
        assert_eq!(tree.closest(Ray::segment([2.5; $axes], corners[0])).map(|hit| hit.distance), Some(0.5));
    }};
}

#[cfg(all(feature = "glam", feature = "mint"))]
#[test]
fn glam_and_mint_vectors_are_points_and_corners() {
    check_vector!(quadrille, LinearQuadtree, glam::Vec2, 2);
    check_vector!(quadrille, LinearQuadtree, mint::Point2<f32>, 2);
    check_vector!(d3, LinearOctree, glam::Vec3, 3);
    check_vector!(d3, LinearOctree, glam::Vec3A, 3);
    check_vector!(d3, LinearOctree, mint::Point3<f32>, 3);
    check_vector!(d2_f64, LinearQuadtree, glam::DVec2, 2);
    check_vector!(d2_f64, LinearQuadtree, mint::Point2<f64>, 2);
    check_vector!(d3_f64, LinearOctree, glam::DVec3, 3);
    check_vector!(d3_f64, LinearOctree, mint::Point3<f64>, 3);
}
