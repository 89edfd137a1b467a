//! Faults that users of other broad phases have met, on every layout, mirrored and scaled.

use quadrille_scenes::{Scene, oracle};

use super::common::*;
use super::face::{
    AXES, Aabb, BoxFault, Circle, Error, Float, Handle, Hit, Inside, Nearest, Neighbors, Quadtree, Ray,
};
use super::layouts::Trees;

/// The layouts, seen through a symmetry.
struct Subject(Trees, fn(Aabb) -> Aabb);

impl Subject {
    fn with(&mut self, boxes: &[Aabb]) -> &Self {
        self.0.load(&boxes.iter().copied().map(self.1).collect::<Vec<_>>());
        self
    }

    fn pairs(&self) -> usize {
        self.0.pairs().len()
    }

    fn find(&self, window: Aabb) -> Vec<u32> {
        self.0.find(self.1(window))
    }

    fn ray(&self, origin: Point, direction: Point) -> Ray {
        let [origin, direction] = [origin, direction].map(|v| self.1(v.into()).min);
        Ray::new(origin, direction)
    }
}

fn subjects() -> impl Iterator<Item = Subject> {
    SYMMETRIES.into_iter().map(|symmetry| Subject(Trees::default(), symmetry))
}

#[test]
fn coincident_points_all_pair() {
    for mut tree in subjects() {
        assert_eq!(tree.with(&[point(7.0, -3.0); 200]).pairs(), 19_900);
        assert_eq!(tree.with(&[point(7.0, -3.0); 199]).pairs(), 19_701);
    }
}

#[test]
fn points_that_share_one_coordinate_do_not_pair() {
    for mut tree in subjects() {
        let tree = tree.with(&(0..500).map(|i| point(-2.0, i as Float)).collect::<Vec<_>>());
        assert_eq!((tree.pairs(), tree.find(rect(-2.0, 10.0, -2.0, 19.0))), (0, (10..20).collect()));
    }
}

#[test]
fn large_twins_pair_once_and_are_stored_once() {
    for mut tree in subjects() {
        assert_eq!(tree.with(&[rect(1.0, 1.0, 1023.0, 1023.0); 60]).pairs(), 1770);
        assert!(
            tree.0.linear.stats().bytes < 60 * 6 * size_of::<Aabb>()
                && tree.0.edited.stats().bytes < 60 * 12 * size_of::<Aabb>()
        );
    }
}

#[test]
fn points_on_cell_borders_are_found() {
    let at = |i: u32| 0.1 + 0.6 * i as Float / 64.0;
    let lattice: Vec<Aabb> = (0..65 * 65).map(|i| point(at(i % 65), at(i / 65))).collect();
    for mut tree in subjects() {
        let tree = tree.with(&lattice);
        lattice.iter().zip(0..).for_each(|(&aabb, id)| assert_eq!(tree.find(aabb), [id]));
    }
}

#[test]
fn flat_boxes_find_only_themselves() {
    let mut boxes = vec![rect(8.0, 64.0, 24.0, 64.0), rect(32.0, 4.0, 32.0, 12.0), point(32.0, 32.0)];
    boxes.extend((0..100).map(|i| point(1.0 + (i % 10) as Float / 5.0, 1.0 + (i / 10) as Float / 5.0)));
    for mut tree in subjects() {
        for len in [3, 103] {
            let tree = tree.with(&boxes[..len]);
            (0..3).for_each(|id| assert_eq!(tree.find(boxes[id]), [id as u32]));
        }
    }
}

#[test]
fn touching_is_overlap() {
    for mut tree in subjects() {
        let tree = tree.with(&tiles(3, -1.0));
        assert_eq!(tree.pairs(), 20);
        assert_eq!([0.0, -0.0].map(|zero| tree.find(rect(zero, zero, 1.0, 1.0)).len()), [9, 9]);
    }
}

