//! Times calls through the C interface against the same through Rust, turn and turn about.
//!
//! `cargo run --release -p quadrille-ffi --example overhead -- [BOXES [SCENE]]`

use std::ffi::c_void;
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::ops::ControlFlow;
use std::time::Instant;
use std::{ptr, slice};

use quadrille::{Aabb, BroadPhase, Changes, Handle, LinearQuadtree, Pairs, Proxy};
use quadrille_ffi::*;
use quadrille_scenes::Scene;

/// How many of a frame's boxes are used as windows.
const WINDOWS: usize = 1000;

/// The result that a C call writes.
fn out<T>(call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> QdStatus) -> T {
    let mut result = MaybeUninit::uninit();
    assert_eq!(call(Some(&mut result)), QdStatus::QD_OK);
    // SAFETY: a call that succeeds has written it.
    unsafe { result.assume_init() }
}

/// The seconds of each frame, through Rust and through C.
#[derive(Default)]
struct Race(Vec<[f64; 2]>);

impl Race {
    fn run(&mut self, rust: &mut dyn FnMut(), c: &mut dyn FnMut()) {
        let (sides, mut seconds): ([&mut dyn FnMut(); 2], _) = ([rust, c], [0.0; 2]);
        for side in [self.0.len() % 2, 1 - self.0.len() % 2] {
            let start = Instant::now();
            black_box(&mut *sides[side])();
            seconds[side] = start.elapsed().as_secs_f64();
        }
        self.0.push(seconds);
    }

    fn report(&self, name: &str, items: usize) {
        // Whoever goes second finds the input in the cache, so a sample is two frames, one in each order.
        let sum = |frames: &[[f64; 2]], side: usize| frames[0][side] + frames[1][side];
        let median = |measure: &dyn Fn(&[[f64; 2]]) -> f64| {
            let mut samples: Vec<f64> = self.0.chunks_exact(2).map(measure).collect();
            samples.sort_by(f64::total_cmp);
            samples[samples.len() / 2]
        };
        let nanoseconds = median(&|frames| sum(frames, 0)) * 1e9 / (2 * items) as f64;
        let ratio = median(&|frames| sum(frames, 1) / sum(frames, 0));
        println!("{name:<26} Rust {nanoseconds:6.1} ns each, C / Rust {ratio:.3}");
    }
}

fn frame_count(boxes: usize) -> usize {
    (6_000_000 / boxes).clamp(12, 2000)
}

