//! Every kind of call fits a 256 KiB thread stack, if it is optimised at all.

#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "main/common.rs"]
mod common;
#[path = "main/face.rs"]
mod face;

use std::ops::ControlFlow::{self, Continue};
use std::thread;

use common::{built, point, rect, tiles};
use quadrille::{
    Aabb, Batch, BroadPhase, Bump, Changes, Circle, Handle, Inside, LinearQuadtree, Nearest, Neighbors,
    Pairs, Polygon, Proxy, Quadtree, Ray, Search, Side, Source,
};

const STACK: usize = 256 << 10;

/// Runs `call` on a thread that an overflow will name.
fn fits<R: Send>(name: &str, call: impl FnOnce() -> R + Send) -> R {
    let builder = thread::Builder::new().name(name.into()).stack_size(STACK);
    thread::scope(|scope| builder.spawn_scoped(scope, call).unwrap().join().unwrap())
}

/// Tiles, beside a point and a wall at every power of two for the deepest tree, and a crowd at one spot.
fn boxes(side: usize) -> Vec<Aabb> {
    let scales = (-149..127).map(|exponent| -2f64.powi(exponent) as f32);
    let ladder = scales.flat_map(|at| [point(at, at), rect(at, at, at / 2.0, at)]);
    tiles(side, 1.0).into_iter().chain(ladder).chain([point(-9.0, 9.0); 600]).collect()
}

fn go_on<A, B>(_: A, _: B) -> ControlFlow<()> {
    Continue(())
}

fn search<S: Source + Sync>(tree: &Search<S>) {
    let (ray, nearest) = (Ray::new([-9.0, -9.0], [1.0, 1.0]), Nearest::new([0.0, 0.0], usize::MAX));
    let triangle = Polygon::new([[-9.0, -9.0], [9.0, 0.0], [0.0, 9.0]]).unwrap();
    fits("window", || tree.query(rect(-1.0, -1.0, 9.0, 9.0), &mut Vec::new()));
    fits("circle", || tree.query_in(Inside(Circle::new([0.0, 0.0], 9.0)), &Bump::new()).len());
    fits("polygon", || tree.filtered(|_| true).traced(|_| ()).query(&triangle, &mut Vec::new()));
    fits("ray", || tree.query(ray, &mut Vec::new()));
    fits("nearest", || [10, 200].map(|count| tree.query(nearest.take(count), &mut Vec::new())));
    fits("closest", || tree.closest(ray.refine(|_, at| Some(at))).and(tree.any(nearest))).unwrap();
    _ = fits("in order", || tree.visit(nearest, |hit| go_on(hit, ())));
    _ = fits("in order along a ray", || tree.visit(ray, |hit| go_on(hit, ())));
    fits("batch", || tree.batch(&[nearest.take(3); 99], &mut Batch::new())).unwrap();
    fits("walk", || tree.walk(|_, _| true));
}

#[test]
fn calls_on_the_linear_tree_fit() {
    let (mut boxes, mut tree) = (boxes(20), LinearQuadtree::new());
    fits("rebuild", || tree.rebuild(&boxes)).unwrap();
    fits("refresh", || tree.refresh(&boxes).and(tree.validate())).unwrap();
    fits("save and load", || LinearQuadtree::from_bytes(&tree.to_bytes()).map(|tree| tree.stats())).unwrap();
    fits("pairs", || tree.pairs(&mut Pairs::new())).unwrap();
    _ = fits("visit pairs", || tree.visit_pairs(go_on));
    fits("pair work", || tree.pair_work());
    fits("pairs of two trees", || tree.pairs_with(&built(&boxes), &mut Pairs::new())).unwrap();
    fits("neighbours", || tree.neighbors(1.0, &mut Neighbors::new(), &mut boxes, |_, _, _| ())).unwrap();
    search(&tree);
}

#[test]
fn calls_on_the_editable_tree_fit() {
    let (boxes, mut tree) = (boxes(20), Quadtree::new());
    let handles: Vec<Handle> =
        fits("insert", || boxes.iter().map(|&at| tree.insert(at, ()).unwrap()).collect());
    search(&tree);
    let mut moves: Vec<_> = handles.iter().copied().zip(boxes.iter().rev().copied()).collect();
    fits("update", || moves.iter().try_for_each(|&(handle, aabb)| tree.update(handle, aabb))).unwrap();
    moves = handles.into_iter().zip(boxes).collect();
    fits("update many", || tree.update_many(&moves)).unwrap();
    fits("shrink and clone", || (tree.shrink_to_fit(), tree.clone().validate())).1.unwrap();
    fits("remove", || tree.remove_in(Aabb::EVERYWHERE, |_, _| ()));
}

fn crowd(boxes: &[Aabb]) -> (BroadPhase<()>, Vec<(Handle, Aabb)>) {
    let mut broad = BroadPhase::new();
    let insert = |(at, &aabb): (usize, &Aabb)| {
        let proxy = Proxy { fixed: at % 3 == 0, sensor: at % 2 == 0, ..Proxy::moving(aabb) };
        (broad.insert(proxy, ()).unwrap(), boxes[boxes.len() - 1 - at])
    };
    let moves = boxes.iter().enumerate().map(insert).collect();
    (broad, moves)
}

#[test]
fn calls_on_the_broad_phase_fit() {
    let ((mut broad, moves), mut changes) = (fits("insert proxies", || crowd(&boxes(20))), Changes::new());
    for count in [0, 1, 100, moves.len()] {
        fits("move proxies", || broad.update_many(&moves[..count])).unwrap();
        fits("step", || broad.step(&mut changes)).unwrap();
    }
    fits("roll back", || broad.clone().validate()).unwrap();
    search(&broad.among(Side::Both, 1));
}

#[cfg(feature = "parallel")]
#[test]
fn parallel_calls_fit_on_rayon_and_on_a_host() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).stack_size(STACK).build().unwrap();
    let host = quadrille::ParallelFor::new(|count, task| (0..count).for_each(task));
    let (boxes, nearest) = (boxes(50), [Nearest::new([0.0, 0.0], 3); 2000]);
    let (start, moves) = crowd(&boxes);
    let run = |name: &str, call: &(dyn Fn() -> Result<(), quadrille::Error> + Sync)| {
        let call = || common::sharing(&[name], call);
        pool.install(call).and(fits(name, || host.install(call))).unwrap();
    };
    let tree = built(&boxes);
    run("build/refit", &|| LinearQuadtree::new().par_rebuild(&boxes));
    run("pairs/list", &|| tree.par_pairs(&mut Pairs::new()));
    run("support/lists", &|| tree.par_batch(&nearest, &mut Batch::new()));
    run("trees/linear", &|| tree.par_neighbors(0.0, &mut Neighbors::new(), &mut boxes.clone(), |_, _, _| ()));
    run("broad/moves", &|| start.clone().par_update_many(&moves));
    run("broad/step", &|| start.clone().par_step(&mut Changes::new()));
}
