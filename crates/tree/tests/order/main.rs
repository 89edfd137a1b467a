//! Answers and their order are the same on every SIMD level, thread count and platform.
//!
//! The limit on the level holds for the whole process, so this is one test in a binary of its own.

#![allow(
    clippy::duplicate_mod,
    clippy::unnecessary_cast,
    clippy::useless_conversion,
    reason = "files serve every face"
)]

#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "../main/common.rs"]
mod common;
#[macro_use]
#[path = "../main/face.rs"]
mod face;
mod orders;

on_other_faces! {
    every: {
        #[allow(dead_code, reason = "the other tests use the rest")]
        #[path = "../main/common.rs"]
        mod common;
        pub mod orders;
    }
    flat: {}
}

use quadrille::{SimdLimit, limit_simd};

/// The jobs that the parallel calls must share out.
#[cfg(feature = "parallel")]
const JOBS: [&str; 10] = [
    "build/survey",
    "build/builder",
    "build/sort",
    "build/refit",
    "edit/batch",
    "edit/movers",
    "broad/moves",
    "broad/step",
    "edit/rebuild",
    "pairs/list",
];

/// Makes calls, in parallel or not, and describes what they gave.
type Find = fn(bool) -> String;

/// Runs each on a thread of its own.
fn on_all(finds: &[Find], run: impl Fn(Find) -> String + Sync) -> Vec<String> {
    std::thread::scope(|scope| {
        let threads = Vec::from_iter(finds.iter().map(|find| scope.spawn(|| run(*find))));
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// What a slanted box finds in 3D, where a vector filter comes before the exact test.
#[cfg(feature = "3d")]
fn culled() -> Vec<u32> {
    use quadrille::d3::{Aabb, Frustum, LinearOctree};

    let boxes: Vec<Aabb> = quadrille_scenes::Scene::Gas.solids(5000, 1).into_iter().map(Aabb::from).collect();
    let axes = [[0.6, 0.8, 0.0], [-0.48, 0.36, 0.8], [0.64, -0.48, 0.6]];
    let region = Frustum::from_rotated_box(boxes[0].center(), [9.0, 5.0, 3.0], axes).unwrap();
    let mut found = Vec::new();
    LinearOctree::from_boxes(&boxes).unwrap().query(&region, &mut found);
    assert!(found.len() > 100);
    found
}

#[test]
fn the_order_is_the_same_on_every_level_and_thread_count() {
    let cases: &[(Find, u32)] = &[
        (|parallel| format!("{:?}", orders::Orders::find(parallel)), 3_131_756_590),
        #[cfg(feature = "3d")]
        (|parallel| format!("{:?}", d3::orders::Orders::find(parallel)), 2_175_686_236),
        #[cfg(feature = "f64")]
        (|parallel| format!("{:?}", d2_f64::orders::Orders::find(parallel)), 4_111_222_363),
        #[cfg(all(feature = "3d", feature = "f64"))]
        (|parallel| format!("{:?}", d3_f64::orders::Orders::find(parallel)), 3_463_549_917),
        #[cfg(feature = "3d")]
        (|_| format!("{:?}", culled()), 1_878_438_981),
    ];
    let (finds, pinned): (Vec<Find>, Vec<u32>) = cases.iter().copied().unzip();
    let first = on_all(&finds, |find| find(false));
    if cfg!(target_arch = "x86_64") {
        for limit in [SimdLimit::Sse2, SimdLimit::Sse42, SimdLimit::Avx2] {
            limit_simd(limit);
            assert_eq!(on_all(&finds, |find| find(false)), first, "{limit:?}");
        }
        limit_simd(SimdLimit::Best);
    }
    #[cfg(feature = "parallel")]
    for threads in [1, 2, 3, 8] {
        // The frustum, which comes last, has no parallel call.
        let faces = &finds[..finds.len() - usize::from(cfg!(feature = "3d"))];
        let jobs: &[&str] = if threads > 1 { &JOBS } else { &[] };
        let found =
            on_all(faces, |find| common::on_threads(threads, || common::sharing(jobs, || find(true))));
        assert_eq!(found, first[..faces.len()], "{threads} threads");
    }
    let found = Vec::from_iter(first.iter().map(|answers| crc32fast::hash(answers.as_bytes())));
    assert_eq!(found, pinned, "if the order was meant to change, pin the new numbers");
}