fn each_frame(scene: Scene, count: usize, mut frame: impl FnMut(&[Aabb])) {
    let mut rows = scene.boxes(count, 1);
    let mut motion = scene.motion(&rows, 1);
    for _ in 0..frame_count(count) {
        motion.advance(&mut rows);
        frame(&rows.iter().map(|&row| Aabb::from(row)).collect::<Vec<_>>());
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Updates {
    Single,
    Batch,
    FatBatch,
}

unsafe extern "C" fn add_value(_: QdHandle, value: u64, sum: *mut c_void) -> bool {
    // SAFETY: the context is the caller's sum.
    unsafe { *sum.cast::<u64>() += value };
    true
}

/// Each side adds up the values of the proxies in each window.
fn race_queries(race: &mut Race, rust: &BroadPhase<u64>, c: &QdBroad, windows: &[Aabb]) {
    let (mut rust_sum, mut c_sum) = (0, 0u64);
    let mut add = |handle| {
        rust_sum += rust[handle];
        ControlFlow::<()>::Continue(())
    };
    race.run(&mut || windows.iter().for_each(|&window| _ = rust.visit(window, &mut add)), &mut || {
        for &window in windows {
            let (region, sum) = (qd_region_box(window.into()), (&raw mut c_sum).cast());
            unsafe { qd_broad_query(Some(c), region, QD_SIDE_BOTH, QD_MASK_ALL, Some(add_value), sum) };
        }
    });
    assert_eq!(rust_sum, c_sum);
}

fn race_the_broad_phase(scene: Scene, count: usize, kind: Updates) {
    let (mut rust, mut changes, c) = (BroadPhase::new(), Changes::new(), out(|broad| qd_broad_create(broad)));
    let (mut handles, mut updates, mut steps) = (Vec::<Handle>::new(), Race::default(), Race::default());
    let (mut queries, windows) = (Race::default(), count.min(WINDOWS));
    each_frame(scene, count, |boxes| unsafe {
        for (id, &aabb) in (0..).zip(boxes).skip(handles.len()) {
            handles.push(rust.insert(Proxy::moving(aabb), id).unwrap());
            out(|handle| qd_broad_insert(c, Proxy::moving(aabb).into(), id, handle));
        }
        let moves = handles.iter().copied().zip(boxes.iter().copied());
        if kind == Updates::Single {
            updates.run(
                &mut || moves.clone().for_each(|(handle, aabb)| rust.update(handle, aabb).unwrap()),
                &mut || {
                    moves
                        .clone()
                        .for_each(|(handle, aabb)| _ = qd_broad_update(c, handle.into(), aabb.into()));
                },
            );
        } else if kind == Updates::FatBatch {
            let moves: Vec<_> = moves.map(|(handle, aabb)| (handle, aabb, aabb.expanded(0.1))).collect();
            let in_c = |&(handle, tight, fat): &(Handle, Aabb, Aabb)| QdFatMove {
                handle: handle.into(),
                tight: tight.into(),
                fat: fat.into(),
            };
            let c_moves: Vec<_> = moves.iter().map(in_c).collect();
            updates.run(&mut || rust.update_many_fat(&moves).unwrap(), &mut || {
                _ = qd_broad_update_many_fat(c, c_moves.as_ptr(), count);
            });
        } else {
            let in_c = |(handle, aabb): (Handle, Aabb)| QdMove { handle: handle.into(), aabb: aabb.into() };
            let (c_moves, moves): (Vec<_>, Vec<_>) = moves.map(|item| (in_c(item), item)).unzip();
            updates.run(&mut || rust.update_many(&moves).unwrap(), &mut || {
                _ = qd_broad_update_many(c, c_moves.as_ptr(), count);
            });
        }
        let mut events = QdEvents::default();
        steps.run(&mut || rust.step(&mut changes).unwrap(), &mut || {
            events = out(|events| qd_broad_step(c, None, ptr::null_mut(), events));
        });
        let began: Vec<QdPair> = changes.began().iter().map(|&pair| pair.into()).collect();
        assert_eq!(slice::from_raw_parts(events.began, events.began_count), began);
        if kind == Updates::Single {
            race_queries(&mut queries, &rust, &*c, &boxes[..windows]);
        }
    });
    updates.report(["update", "update_many", "update_many_fat"][kind as usize], count);
    match kind {
        Updates::Single => queries.report("query", windows),
        Updates::Batch => steps.report("step", count),
        Updates::FatBatch => steps.report("step, of fat boxes", count),
    }
    unsafe { qd_broad_destroy(c) };
}

/// Rust has no stride, so there the caller gathers the boxes, if `B` is not a packed box of floats.
fn race_the_pass<B: Copy + Into<Aabb>>(scene: Scene, count: usize, name: &str, make: impl Fn(Aabb) -> B) {
    let (mut rust, mut pairs, c) = (LinearQuadtree::new(), Pairs::new(), out(|tree| qd_tree_create(tree)));
    let (mut race, mut gathered, doubles) = (Race::default(), Vec::new(), size_of::<B>() > size_of::<Aabb>());
    each_frame(scene, count, |boxes| {
        let items: Vec<B> = boxes.iter().map(|&aabb| make(aabb)).collect();
        let array = QdBoxArray { first: items.as_ptr().cast(), count, stride: 0, doubles };
        let mut found = QdTreePairs::default();
        let mut in_rust = || {
            if doubles {
                gathered.clear();
                gathered.extend(items.iter().map(|&item| item.into()));
            }
            rust.refresh(if doubles { &gathered } else { boxes }).and(rust.pairs(&mut pairs)).unwrap();
        };
        race.run(&mut in_rust, &mut || found = out(|found| unsafe { qd_tree_find_pairs(c, array, found) }));
        assert_eq!(unsafe { slice::from_raw_parts(found.pairs.cast::<[u32; 2]>(), found.count) }, &pairs[..]);
    });
    race.report(name, count);
    unsafe { qd_tree_destroy(c) };
}

/// The pass in one of the other faces, on two frames in turn.
#[cfg(all(feature = "3d", feature = "f64"))]
macro_rules! race_a_face {
    ($scene:ident, $count:ident, $face:ident, $tree:ident, $float:ty, $axes:literal) => {{
        let corner = |row: &[f32]| std::array::from_fn::<_, $axes, _>(|axis| <$float>::from(row[axis]));
        let aabb = |row: [f32; 6]| quadrille::$face::Aabb::new(corner(&row), corner(&row[3..]));
        let rows = $scene.solids($count, 1);
        let mut motion = $scene.motion(&rows, 1);
        let frames: [Vec<_>; 2] = [(); 2].map(|()| motion.next_frame().map(aabb).collect());
        let (mut rust, mut pairs, mut race) = (quadrille::$face::$tree::new(), Pairs::new(), Race::default());
        let c = out(|tree| $face::qd_tree_create(tree));
        for boxes in frames.iter().cycle().take(frame_count($count)) {
            let doubles = size_of::<$float>() == size_of::<f64>();
            let array = QdBoxArray { first: boxes.as_ptr().cast(), count: $count, stride: 0, doubles };
            let mut found = QdTreePairs::default();
            race.run(&mut || rust.refresh(boxes).and(rust.pairs(&mut pairs)).unwrap(), &mut || {
                found = out(|found| unsafe { $face::qd_tree_find_pairs(c, array, found) });
            });
            assert_eq!(
                unsafe { slice::from_raw_parts(found.pairs.cast::<[u32; 2]>(), found.count) },
                &pairs[..]
            );
        }
        race.report(concat!("the pass, ", stringify!($face)), $count);
        unsafe { $face::qd_tree_destroy(c) };
    }};
}

fn main() {
    let count =
        std::env::args().nth(1).map_or(Some(100_000), |text| text.parse().ok().filter(|&count| count > 0));
    let count = count.expect("the argument is the number of boxes");
    let scene = std::env::args().nth(2).map_or(Scene::Balls, |name| name.parse().expect("a scene's name"));
    #[cfg(all(feature = "3d", feature = "f64"))]
    {
        race_a_face!(scene, count, d3, LinearOctree, f32, 3);
        race_a_face!(scene, count, d2_f64, LinearQuadtree, f64, 2);
        race_a_face!(scene, count, d3_f64, LinearOctree, f64, 3);
    }
    for kind in [Updates::Single, Updates::Batch, Updates::FatBatch] {
        race_the_broad_phase(scene, count, kind);
    }
    race_the_pass(scene, count, "the pass, packed floats", QdBox::from);
    race_the_pass(scene, count, "the pass, doubles", |aabb| {
        let [min_x, min_y, max_x, max_y] = <[f32; 4]>::from(aabb).map(f64::from);
        QdBoxD { min_x, min_y, max_x, max_y }
    });
}
