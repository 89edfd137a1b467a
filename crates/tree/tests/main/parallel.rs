//! The parallel calls of the editable tree and of the queries give what their serial twins do.

use quadrille_scenes::{Rng, Scene};
use rayon::prelude::*;

use super::common::*;
use super::face::{Batch, Handle, Nearest, Neighbors, Pairs, Quadtree};
use super::layouts::{Trees, each};

/// Every node, leaf and box, in order.
fn shape<T>(tree: &Quadtree<T>) -> Vec<impl PartialEq + use<T>> {
    let mut parts = Vec::new();
    tree.walk(|part, _| {
        parts.push((part.key(), part.bounds(), Vec::from_iter(part.boxes())));
        true
    });
    parts
}

#[test]
fn tiles_give_the_same_pairs_on_any_number_of_threads() {
    let trees = Trees::of(&tiles(135, 0.0));
    each!(trees, |tree| {
        let (mut serial, mut parallel) = (Pairs::new(), Pairs::new());
        tree.pairs(&mut serial).unwrap();
        for threads in [1, 2, 3, 8] {
            on_threads(threads, || tree.par_pairs(&mut parallel)).unwrap();
            assert!(parallel.len() == 134 * 538 && parallel[..] == serial[..]);
        }
    });
}

#[test]
fn parallel_edits_leave_the_same_tree() {
    for kind in [Scene::Mixed, Scene::Clusters] {
        let (mut boxes, mut rng) = (kind.boxes(20_000, 1), Rng::new(1));
        let mut motion = kind.motion(&boxes, 1);
        let mut serial =
            Quadtree::try_from_iter(lifted(&boxes).into_iter().map(|aabb| (aabb, Vec::new()))).unwrap();
        serial.retain(|handle, _| handle.index() % 11 > 0);
        let mut parallel = serial.clone();
        on_threads(3, || {
            // Single edits, a sweep, a sweep with many leavers, and a rebuild.
            for (stride, teleports) in [(20, 0), (1, 0), (2, 1000), (1, 20_000)] {
                motion.advance(&mut boxes);
                rng.shuffle(&mut boxes[..teleports]);
                let (handles, targets) = (serial.objects().handles().step_by(stride), lifted(&boxes));
                let moves: Vec<_> =
                    handles.map(|handle| (handle, targets[handle.index() as usize])).collect();
                serial.update_many(&moves).and(parallel.par_update_many(&moves)).unwrap();
                assert!(moves.iter().all(|&(handle, aabb)| parallel.aabb(handle) == Some(aabb)));
                assert!(parallel.validate().is_ok() && shape(&parallel) == shape(&serial));
            }
            serial.linearize();
            parallel.par_linearize();
            assert!(shape(&parallel) == shape(&serial));

            let note =
                |handle, list: &mut Vec<Handle>, near: &[Handle]| list.extend(near.iter().chain([&handle]));
            serial.neighbors(0.5, &mut Neighbors::new(), note).unwrap();
            parallel.par_neighbors(0.5, &mut Neighbors::new(), note).unwrap();
            assert!(parallel.iter().eq(serial.iter()));
            assert!(parallel.par_iter_mut().all(|(handle, list)| list.pop() == Some(handle)));
        });
    }
}

#[test]
fn parallel_batches_and_pairs_between_trees_keep_their_order_and_limit() {
    let (trees, others) = (Trees::of(&scene(Scene::Mixed, 18_000)), scene(Scene::Balls, 18_000));
    let nearest: Vec<_> = others.iter().step_by(4).map(|aabb| Nearest::new(aabb.min, 3)).collect();
    let other = built(&others);
    on_threads(3, || {
        each!(trees, |tree| {
            let (mut serial, mut parallel) = (Batch::new(), Batch::new());
            tree.batch(&nearest, &mut serial).and(tree.par_batch(&nearest, &mut parallel)).unwrap();
            assert!(parallel.iter().eq(serial.iter()));

            let (mut serial, mut parallel) = (Pairs::new(), Pairs::new());
            tree.pairs_with(&other, &mut serial).and(tree.par_pairs_with(&other, &mut parallel)).unwrap();
            assert!(serial.len() > 1000 && parallel[..] == serial[..]);
            for (limit, fits) in [(serial.len(), true), (serial.len() - 1, false)] {
                assert_eq!(tree.par_pairs_with(&other, &mut Pairs::with_limit(limit)).is_ok(), fits);
                assert_eq!(tree.par_batch(&others, &mut Batch::with_limit(limit)).is_ok(), fits);
            }
        })
    });
}
