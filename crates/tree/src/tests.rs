//! Promises that need a look inside: the order on every SIMD level, and costs counted in boxes tested.

use std::vec::Vec;

use fearless_simd::{Level, Simd};
use quadrille_scenes::{Rng, Scene};

use crate::simd::FORCED_LEVEL;
use crate::{Aabb, LinearQuadtree, Neighbors, Pairs};

fn levels() -> Vec<Level> {
    let best = Level::try_detect().unwrap_or(Level::baseline());
    #[cfg(target_arch = "x86_64")]
    let lower =
        [best.as_sse2().map(Simd::level), best.as_sse4_2().map(Simd::level), best.as_avx2().map(Simd::level)];
    #[cfg(target_arch = "aarch64")]
    let lower = [best.as_neon().map(Simd::level)];
    lower.into_iter().flatten().chain([best]).collect()
}

/// Hashes the pairs, neighbours and hits of some frames, in the order in which they come.
fn order_hash(load: impl Fn(&mut LinearQuadtree, &[Aabb], &mut Pairs)) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    let mut add =
        |ids: &[u32]| ids.iter().for_each(|&id| hash = (hash ^ u64::from(id)).wrapping_mul(0x100_0000_01b3));
    let (mut tree, mut pairs, mut hits) = (LinearQuadtree::new(), Pairs::new(), Vec::new());

    let tile = |i: i32| Aabb::from_position_size([(i % 100 - 30) as f32, (i / 100 - 50) as f32], [1.0, 1.0]);
    load(&mut tree, &(0..10_000).map(tile).collect::<Vec<_>>(), &mut pairs);
    assert_eq!(pairs.len(), 39_402);
    add(pairs.as_flattened());

    let mut rng = Rng::new(5);
    for scene in [Scene::Mixed, Scene::Clusters, Scene::Lines] {
        let mut boxes: Vec<Aabb> = scene.boxes(20_001, 3).into_iter().map(Aabb::from).collect();
        for _ in 0..4 {
            (0..10).for_each(|id| boxes.swap(id, rng.below(20_001)));
            load(&mut tree, &boxes, &mut pairs);
            tree.query(boxes[0].union(&boxes[1]), &mut hits);
            add(pairs.as_flattened());
            add(&hits);
        }
        tree.neighbors(0.25, &mut Neighbors::new(), &mut boxes, |_, _, near| add(near)).unwrap();
    }
    hash
}

#[test]
fn the_order_is_the_same_on_every_level_and_thread_count() {
    const PINNED: u64 = 3133927447139077082;
    for level in levels() {
        *FORCED_LEVEL.write().unwrap() = Some(level);
        let serial = order_hash(|tree, boxes, pairs| tree.refresh(boxes).and(tree.pairs(pairs)).unwrap());
        assert_eq!(serial, PINNED, "{level:?}");
    }
    #[cfg(feature = "parallel")]
    for threads in [1, 2, 3, 8] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let hash = pool.install(|| {
            order_hash(|tree, boxes, pairs| tree.par_refresh(boxes).and(tree.par_pairs(pairs)).unwrap())
        });
        assert_eq!(hash, PINNED, "{threads} threads");
    }
}

/// The boxes that are tested when each of `boxes` is searched for.
fn tested(tree: &LinearQuadtree, boxes: &[Aabb]) -> usize {
    let (mut tested, mut hits) = (0, Vec::new());
    let traced = tree.traced(|part| tested += part.boxes().count());
    boxes.iter().for_each(|&aabb| traced.query(aabb, &mut hits));
    tested
}

fn fresh(boxes: &[Aabb]) -> LinearQuadtree {
    let mut tree = LinearQuadtree::new();
    tree.rebuild(boxes).unwrap();
    tree
}

#[test]
fn an_outlier_costs_little() {
    let mut boxes: Vec<Aabb> =
        (0..40_000).map(|i| Aabb::from_point([(i % 200) as f32, (i / 200) as f32])).collect();
    let without = tested(&fresh(&boxes), &boxes);
    boxes.push(Aabb::from_point([1e9, 1e9]));
    assert!(tested(&fresh(&boxes), &boxes) <= 2 * without);
}

#[test]
fn a_refreshed_tree_does_not_decay_over_thousands_of_frames() {
    let mut rows = Scene::Balls.boxes(3000, 1);
    let (mut motion, mut tree) = (Scene::Balls.motion(&rows, 1), LinearQuadtree::new());
    for frame in 0..3000 {
        motion.advance(&mut rows);
        let boxes: &[Aabb] = bytemuck::cast_slice(&rows);
        tree.refresh(boxes).unwrap();
        assert!(frame % 37 > 0 || tested(&tree, boxes) <= 2 * tested(&fresh(boxes), boxes), "frame {frame}");
    }
}

#[test]
fn a_refresh_notices_teleports_implosions_and_explosions_at_once() {
    let scene = |seed: u64, scale: f32| -> Vec<Aabb> {
        Scene::Balls.boxes(10_000, seed).into_iter().map(|row| row.map(|v| v * scale).into()).collect()
    };
    let mut tree = LinearQuadtree::new();
    for boxes in [scene(1, 1.0), scene(2, 1.0), scene(3, 1e-3), scene(3, 0.0), scene(4, 1.0)] {
        tree.refresh(&boxes).unwrap();
        assert!(tested(&tree, &boxes) <= 2 * tested(&fresh(&boxes), &boxes));
    }
}
