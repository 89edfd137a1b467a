//! The parallel calls give what their serial twins do.

use std::ops::ControlFlow;

use quadrille_scenes::{Rng, Scene};
use rayon::prelude::*;

use super::common::*;
use super::face::{Batch, Handle, LinearQuadtree, Nearest, Neighbors, Pairs, Quadtree};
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
    let trees = Trees::of(&tiles(60, 0.0));
    each!(trees, |tree| {
        let (mut serial, mut parallel) = (Pairs::new(), Pairs::new());
        tree.pairs(&mut serial).unwrap();
        for threads in [1, 2, 3, 8] {
            on_threads(threads, || {
                sharing(if threads > 1 { &["pairs/list"] } else { &[] }, || tree.par_pairs(&mut parallel))
            })
            .unwrap();
            assert!(parallel.len() == 59 * 238 && parallel[..] == serial[..]);
        }
    });
}

#[test]
fn parallel_edits_leave_the_same_tree() {
    for kind in [Scene::Mixed, Scene::Clusters] {
        let (mut boxes, mut rng) = (kind.boxes(3000, 1), Rng::new(1));
        let mut motion = kind.motion(&boxes, 1);
        let mut serial =
            Quadtree::try_from_iter(lifted(&boxes).into_iter().map(|aabb| (aabb, Vec::new()))).unwrap();
        serial.retain(|handle, _| handle.index() % 11 > 0);
        let mut parallel = serial.clone();
        let jobs = ["edit/batch", "edit/rebuild", "build/refit", "support/lists", "trees/editable"];
        on_threads(3, || {
            sharing(&jobs, || {
                // Single edits, a sweep, a sweep with many leavers, and a rebuild.
                for (stride, teleports) in [(20, 0), (1, 0), (2, 150), (1, 3000)] {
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

                let note = |handle, list: &mut Vec<Handle>, near: &[Handle]| {
                    list.extend(near.iter().chain([&handle]))
                };
                serial.neighbors(0.5, &mut Neighbors::new(), note).unwrap();
                parallel.par_neighbors(0.5, &mut Neighbors::new(), note).unwrap();
                assert!(parallel.iter().eq(serial.iter()));
                assert!(parallel.par_iter_mut().all(|(handle, list)| list.pop() == Some(handle)));
            })
        });
    }
}

#[test]
fn parallel_batches_and_pairs_between_trees_keep_their_order_and_limit() {
    let (trees, others) = (Trees::of(&scene(Scene::Mixed, 3000)), scene(Scene::Balls, 3000));
    let nearest: Vec<_> = others.iter().step_by(4).map(|aabb| Nearest::new(aabb.min, 3)).collect();
    let other = built(&others);
    on_threads(3, || {
        each!(trees, |tree| sharing(&["support/lists", "pairs/list"], || {
            let (mut serial, mut parallel) = (Batch::new(), Batch::new());
            tree.batch(&nearest, &mut serial).and(tree.par_batch(&nearest, &mut parallel)).unwrap();
            assert!(parallel.iter().eq(serial.iter()));

            let (mut serial, mut parallel) = (Pairs::new(), Pairs::new());
            tree.pairs_with(&other, &mut serial).and(tree.par_pairs_with(&other, &mut parallel)).unwrap();
            assert!(serial.len() > 300 && parallel[..] == serial[..]);
            for (limit, fits) in [(serial.len(), true), (serial.len() - 1, false)] {
                assert_eq!(tree.par_pairs_with(&other, &mut Pairs::with_limit(limit)).is_ok(), fits);
                assert_eq!(tree.par_batch(&others, &mut Batch::with_limit(limit)).is_ok(), fits);
            }
        }))
    });
}

#[test]
fn parallel_builds_and_refits_give_the_same_linear_tree() {
    let mut outlier = scene(Scene::Balls, 17_000);
    outlier.push(point(-1e20, 1e9));
    let mut crowd = scene(Scene::Viewport, 3000);
    crowd[..600].fill(point(5.0, 5.0));
    // Only a tree of over 16,384 boxes is sorted in several jobs.
    let large = ["build/survey", "build/builder", "build/sort", "build/partition"];
    for (mut boxes, jobs) in
        [(scene(Scene::Mixed, 17_000), &large[..3]), (outlier, &large), (crowd, &large[..2])]
    {
        let (mut serial, mut parallel) = (LinearQuadtree::new(), LinearQuadtree::new());
        on_threads(3, || sharing(jobs, || parallel.par_rebuild(&boxes))).and(serial.rebuild(&boxes)).unwrap();
        for reversed in [0, 40, boxes.len()] {
            boxes[..reversed].reverse();
            assert!(parallel.to_bytes() == serial.to_bytes());
            on_threads(3, || sharing(&["build/refit"], || parallel.par_refresh(&boxes))).unwrap();
            serial.refresh(&boxes).and(parallel.validate()).unwrap();
        }
        assert!(parallel.to_bytes() == serial.to_bytes());
    }
}

#[test]
fn parallel_visits_and_neighbours_keep_their_order_and_limit() {
    let mut boxes = scene(Scene::Viewport, 3000);
    boxes[..600].fill(point(5.0, 5.0));
    let (tree, mut pairs, mut seen) = (built(&boxes), Pairs::new(), Vec::new());
    let [mut serial, mut parallel] = [(); 2].map(|()| vec![(0, Vec::new()); boxes.len()]);
    let note = |id, list: &mut (u32, Vec<u32>), near: &[u32]| *list = (id, near.to_vec());
    tree.pairs(&mut pairs).and(tree.neighbors(0.5, &mut Neighbors::new(), &mut serial, note)).unwrap();
    on_threads(3, || {
        sharing(&["pairs/pass", "pairs/list", "support/lists", "trees/linear"], || {
            let _ = tree.par_visit_pairs::<()>(&mut Pairs::with_limit(0), |a, b| {
                seen.push([a, b]);
                ControlFlow::Continue(())
            });
            assert!(tree.par_pairs(&mut Pairs::with_limit(pairs.len())).is_ok());
            assert!(tree.par_pairs(&mut Pairs::with_limit(pairs.len() - 1)).is_err());
            tree.par_neighbors(0.5, &mut Neighbors::new(), &mut parallel, note).unwrap();
        })
    });
    assert!(seen == pairs[..] && parallel == serial);
}

#[test]
fn outside_a_test_a_large_job_is_shared_and_a_small_one_is_not() {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    let rounds = Arc::new(AtomicUsize::new(0));
    let counter = rounds.clone();
    let host = quadrille::ParallelFor::new(move |_, _| _ = counter.fetch_add(1, Relaxed));
    for (side, is_shared) in [(130, false), (135, true)] {
        host.install(|| built(&tiles(side, 0.0)).par_pairs(&mut Pairs::new())).unwrap();
        assert_eq!(rounds.load(Relaxed) > 0, is_shared);
    }
}
