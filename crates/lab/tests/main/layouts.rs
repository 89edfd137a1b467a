//! Every layout gives the oracle's answers, and knows beforehand what it is bad at.

use bytemuck::{cast, cast_slice};
use quadrille::Aabb;
use quadrille_lab::layouts::{Error, Inspect, Name, Query, Settings, StrictTree, Unsuitable};
use quadrille_scenes::{Rng, Scene, oracle};

type Rect = [f32; 4];

const INFINITY: f32 = f32::INFINITY;

fn corners(boxes: &[Rect]) -> Vec<Rect> {
    boxes.iter().map(|&[x, y, ..]| [x, y, x, y]).collect()
}

/// A box on a coarse lattice, so that it often touches others and midlines.
fn snapped(rng: &mut Rng, scale: f32) -> Rect {
    let [x, y] = [(); 2].map(|()| {
        let (min, sizes) = (rng.below(17), [1, 2, 17][rng.below(3)]);
        [min, (min + rng.below(sizes)).min(16)].map(|step| (step as f32 - 8.0) * scale)
    });
    [x[0], y[0], x[1], y[1]]
}

fn check_all(boxes: &[Rect], settings: Settings) {
    for name in Name::ALL {
        let boxes = if name == Name::Point { corners(boxes) } else { boxes.to_vec() };
        let (mut layout, mut hits) = (name.layout(settings), vec![9]);
        layout.build(&[Aabb::default(); 3]).unwrap();
        layout.build(cast_slice(&boxes)).unwrap();
        layout.churn(cast_slice(&boxes)).unwrap();

        let count = layout.pairs().unwrap();
        let mut pairs: Vec<_> = layout.found_pairs().iter().map(|&[a, b]| [a.min(b), a.max(b)]).collect();
        pairs.sort_unstable();
        assert_eq!((count, &pairs), (pairs.len(), &oracle::pairs(&boxes)), "{name} {settings:?} {boxes:?}");
        assert!(layout.pair_work().box_tests >= count as u64, "{name}");
        assert!(layout.bytes() >= 12 * boxes.len(), "{name}");
        assert_eq!(layout.tree().is_some(), name.is_tree());

        for &window in boxes.iter().take(8).chain(&[[-INFINITY, -INFINITY, INFINITY, INFINITY]]) {
            layout.query(cast(window), &mut hits);
            hits.sort_unstable();
            assert_eq!(hits, oracle::window(&boxes, window), "{name} {window:?} {boxes:?}");
        }
        for window in [[1.0, -9.0, 0.0, 9.0], [f32::NAN, -9.0, 9.0, 9.0]] {
            layout.query(cast(window), &mut hits);
            assert!(hits.is_empty(), "{name} {window:?}");
        }
    }
}

#[test]
fn every_layout_matches_the_oracle_on_the_scenes() {
    for scene in Scene::ALL {
        for count in [0, 1, 2, 500] {
            check_all(&scene.boxes(count, 1), Settings { capacity: 8, depth: 6 });
        }
    }
}

#[test]
fn every_layout_matches_the_oracle_on_touching_flat_tiny_and_huge_boxes() {
    let rng = &mut Rng::new(2);
    for scale in [0.0, 1e-45, 0.1, 1.0, 1e7, f32::MAX / 8.0] {
        for _ in 0..40 {
            let boxes: Vec<Rect> = (0..rng.below(50)).map(|_| snapped(rng, scale)).collect();
            check_all(&boxes, Settings { capacity: rng.below(4), depth: rng.below(5) });
        }
    }
}

#[test]
fn every_tree_traces_what_brute_force_finds() {
    let rng = &mut Rng::new(3);
    let all: Vec<Rect> = (0..300).map(|_| snapped(rng, 1.0)).collect();
    for name in Name::ALL.into_iter().filter(|name| name.is_tree()) {
        let boxes = if name == Name::Point { corners(&all) } else { all.clone() };
        let mut layout = name.layout::<Aabb>(Settings { capacity: 4, depth: 4 });
        layout.build(cast_slice(&boxes)).unwrap();
        for _ in 0..30 {
            let window @ [x, y, ..] = snapped(rng, 1.0);
            let squared = |id: &u32| {
                let [x0, y0, x1, y1] = boxes[*id as usize];
                ((x.clamp(x0, x1) - x).powi(2) + (y.clamp(y0, y1) - y).powi(2)) as u32
            };
            let mut nearest: Vec<u32> = (0..300).collect();
            nearest.sort_by_key(squared);
            nearest[..7].sort_unstable();
            let is_on_diagonal = |id: &u32| {
                (0..17).any(|t| {
                    oracle::overlaps(
                        boxes[*id as usize],
                        [x + t as f32, y - t as f32, x + t as f32, y - t as f32],
                    )
                })
            };
            let work = layout.query_work(cast(window));
            let tree = layout.tree().unwrap();
            assert_eq!(tree.trace(Query::Window(cast(window))).visited.len() as u64, work.visits, "{name}");
            let cells = tree.cells();
            for (query, expected) in [
                (Query::Window(cast(window)), oracle::window(&boxes, window)),
                (Query::Circle([x, y], 2.0), (0..300).filter(|id| squared(id) <= 4).collect()),
                (Query::Ray([x, y], [0.0, -3.0]), oracle::window(&boxes, [x, -INFINITY, x, y])),
                (Query::Ray([x, y], [1.0, -1.0]), (0..300).filter(is_on_diagonal).collect()),
                (Query::Nearest([x, y], 7), nearest[..7].to_vec()),
            ] {
                let trace = tree.trace(query);
                assert_eq!(trace.hits, expected, "{name} {query:?}");
                assert!(trace.visited.iter().all(|cell| cells.contains(cell)), "{name} {query:?}");
            }
        }
    }
}

