//! The linear tree against brute force.

use std::ops::ControlFlow;

use super::common::*;
use super::face::{Aabb, Error, Float, LinearQuadtree, Neighbors, Pairs};
use proptest::prelude::*;
use quadrille_scenes::{Scene, oracle};

fn pairs_of(tree: &LinearQuadtree) -> Pairs {
    let mut pairs = Pairs::new();
    tree.pairs(&mut pairs).unwrap();
    pairs
}

fn neighbors_of(tree: &LinearQuadtree, margin: Float) -> Vec<Vec<u32>> {
    let mut lists = vec![Vec::new(); tree.len()];
    tree.neighbors(margin, &mut Neighbors::new(), &mut lists, |_, list, near| list.extend(near)).unwrap();
    lists
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn every_answer_matches_brute_force_whatever_the_slice_becomes(seed: u64, count in 0..900usize) {
        let (mut maker, mut tree, mut hits) = (Maker::new(seed), LinearQuadtree::new(), vec![7]);
        let mut boxes = maker.boxes(count);
        for round in 0..4 {
            tree.refresh(&boxes).unwrap();
            tree.validate().unwrap();
            prop_assert_eq!(sorted(&pairs_of(&tree)), oracle::pairs(rows(&boxes)));
            for window in [maker.window(), maker.window(), maker.window(), Aabb::EVERYWHERE] {
                tree.query(window, &mut hits);
                prop_assert_eq!(sorted(&hits), oracle::window(rows(&boxes), window.into()));
            }
            let margin = [0.0, maker.aabb().half_size()[0], 3.0, Float::INFINITY][round];
            for (id, list) in neighbors_of(&tree, margin).iter().enumerate().step_by(7) {
                prop_assert_eq!(sorted(list), oracle::neighbors(rows(&boxes), id as u32, margin));
            }
            match round {
                0 => boxes.iter_mut().step_by(40).for_each(|aabb| *aabb = maker.aabb()),
                1 => boxes = Maker::new(!seed).boxes(count),
                _ => boxes = maker.boxes(count / 3),
            }
        }
    }
}

#[test]
fn large_scenes_match_brute_force_in_few_bytes() {
    for kind in Scene::ALL {
        let boxes = scene(kind, 17_000);
        let tree = built(&boxes);
        tree.validate().unwrap();
        assert_eq!(sorted(&pairs_of(&tree)), oracle::pairs(rows(&boxes)), "{kind}");
        assert!(
            tree.stats().bytes <= (size_of::<Aabb>() * 3 / 2 + 6) * boxes.len(),
            "{kind}: {:?}",
            tree.stats()
        );
    }
}

#[test]
fn a_visitor_sees_the_collected_order_and_can_stop() {
    let (tree, mut seen) = (built(&scene(Scene::Pile, 12_000)), Vec::new());
    let outcome = tree.visit_pairs(|a, b| {
        seen.push([a, b]);
        if seen.len() == 5000 { ControlFlow::Break("enough") } else { ControlFlow::Continue(()) }
    });
    assert_eq!((outcome, &seen[..]), (ControlFlow::Break("enough"), &pairs_of(&tree)[..5000]));
}

#[test]
fn the_limit_is_exact_and_leaves_nothing_behind() {
    let tree = built(&[point(1.0, 1.0); 200]);
    let mut pairs = Pairs::with_limit(19_900);
    assert_eq!((tree.pairs(&mut pairs), pairs.len()), (Ok(()), 19_900));
    pairs.set_limit(19_899);
    assert_eq!((tree.pairs(&mut pairs), pairs.len()), (Err(Error::LimitExceeded { limit: 19_899 }), 0));

    let mut called = [false; 200];
    let mut pass = |limit| {
        tree.neighbors(0.0, &mut Neighbors::with_limit(limit), &mut called, |_, called, _| *called ^= true)
    };
    assert_eq!((pass(39_799), pass(39_800)), (Err(Error::LimitExceeded { limit: 39_799 }), Ok(())));
    assert_eq!(called, [true; 200]);
}

#[test]
fn a_crowd_is_refused_long_before_it_is_listed() {
    let mut pairs = Pairs::with_limit(1000);
    assert!(built(&vec![point(1.0, 1.0); 400_000]).pairs(&mut pairs).is_err());
    assert!(pairs.bytes() < 1 << 20);
}

#[test]
fn the_per_entity_pass_refuses_bad_arguments() {
    let tree = built(&[point(0.0, 0.0); 2]);
    let pass = |margin, len| tree.neighbors(margin, &mut Neighbors::new(), &mut vec![(); len], |_, _, _| ());
    assert_eq!(pass(1.0, 3), Err(Error::LengthMismatch { expected: 2, found: 3 }));
    assert_eq!(pass(-1.0, 2), Err(Error::InvalidMargin(-1.0)));
    assert!(matches!(pass(Float::NAN, 2), Err(Error::InvalidMargin(_))));
}
