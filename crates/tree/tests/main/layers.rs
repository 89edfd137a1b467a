//! Filters on the linear tree: what they allow, against brute force, and what the rest costs.

use proptest::prelude::*;
use quadrille_scenes::{Rng, Scene, oracle};

use super::brute::check_queries;
use super::common::*;
use super::face::{Aabb, Error, Filter, Float, LinearQuadtree, Nearest, Neighbors, Pairs, Ray};
use super::forgery::{assert_hidden_damage_is_harmless, assert_plain_damage_is_noticed};
use super::layouts::{Aligned, sorted_pairs};

fn filtered(boxes: &[Aabb], filters: &[Filter]) -> LinearQuadtree {
    let mut tree = LinearQuadtree::new();
    tree.refresh_filtered(boxes, filters).and(tree.validate()).unwrap();
    tree
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn filters_allow_what_brute_force_does(seed: u64, count in prop_oneof![0..40usize, 300..900usize]) {
        let mut maker = Maker::new(seed);
        let (mut boxes, mut filters) = (maker.boxes(count), any_filters(&mut maker.rng, count));
        let (mut tree, mut between) = (LinearQuadtree::new(), Pairs::new());
        for frame in 0..3 {
            boxes.iter_mut().step_by(90).for_each(|aabb| *aabb = maker.aabb());
            if frame == 2 {
                filters.reverse();
            }
            tree.refresh_filtered(&boxes, &filters).and(tree.validate()).unwrap();
            let mut expected = oracle::pairs(rows(&boxes));
            expected.retain(|&[a, b]| may_pair(filters[a as usize], filters[b as usize]));
            prop_assert_eq!(&sorted_pairs(&tree), &expected);

            let mut listed = Vec::new();
            let list = |id, _: &mut Aabb, near: &[u32]| listed.extend(near.iter().map(|&other| [id, other]));
            tree.neighbors(0.0, &mut Neighbors::new(), &mut boxes, list).unwrap();
            let both_ways = Vec::from_iter(expected.iter().flat_map(|&[a, b]| [[a, b], [b, a]]));
            prop_assert_eq!(sorted(&listed), sorted(&both_ways));

            let bytes = Aligned::new(&tree.to_bytes());
            prop_assert_eq!(&sorted_pairs(&bytes.open().unwrap()), &expected);
            prop_assert_eq!(&sorted_pairs(&LinearQuadtree::from_bytes(bytes.bytes()).unwrap()), &expected);

            let mask = [u64::MAX, 0, 1, 1 << 63 | 2, 1 << maker.rng.below(64)][maker.rng.below(5)];
            let is_wanted = |&id: &u32| mask == u64::MAX || filters[id as usize].category & mask != 0;
            let ids = Vec::from_iter((0..count as u32).filter(is_wanted));
            let wanted = Vec::from_iter(ids.iter().map(|&id| boxes[id as usize]));
            check_queries(&tree.among(mask), &ids, &wanted, &mut maker);
        }

        let plain = maker.boxes(50);
        tree.pairs_with(&built(&plain), &mut between).unwrap();
        let all = (0..count as u32).flat_map(|a| (0..50).map(move |b| (a, b)));
        let meets = |&(a, b): &(u32, u32)| {
            boxes[a as usize].overlaps(&plain[b as usize]) && may_pair(filters[a as usize], Filter::default())
        };
        prop_assert_eq!(sorted(&between), Vec::from_iter(all.filter(meets)));

        tree.refresh(&boxes).and(tree.validate()).unwrap();
        prop_assert_eq!(sorted_pairs(&tree), oracle::pairs(rows(&boxes)));
        prop_assert_eq!(tree.among(2).any(Aabb::EVERYWHERE), None);
    }
}

#[test]
fn too_few_filters_are_refused_and_change_nothing() {
    let mut tree = filtered(&[point(0.0, 0.0); 2], &[Filter::new(1, 0); 2]);
    let refusal = tree.refresh_filtered(&[point(0.0, 0.0); 3], &[]);
    assert_eq!(refusal, Err(Error::LengthMismatch { expected: 3, found: 0 }));
    assert_eq!((tree.len(), sorted_pairs(&tree)), (2, vec![]));
}

#[test]
fn a_crowd_that_ignores_itself_costs_in_proportion_to_its_size() {
    for (kind, crowd) in CROWDS.into_iter().enumerate() {
        let (boxes, filters): (Vec<Aabb>, Vec<Filter>) = (0..20_000).map(crowd).unzip();
        let tree = filtered(&boxes, &filters);
        let mut pairs = Pairs::new();
        tree.pairs(&mut pairs).unwrap();
        let work = tree.pair_work();
        assert!(!pairs.is_empty() && work.visits < 20_000, "crowd {kind}: {work:?}");
        assert!(work.box_tests < 40 * (20_000 + pairs.len() as u64), "crowd {kind}: {work:?}");
    }
}

#[test]
fn a_rare_layer_is_found_in_a_few_visits() {
    let (boxes, mut rng) = (scene(Scene::Balls, 50_000), Rng::new(1));
    let mut filters = Vec::from_iter(boxes.iter().map(|_| Filter::new(1, rng.next_u64())));
    filters[..4].fill(Filter::new(2, 1));
    let (tree, mut visits, mut ids) = (filtered(&boxes, &filters), 0, Vec::new());
    let players = tree.among(2);
    let traced = players.traced(|_| visits += 1);
    traced.query(Aabb::EVERYWHERE, &mut ids);
    assert_eq!(sorted(&ids), [0, 1, 2, 3]);
    assert!(traced.closest(Nearest::new(boxes[9].min, 1)).is_some_and(|hit| hit.id < 4));
    assert!(
        traced
            .visit(Ray::sweep(boxes[9].expanded(1e4 as Float), xy(1.0, 0.0)), std::ops::ControlFlow::Break)
            .is_break()
    );
    assert!(visits < 3 * 4 * 5, "{visits}");
}

#[test]
fn damage_to_saved_filters_is_refused_or_harmless() {
    let boxes = tiles(6, 0.0);
    let bytes = filtered(&boxes, &any_filters(&mut Rng::new(2), boxes.len())).to_bytes();
    assert_plain_damage_is_noticed(&bytes);
    assert_hidden_damage_is_harmless(&bytes);
}
