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

use std::fmt::Debug;

use quadrille::{SimdLimit, limit_simd};

/// Gives a checksum of the hashes that every level and thread count agree on.
fn agreed<T: Debug + PartialEq + Send>(find: fn(bool) -> T) -> u32 {
    let first = find(false);
    if cfg!(target_arch = "x86_64") {
        for limit in [SimdLimit::Sse2, SimdLimit::Sse42, SimdLimit::Avx2] {
            limit_simd(limit);
            assert_eq!(find(false), first, "{limit:?}");
        }
        limit_simd(SimdLimit::Best);
    }
    #[cfg(feature = "parallel")]
    for threads in [1, 2, 3, 8] {
        assert_eq!(common::on_threads(threads, || find(true)), first, "{threads} threads");
    }
    crc32fast::hash(format!("{first:?}").as_bytes())
}

/// What a slanted box finds in 3D, where a vector filter comes before the exact test.
#[cfg(feature = "3d")]
fn culled(_: bool) -> Vec<u32> {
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
    let (found, pinned): (Vec<u32>, Vec<u32>) = [
        (agreed(orders::Orders::find), 3_353_964_325),
        #[cfg(feature = "3d")]
        (agreed(d3::orders::Orders::find), 3_273_866_405),
        #[cfg(feature = "f64")]
        (agreed(d2_f64::orders::Orders::find), 3_046_181_722),
        #[cfg(all(feature = "3d", feature = "f64"))]
        (agreed(d3_f64::orders::Orders::find), 1_330_515_418),
        #[cfg(feature = "3d")]
        (agreed(culled), 1_878_438_981),
    ]
    .into_iter()
    .unzip();
    assert_eq!(found, pinned, "if the order was meant to change, pin the new numbers");
}
