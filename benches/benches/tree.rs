//! Criterion benchmarks of the two quadtrees' own operations.

use std::hint::black_box;
use std::time::{Duration, Instant};

use bytemuck::cast_slice;
use criterion::{Criterion, Throughput};
use quadrille::{Aabb, Batch, LinearQuadtree, Nearest, Neighbors, Pairs, Quadtree, Ray};
use quadrille_scenes::{Rng, Scene};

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
    let mut batch = Batch::new();
    still(criterion, "par_batch", |tree, boxes| tree.par_batch(boxes, &mut batch).unwrap());

    let mut rng = Rng::new(1);
    let directions: Vec<_> = (0..COUNT).map(|_| rng.vector(1.0)).collect();
    still(criterion, "closest_ray", |tree, boxes| {
        // From just outside a box, since a ray that starts inside one is answered at once.
        for (aabb, &direction) in boxes.iter().zip(&directions) {
            black_box(tree.closest(Ray::new(aabb.expanded(0.5).min, direction)));
        }
    });

    let mut nearest = Vec::new();
    still(criterion, "nearest_10", |tree, boxes| {
        for aabb in boxes {
            tree.query(Nearest::new(aabb.center(), 10), &mut nearest);
            black_box(&nearest);
        }
    });

    let (mut world, mut handles) = (Quadtree::new(), Vec::new());
    still(criterion, "insert_then_remove", |_, boxes| {
        handles.extend(boxes.iter().map(|&aabb| world.insert(aabb, ()).unwrap()));
        handles.drain(..).filter_map(|handle| world.remove(handle)).count()
    });

    // The boxes of a new scene all arrive in its first frame, which criterion spends on warming up.
    handles.extend((0..COUNT).map(|_| world.insert(Aabb::from_point([0.0; 2]), ()).unwrap()));
    bench(criterion, "update", true, |_, boxes| {
        for (&handle, &aabb) in handles.iter().zip(boxes) {
            world.update(handle, aabb).unwrap();
        }
    });
    criterion.final_summary();
}
