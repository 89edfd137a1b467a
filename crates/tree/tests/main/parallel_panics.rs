//! A panic in a parallel call reaches the caller and spoils nothing, be it in a callback or in a job system.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rayon::prelude::*;

use super::common::*;
use super::face::{
    Aabb, Batch, BroadPhase, Changes, Handle, LinearQuadtree, Neighbors, Pairs, ParallelFor, Proxy, Quadtree,
};
use crate::fuse::Fuse;

/// So many tiles a side make several tasks.
const SIDE: usize = 50;
const PAIRS: usize = (SIDE - 1) * (4 * SIDE - 2);

fn floor() -> Quadtree<usize> {
    Quadtree::try_from_iter(tiles(SIDE, 0.0).into_iter().map(|tile| (tile, 0))).unwrap()
}

/// A broad phase that has not been stepped, and whose handles are those of [`floor`].
fn crowd() -> BroadPhase<()> {
    let mut broad = BroadPhase::new();
    tiles(SIDE, 0.0).into_iter().for_each(|tile| _ = broad.insert(Proxy::moving(tile), ()).unwrap());
    broad
}

const CALLBACK_JOBS: [&str; 5] =
    ["support/lists", "pairs/pass", "pairs/list", "trees/linear", "trees/editable"];

fn survive_callbacks() {
    let (fuse, linear, edited) = (Fuse::default(), built(&tiles(SIDE, 0.0)), floor());
    let spots: Vec<_> = tiles(40, 0.0).iter().map(Aabb::center).collect();
    let call = |batch: &mut Batch<u32>| linear.filtered(|_| fuse.holds()).par_batch(&spots, batch).unwrap();
    fuse.try_everywhere(Batch::new, call, |mut batch| {
        assert!(batch.iter().all(|found| found.len() == 1), "a batch is whole or empty");
        linear.par_batch(&spots, &mut batch).unwrap();
        assert!(batch.len() == spots.len() && batch.iter().all(|found| found.len() == 1));
    });

    let call = |pairs: &mut Pairs| _ = linear.par_visit_pairs(pairs, |_, _| fuse.go_on());
    fuse.try_everywhere(Pairs::new, call, |mut pairs| {
        assert_eq!(linear.par_pairs(&mut pairs).map(|()| pairs.len()), Ok(PAIRS));
    });

    let call = |(tree, lists, others): &mut (Quadtree<usize>, Neighbors<Handle>, Neighbors)| {
        linear.par_neighbors(0.0, others, &mut [(); SIDE * SIDE], |_, _, _| fuse.burn()).unwrap();
        tree.par_neighbors(0.0, lists, |_, _, _| fuse.burn()).unwrap();
    };
    fuse.try_everywhere(
        || (edited.clone(), Neighbors::new(), Neighbors::new()),
        call,
        |(mut tree, mut lists, _)| {
            tree.par_neighbors(0.0, &mut lists, |_, degree, near| *degree = near.len()).unwrap();
            assert_eq!(tree.iter().map(|(_, degree)| degree).sum::<usize>(), 2 * PAIRS);
        },
    );
}

#[test]
fn a_callback_may_panic_on_rayon() {
    on_threads(3, || {
        sharing(&CALLBACK_JOBS, survive_callbacks);
        let (fuse, edited, broad) = (Fuse::default(), floor(), crowd());
        let call = |tree: &mut Quadtree<usize>| tree.par_iter_mut().for_each(|_| fuse.burn());
        fuse.try_everywhere(|| edited.clone(), call, |tree| tree.validate().unwrap());

        let call = |(broad, changes): &mut (BroadPhase<()>, Changes)| {
            sharing(&["broad/step"], || broad.par_step_with(changes, |_, _, _| fuse.holds())).unwrap();
        };
        fuse.try_everywhere(
            || (broad.clone(), Changes::new()),
            call,
            |(mut broad, mut changes)| {
                let reported = changes.began().len();
                broad.validate().and(broad.par_step(&mut changes)).unwrap();
                assert_eq!(reported + changes.began().len(), PAIRS);
            },
        );
    });
}

#[test]
fn a_callback_may_panic_on_a_job_system_that_would_swallow_it() {
    let swallowing = ParallelFor::new(|count, task| {
        (0..count).rev().for_each(|index| _ = catch_unwind(AssertUnwindSafe(|| task(index))));
    });
    swallowing.install(|| sharing(&CALLBACK_JOBS, survive_callbacks));
}

#[test]
fn a_job_system_may_panic_halfway_through_an_edit() {
    let fuse = Fuse::default();
    let burning = fuse.clone();
    let host = ParallelFor::new(move |count, task| {
        (0..count / 2).for_each(task);
        burning.burn();
        (count / 2..count).for_each(task);
    });
    let (linear, edited, broad) = (built(&tiles(SIDE, 0.0)), floor(), crowd());
    let mut boxes = tiles(SIDE, 50.0);
    boxes.reverse();
    let moves: Vec<(Handle, Aabb)> = edited.objects().handles().zip(boxes.iter().copied()).collect();

    let call = |tree: &mut LinearQuadtree| {
        host.install(|| sharing(&["build/refit"], || tree.par_rebuild(&boxes))).unwrap()
    };
    fuse.try_everywhere(
        || linear.clone(),
        call,
        |tree| {
            assert_eq!((tree.validate(), tree.any(boxes[0].center())), (Ok(()), Some(0)));
        },
    );

    let call = |tree: &mut Quadtree<usize>| {
        host.install(|| sharing(&["edit/batch"], || tree.par_update_many(&moves))).unwrap()
    };
    fuse.try_everywhere(
        || edited.clone(),
        call,
        |tree| {
            tree.validate().unwrap();
            assert!(moves.iter().all(|&(handle, aabb)| tree.aabb(handle) == Some(aabb)));
        },
    );

    let call = |(broad, changes): &mut (BroadPhase<()>, Changes)| {
        host.install(|| {
            sharing(&["broad/moves", "broad/step"], || {
                broad.par_update_many(&moves).and(broad.par_step(changes))
            })
        })
        .unwrap();
    };
    fuse.try_everywhere(
        || (broad.clone(), Changes::new()),
        call,
        |(broad, changes)| {
            assert_eq!((broad.validate(), broad.pair_count(), changes.began().len()), (Ok(()), PAIRS, PAIRS));
        },
    );
}