#[test]
fn boxes_touch_at_zero_whatever_its_signs() {
    for mut tree in subjects() {
        for (below, above) in [(0.0, 0.0), (-0.0, 0.0), (0.0, -0.0), (-0.0, -0.0)] {
            let signed = |aabb: Aabb| {
                let with = |zero: Float| move |side: Float| if side == 0.0 { zero } else { side };
                Aabb::new(aabb.min.map(with(above)), aabb.max.map(with(below)))
            };
            for side in [2, 5, 20] {
                let boxes = Vec::from_iter(tiles(side, -((side / 2) as Float)).into_iter().map(signed));
                assert_eq!(tree.with(&boxes).pairs(), 2 * (side - 1) * (2 * side - 1));
            }
        }
    }
}

#[test]
fn an_invalid_box_is_named_and_changes_nothing() {
    let mut trees = Trees::of(&tiles(7, 0.0));
    let faults = [BoxFault::Infinite, BoxFault::Inverted, BoxFault::Nan, BoxFault::Infinite];
    for ((bad, cause), at) in
        INVALID.into_iter().zip(faults).flat_map(|case| [0, 21, 48].map(|at| (case, at)))
    {
        let mut batch = tiles(7, 100.0);
        batch[at] = bad;
        let moves: Vec<_> = trees.edited.objects().handles().zip(batch.iter().copied()).collect();
        let refusals = [
            (trees.linear.rebuild(&batch), Some(at)),
            (trees.linear.refresh(&batch), Some(at)),
            (trees.edited.update_many(&moves), Some(at)),
            (Quadtree::try_from_iter(batch.iter().map(|&aabb| (aabb, ()))).map(drop), Some(at)),
            (trees.edited.update(moves[at].0, bad), None),
            (trees.edited.insert(bad, ()).map(drop), None),
        ];
        for (outcome, index) in refusals {
            assert_eq!(outcome, Err(Error::InvalidBox { index, cause }));
        }
        trees.edited.validate().unwrap();
        assert_eq!(trees.find(rect(0.0, 0.0, 7.0, 7.0)).len(), 49);
    }
}

#[test]
fn an_invalid_window_finds_nothing_and_an_infinite_one_everything() {
    let trees = Trees::of(&tiles(7, 0.0));
    let found = INVALID.map(|window| trees.find(window).len());
    assert_eq!((found, trees.find(Aabb::EVERYWHERE).len()), ([0, 0, 0, 2 * (AXES - 1)], 49));
    assert_eq!(INVALID.map(|window| trees.find(Inside(window)).len()), [0, 0, 0, AXES - 2]);
    assert_eq!(trees.find(rect(0.0, 0.0, 9.0, Float::NAN)), []);
}

#[test]
fn a_body_that_falls_forever_is_always_found() {
    for mut tree in subjects().take(4) {
        for power in 1..=38 {
            let body = point(0.0, -(Float::powi(10.0, power)));
            let tree = tree.with(&[rect(0.0, 0.0, 2.0, 2.0), rect(1.0, 1.0, 3.0, 3.0), body]);
            assert_eq!((tree.pairs(), tree.find(body)), (1, vec![2]));
        }
    }
}

fn assert_within_twice(visits: [usize; 3], baseline: [usize; 3]) {
    let is_cheap = |layout: usize| (1..=2 * baseline[layout]).contains(&visits[layout]);
    assert!((0..3).all(is_cheap), "{visits:?} against {baseline:?}");
}

#[test]
fn an_outlier_costs_little() {
    let mut boxes: Vec<Aabb> =
        (0..200 * 200).map(|i| point((i % 200) as Float, (i / 200) as Float)).collect();
    let windows: Vec<Aabb> = boxes.iter().step_by(97).map(|aabb| aabb.expanded(1.0)).collect();
    // It comes first, so that the editable tree grows around it.
    boxes.insert(0, point(1e9, 1e9));
    for symmetry in &SYMMETRIES[1..3] {
        let [boxes, windows] =
            [&boxes, &windows].map(|list| list.iter().map(|&b| symmetry(b)).collect::<Vec<_>>());
        let trees = Trees::of(&boxes);
        assert!(trees.pairs().is_empty());
        assert_within_twice(trees.visits(&windows), Trees::of(&boxes[1..]).visits(&windows));
    }
}

