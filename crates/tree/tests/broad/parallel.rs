//! The parallel calls equal their serial twins, on rayon and on an engine's own threads.
//!
//! Nothing in this binary may use rayon's global pool, since a test proves that it was never started.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use quadrille::{Aabb, BroadPhase, Changes, Error, Handle, Pair, ParallelFor, Proxy};
use quadrille_scenes::{Scene, oracle};

use crate::common::{on_threads, sharing, sorted};

/// The events of each step and the order of the trees after it.
fn run(parallel: bool) -> Vec<([Vec<Pair>; 2], Vec<Handle>)> {
    let mut rows = Scene::Balls.boxes(4000, 1);
    let (mut motion, mut broad, mut changes) =
        (Scene::Balls.motion(&rows, 1), BroadPhase::new(), Changes::new());
    let insert = |(i, &row): (usize, &[f32; 4])| {
        broad.insert(Proxy { fixed: i % 7 == 0, sensor: i % 2 == 0, ..Proxy::moving(row.into()) }, i).unwrap()
    };
    let handles: Vec<Handle> = rows.iter().enumerate().map(insert).collect();
    let allow = |broad: &BroadPhase<usize>, a: Handle, b: Handle| !(broad[a] + broad[b]).is_multiple_of(9);

    let mut log = Vec::new();
    for (frame, stride) in [1, 1, 4, 100, 1, 5, 1].into_iter().enumerate() {
        motion.advance(&mut rows);
        let mut moves: Vec<(Handle, Aabb)> =
            handles.iter().zip(&rows).step_by(stride).map(|(&handle, &row)| (handle, row.into())).collect();
        quadrille_scenes::Rng::new(frame as u64).shuffle(&mut moves);
        let fat: Vec<_> = moves.iter().map(|&(handle, tight)| (handle, tight, tight)).collect();
        let refusal = match (parallel, frame % 2) {
            (true, 0) => broad.par_update_many(&moves),
            (true, _) => broad.par_update_many_fat(&fat),
            (false, 0) => broad.update_many(&moves),
            (false, _) => broad.update_many_fat(&fat),
        }
        .and_then(|()| {
            let tiny = &mut Changes::with_limit(10);
            if parallel { broad.par_step(tiny) } else { broad.step(tiny) }
        });
        assert_eq!(refusal, Err(Error::LimitExceeded { limit: 10 }));
        match (parallel, frame % 3) {
            (true, 1) => broad.par_step_with(&mut changes, allow),
            (true, _) => broad.par_step_filtered(&mut changes, allow),
            (false, _) => broad.step_with(&mut changes, allow),
        }
        .unwrap();
        let mut order = Vec::new();
        broad.query(Aabb::EVERYWHERE, &mut order);
        log.push(([changes.began().to_vec(), changes.ended().to_vec()], order));
    }

    if !parallel {
        let is_wall = |i: u32| i % 14 == 7;
        let mut expected = oracle::pairs(&rows);
        expected.retain(|&[a, b]| (a + b) % 9 > 0 && !(is_wall(a) && is_wall(b)));
        let found: Vec<[u32; 2]> = broad.pairs().map(|pair| [pair.a.index(), pair.b.index()]).collect();
        assert_eq!(sorted(&found), expected);
    }
    assert_eq!(broad.validate(), Ok(()));
    log
}

#[test]
fn every_way_to_run_gives_the_serial_events_and_a_host_starts_no_rayon_threads() {
    let serial = run(false);
    let run_shared = || sharing(&["broad/moves", "edit/movers", "broad/step"], || run(true));
    assert!(on_threads(1, || run(true)) == serial);
    for threads in [2, 3, 8] {
        assert!(on_threads(threads, run_shared) == serial, "{threads} threads");
    }

    let tasks = Arc::new(AtomicUsize::new(0));
    let counter = tasks.clone();
    let backwards = ParallelFor::new(move |count, task| {
        counter.fetch_add(count, Relaxed);
        (0..count).rev().for_each(task);
    });
    let two_threads = ParallelFor::new(|count, task| {
        std::thread::scope(|scope| {
            scope.spawn(|| (0..count).step_by(2).for_each(task));
            (1..count).step_by(2).for_each(task);
        })
    });
    let careless = ParallelFor::new(|count, task| [0, 0, count, usize::MAX].into_iter().for_each(task));
    for (name, host) in [("backwards", backwards), ("two threads", two_threads), ("careless", careless)] {
        assert!(host.install(run_shared) == serial, "{name}");
    }
    assert!(tasks.load(Relaxed) > 0);
    assert!(rayon::ThreadPoolBuilder::new().num_threads(1).build_global().is_ok());
}