#[test]
fn an_edited_strict_tree_is_the_tree_of_its_boxes() {
    let (rng, world) = (&mut Rng::new(4), Aabb::new([-8.0, -8.0], [6.0, 8.0]));
    for capacity in 0..4 {
        let settings = Settings { capacity, depth: 5 };
        let (mut tree, mut places) = (StrictTree::new(world, settings), [None; 40]);
        for _ in 0..500 {
            let (id, to) = (rng.below(40), cast(snapped(rng, 1.0)));
            let place = (places[id].is_none() || rng.below(3) > 0).then_some(to);
            match (std::mem::replace(&mut places[id], place), place) {
                (None, _) => tree.insert(id as u32, to).unwrap(),
                (Some(from), Some(to)) => assert!(tree.update(id as u32, from, to).unwrap()),
                (Some(from), None) => assert!(tree.remove(id as u32, from) && !tree.remove(id as u32, from)),
            }
            let live = || (0..).zip(places).filter_map(|(id, place)| Some((id, place?)));
            let mut fresh = StrictTree::new(world, settings);
            live().for_each(|(id, aabb)| fresh.insert(id, aabb).unwrap());
            assert_eq!(tree.cells(), fresh.cells());
            let expected = live().filter(|(_, aabb)| aabb.overlaps(&to)).map(|(id, _)| id);
            assert_eq!(tree.trace(Query::Window(to)).hits, Vec::from_iter(expected));
        }
    }
}

#[test]
fn an_invalid_box_is_refused_and_changes_nothing() {
    for name in Name::ALL {
        let mut layout = name.layout(Settings::default());
        assert_eq!(layout.pairs(), Ok(0));
        layout.build(&[Aabb::default(); 3]).unwrap();
        assert!(layout.build(&[Aabb::from_point([f32::NAN, 0.0])]).is_err());
        assert_eq!(layout.pairs(), Ok(3), "{name}");
    }
}

#[test]
fn the_longest_list_and_the_deepest_tree_fit_a_small_stack() {
    let run = || {
        let mut list = Name::List.layout(Settings::default());
        list.build(&vec![Aabb::default(); 200_000]).unwrap();
        for name in Name::ALL {
            let mut layout = name.layout(Settings { capacity: 0, depth: usize::MAX });
            layout.build(&[0.0, 0.0, 1e-30, 1e30].map(|x| Aabb::from_point([x, x]))).unwrap();
            assert_eq!(layout.pairs(), Ok(1));
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap();
}

#[test]
fn a_layout_is_turned_down_where_it_would_be_slow_or_large() {
    let usual = Settings::default();
    let refused = |boxes: &[Rect]| -> Vec<Name> {
        let is_slow = |name: &Name| name.check_pairs::<Aabb>(cast_slice(boxes), usual, 10_000_000).is_err();
        Name::ALL.into_iter().filter(is_slow).collect()
    };
    let mut balls = Scene::Balls.boxes(20_000, 1);
    assert_eq!(refused(&balls), [Name::Scan, Name::List, Name::Point]);
    balls.push([1e9; 4]);
    assert_eq!(refused(&balls), Name::ALL[..8]);

    let crowd = vec![Aabb::default(); 50_000];
    assert_eq!(Name::Linear.check_pairs(&crowd, usual, u64::MAX), Err(Error::TooManyPairs.into()));
    assert_eq!(Name::Strict.check_build(&crowd, usual), Ok(()));
    let giants = [Aabb::new([0.0; 2], [1.0; 2]); 17];
    assert!(matches!(Name::Duplicating.check_build(&giants, usual), Err(Unsuitable::TooLarge(_))));
}

#[test]
fn the_forecast_is_near_the_tests_that_are_made() {
    let settings = Settings { capacity: 16, depth: 6 };
    for scene in Scene::ALL {
        let boxes = scene.boxes(3000, 1);
        for name in [Name::Scan, Name::Strict, Name::Duplicating, Name::Loose, Name::Grid] {
            let mut layout = name.layout::<Aabb>(settings);
            layout.build(cast_slice(&boxes)).unwrap();
            let tests = layout.pair_work().box_tests;
            let allows = |limit| name.check_pairs::<Aabb>(cast_slice(&boxes), settings, limit).is_ok();
            assert!(allows(tests * 8) && !allows(tests / 8), "{name} {scene}");
        }
    }
}