#[test]
fn a_ray_along_an_edge_hits_and_one_beside_a_box_misses() {
    for mut tree in subjects() {
        let tree = tree.with(&[rect(4.0, 2.0, 6.0, 5.0)]);
        let cast = |origin, direction| tree.0.hits(tree.ray(origin, direction));
        let at = |distance| [Hit { id: 0, distance }];
        assert_eq!([cast(xy(0.0, 2.0), xy(1.0, 0.0)), cast(xy(0.0, 5.0), xy(1.0, -0.0))], [at(4.0); 2]);
        assert_eq!(cast(xy(9.0, 0.0), xy(0.0, 1.0)), []);
        assert_eq!(cast(xy(5.0, 0.0), xy(0.0, 1.0)), at(2.0));
        assert_eq!([cast(xy(5.0, 3.0), xy(0.0, 1.0)), cast(xy(6.0, 5.0), xy(1.0, 1.0))], [at(0.0); 2]);
    }
}

#[test]
fn a_ray_along_an_axis_costs_what_a_tilted_one_does() {
    let boxes = scene(Scene::Balls, 10_000);
    for mut tree in subjects() {
        let tree = tree.with(&boxes);
        let rays =
            |tilt| boxes.iter().step_by(500).map(move |aabb| tree.ray(aabb.min, xy(tilt, 1.0))).collect();
        let [straight, tilted]: [Vec<Ray>; 2] = [0.0, 1e-3].map(rays);
        assert_within_twice(tree.0.visits(&straight), tree.0.visits(&tilted));
    }
}

#[test]
fn a_new_and_an_emptied_tree_hold_nothing() {
    let (new, mut emptied) = (Trees::default(), Trees::of(&tiles(9, 0.0)));
    emptied.load(&[]);
    for trees in [new, emptied] {
        assert!(trees.pairs().is_empty());
        assert_eq!(trees.find(Aabb::EVERYWHERE), []);
        assert_eq!(trees.find(Inside(Circle::new(xy(0.0, 0.0), Float::INFINITY))), []);
        assert_eq!(trees.hits(Ray::new(xy(0.0, 0.0), xy(1.0, 1.0))), []);
        assert_eq!(trees.hits(Nearest::new(xy(0.0, 0.0), usize::MAX)), []);
        assert_eq!((trees.linear.bounds(), trees.edited.bounds()), (None, None));
    }
}

#[test]
fn any_number_of_neighbours_may_be_asked_for() {
    let (trees, mut hits) = (Trees::of(&[point(1.0, 0.0), point(0.0, 3.0)]), Vec::new());
    for (count, found) in [(0, 0), (9, 2), (1 << 30, 2), (usize::MAX, 2)] {
        let nearest = Nearest::new(xy(0.0, 0.0), count);
        assert_eq!(trees.hits(nearest).len(), found);
        trees.linear.query(nearest, &mut hits);
        assert!(hits.capacity() < 100);
    }
}

#[test]
fn a_handle_from_before_a_clear_reaches_nothing() {
    for shrinks in [false, true] {
        let mut tree = Quadtree::new();
        let a = tree.insert(point(0.0, 0.0), 'a').unwrap();
        tree.clear();
        if shrinks {
            tree.shrink_to_fit();
        }
        let b = tree.insert(point(0.0, 0.0), 'b').unwrap();
        assert_eq!((tree.get(a), tree.aabb(a)), (None, None));
        assert_eq!((tree.update(a, point(1.0, 1.0)), tree.remove(a)), (Err(Error::StaleHandle(a)), None));
        assert_eq!((tree[b], tree.any(xy(0.0, 0.0)), tree.validate()), ('b', Some(b), Ok(())));
    }
}

