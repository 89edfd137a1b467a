//! The parts of a tree: their indices, their children, and values folded over them.

use proptest::prelude::*;

use super::common::*;
use super::face::{Aabb, Part, Search, WholeTree};
use super::layouts::{Position, Trees, each};

fn ids_below<I: Position + quadrille::Id>(part: Part<'_, I>, below: &[Vec<u32>]) -> Vec<u32> {
    assert_eq!(below.len(), part.children().count());
    part.boxes().map(|(id, _)| id.position()).chain(below.concat()).collect()
}

fn check<S: WholeTree<Id: Position> + Sync>(tree: &Search<S>, boxes: &[Aabb]) {
    let mut lists = vec![vec![7]; 3];
    tree.fold(&mut lists, ids_below);
    let everything = tree.root().map_or(Vec::new(), |root| sorted(&lists[root.index()]));
    assert!(everything.into_iter().eq(0..boxes.len() as u32));

    let mut walked = Vec::new();
    tree.walk(|part, _| {
        let list = &lists[part.index()];
        assert!(
            list.len() == part.count() && list.iter().all(|&id| part.bounds().contains(&boxes[id as usize]))
        );
        assert!(part.boxes().all(|(id, aabb)| aabb == boxes[id.position() as usize]));
        walked.push((part.key(), part.index()));
        true
    });
    let (mut stack, mut descended) = (Vec::from_iter(tree.root()), Vec::new());
    while let Some(part) = stack.pop() {
        descended.push((part.key(), part.index()));
        stack.extend(part.children());
    }
    assert_eq!(sorted(&walked), sorted(&descended));
    assert_eq!(lists.iter().filter(|list| !list.is_empty()).count(), walked.len());

    #[cfg(feature = "parallel")]
    {
        let mut twin = Vec::new();
        let jobs: &[&str] = if boxes.len() > 16 * 32 { &["storage/fold"] } else { &[] };
        on_threads(2, || sharing(jobs, || tree.par_fold(&mut twin, ids_below)));
        assert_eq!(twin, lists);
    }
}

proptest! {
    #![proptest_config(config(30))]

    #[test]
    fn each_part_gets_the_value_of_all_below_it(seed: u64, count in prop_oneof![0..40usize, 40..1500usize]) {
        let mut maker = Maker::new(seed);
        // The editable tree is left with free nodes, and with gaps among its lanes.
        let (mut trees, boxes) = (Trees::of(&maker.boxes(2 * count)), maker.boxes(count));
        trees.load(&boxes);
        each!(trees, |tree| check(tree, &boxes));
    }
}

#[test]
fn most_indices_of_a_large_tree_are_used() {
    let boxes = scene(quadrille_scenes::Scene::Clusters, 10_000);
    let (tree, mut values) = (built(&boxes), Vec::new());
    check(&tree, &boxes);
    tree.fold(&mut values, |_, _| ());
    assert!(values.len() < 2 * (tree.stats().nodes + tree.stats().leaves));
}
