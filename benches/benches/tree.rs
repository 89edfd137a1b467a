//! Criterion benchmarks of the linear quadtree's own operations.

use std::hint::black_box;
use std::time::{Duration, Instant};

use bytemuck::cast_slice;
use criterion::{Criterion, Throughput};
use quadrille::{Aabb, LinearQuadtree, Neighbors, Pairs};
use quadrille_scenes::Scene;

const COUNT: usize = 100_000;

/// Times `work` on a tree of each ordinary scene, for boxes that stand still.
fn still<T>(criterion: &mut Criterion, name: &str, mut work: impl FnMut(&LinearQuadtree, &[Aabb]) -> T) {
    bench(criterion, name, false, |tree, boxes| work(tree, boxes));
}

/// Times `work` a frame at a time. Moving the boxes is not timed, and the tree ages from sample to sample.
fn bench<T>(
    criterion: &mut Criterion,
    name: &str,
    moving: bool,
    mut work: impl FnMut(&mut LinearQuadtree, &[Aabb]) -> T,
) {
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(COUNT as u64));
    for scene in Scene::ORDINARY {
        let mut boxes = scene.boxes(COUNT, 1);
        let mut motion = scene.motion(&boxes, 1);
        let mut tree = LinearQuadtree::new();
        tree.rebuild(cast_slice(&boxes)).unwrap();
        let mut frame = || {
            if moving {
                motion.advance(&mut boxes);
            }
            let start = Instant::now();
            black_box(work(&mut tree, cast_slice(&boxes)));
            start.elapsed()
        };
        group.bench_function(scene.name(), |bencher| {
            bencher.iter_custom(|frames| (0..frames).map(|_| frame()).sum());
        });
    }
}

fn main() {
    let criterion = &mut Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();

    bench(criterion, "rebuild", true, |tree, boxes| tree.rebuild(boxes).unwrap());
    bench(criterion, "par_rebuild", true, |tree, boxes| tree.par_rebuild(boxes).unwrap());
    bench(criterion, "refresh", true, |tree, boxes| tree.refresh(boxes).unwrap());
    bench(criterion, "par_refresh", true, |tree, boxes| tree.par_refresh(boxes).unwrap());

    let mut pairs = Pairs::new();
    still(criterion, "pairs", |tree, _| tree.pairs(&mut pairs).unwrap());
    still(criterion, "par_pairs", |tree, _| tree.par_pairs(&mut pairs).unwrap());

    let (mut lists, mut counts) = (Neighbors::new(), vec![0; COUNT]);
    still(criterion, "par_neighbors", |tree, _| {
        tree.par_neighbors(0.5, &mut lists, &mut counts, |_, count, ids| *count = ids.len()).unwrap();
    });

    let mut hits = Vec::new();
    still(criterion, "query", |tree, boxes| {
        for &window in boxes {
            tree.query(window, &mut hits);
            black_box(&hits);
        }
    });
    criterion.final_summary();
}