#[test]
fn only_the_first_removal_succeeds() {
    let mut tree = Quadtree::new();
    let a = tree.insert(point(0.0, 0.0), 'a').unwrap();
    assert_eq!([tree.remove(a), tree.remove(a)], [Some('a'), None]);
    ['b', 'c'].into_iter().for_each(|name| _ = tree.insert(point(0.0, 0.0), name).unwrap());
    assert_eq!((tree.remove(a), tree.len(), tree.validate()), (None, 2, Ok(())));
}

#[test]
fn a_tree_that_is_down_to_one_still_pairs() {
    let row: Vec<Aabb> =
        (0..100).rev().map(|i| rect(3.0 * i as Float, 0.0, 3.0 * i as Float + 1.0, 1.0)).collect();
    for mut tree in subjects() {
        let stages = [&row[..], &row[..1], &[row[0], rect(297.0, 0.0, 299.0, 1.0)]];
        assert_eq!(stages.map(|boxes| tree.with(boxes).pairs()), [0, 0, 1]);
    }
}

fn held<T>(tree: &Quadtree<T>) -> usize {
    tree.stats().bytes + tree.stats().scratch_bytes
}

#[test]
fn a_traveller_leaves_no_memory_behind() {
    let mut tree = Trees::of(&tiles(10, 0.0)).edited;
    let traveller = tree.insert(point(0.0, 0.0), ()).unwrap();
    let [early, late] = [0..1000, 1000..100_000].map(|steps| {
        steps
            .for_each(|step| tree.update(traveller, point(50.0 * step as Float, 0.0).expanded(1.0)).unwrap());
        held(&tree)
    });
    assert_eq!((late, tree.validate()), (early, Ok(())));
}

#[test]
fn churn_leaves_no_memory_behind() {
    let (mut tree, boxes) = (Quadtree::new(), scene(Scene::Balls, 1000));
    let [early, late] = [0..100, 100..1000].map(|rounds| {
        for round in rounds {
            let shifted = |aabb: &Aabb| <Row>::from(*aabb).map(|v| v + 37.0 * round as Float).into();
            boxes.iter().for_each(|aabb| _ = tree.insert(shifted(aabb), ()).unwrap());
            tree.retain(|_, _| false);
        }
        held(&tree)
    });
    assert!(late <= early + early / 2, "{early} became {late}");
}

#[test]
fn boxes_of_every_scale_fit_a_small_stack() {
    let sizes = (-140..127).map(|power| 2f64.powi(power) as Float);
    let boxes: Vec<Aabb> = sizes.flat_map(|v| [point(v, v), rect(0.0, 0.0, v, v), point(v, 0.0)]).collect();
    let work = move || {
        let mut trees = Trees::of(&boxes);
        assert!(trees.linear.stats().depth > 1 && trees.edited.stats().depth > 1);
        assert_eq!(trees.pairs(), oracle::pairs(rows(&boxes)));
        assert_eq!(trees.find(xy(0.0, 0.0)).len(), boxes.len() / 3);
        assert_eq!(trees.find(Circle::new(xy(0.0, 0.0), 0.0)).len(), boxes.len() / 3);
        assert_eq!(trees.hits(Ray::new(xy(0.0, 0.0), xy(1.0, 0.0))).len(), 2 * boxes.len() / 3);
        assert_eq!(trees.hits(Nearest::new(xy(0.0, 0.0), usize::MAX)).len(), boxes.len());

        let mut degrees = vec![0; boxes.len()];
        trees
            .linear
            .neighbors(0.0, &mut Neighbors::new(), &mut degrees, |_, n, near| *n = near.len())
            .unwrap();
        assert_eq!(degrees[1], oracle::neighbors(rows(&boxes), 1, 0.0).len());
        let compare = |handle: Handle, _: &mut (), near: &[Handle]| {
            assert_eq!(near.len(), degrees[handle.index() as usize]);
        };
        trees.edited.neighbors(0.0, &mut Neighbors::new(), compare).unwrap();
        trees.edited.linearize();
        trees.load(&boxes.iter().rev().copied().collect::<Vec<_>>());
        trees.load(&[]);
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}
