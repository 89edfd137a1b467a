//! Times the batch calls through the C interface against the same through Rust, turn and turn about.
//!
//! `cargo run --release -p quadrille-ffi --example overhead`

use std::hint::black_box;
use std::mem::MaybeUninit;
use std::time::Instant;
use std::{ptr, slice};

use quadrille::{Aabb, BroadPhase, Changes, Handle, LinearQuadtree, Pairs, Proxy};
use quadrille_ffi::*;
use quadrille_scenes::Scene;

const BOXES: usize = 100_000;
const FRAMES: usize = 60;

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

    fn report(&self, name: &str) {
        // Whoever goes second finds the input in the cache, so a sample is two frames, one in each order.
        let sum = |frames: &[[f64; 2]], side: usize| frames[0][side] + frames[1][side];
        let median = |measure: &dyn Fn(&[[f64; 2]]) -> f64| {
            let mut samples: Vec<f64> = self.0.chunks_exact(2).map(measure).collect();
            samples.sort_by(f64::total_cmp);
            samples[samples.len() / 2]
        };
        let nanoseconds = median(&|frames| sum(frames, 0)) * 1e9 / (2 * BOXES) as f64;
        let ratio = median(&|frames| sum(frames, 1) / sum(frames, 0));
        println!("{name:<26} Rust {nanoseconds:6.1} ns a box, C / Rust {ratio:.3}");
    }
}

fn each_frame(mut frame: impl FnMut(&[Aabb])) {
    let mut rows = Scene::Balls.boxes(BOXES, 1);
    let mut motion = Scene::Balls.motion(&rows, 1);
    for _ in 0..FRAMES {
        motion.advance(&mut rows);
        frame(&rows.iter().map(|&row| Aabb::from(row)).collect::<Vec<_>>());
    }
}

fn race_the_broad_phase(is_fat: bool) {
    let (mut rust, mut changes, c) = (BroadPhase::new(), Changes::new(), out(|broad| qd_broad_create(broad)));
    let (mut handles, mut updates, mut steps) = (Vec::<Handle>::new(), Race::default(), Race::default());
    each_frame(|boxes| unsafe {
        for &aabb in &boxes[handles.len()..] {
            handles.push(rust.insert(Proxy::moving(aabb), 0u64).unwrap());
            out(|handle| qd_broad_insert(c, Proxy::moving(aabb).into(), 0, handle));
        }
        let moves = handles.iter().copied().zip(boxes.iter().copied());
        if is_fat {
            let moves: Vec<_> = moves.map(|(handle, aabb)| (handle, aabb, aabb.expanded(0.1))).collect();
            let in_c = |&(handle, tight, fat): &(Handle, Aabb, Aabb)| QdFatMove {
                handle: handle.into(),
                tight: tight.into(),
                fat: fat.into(),
            };
            let c_moves: Vec<_> = moves.iter().map(in_c).collect();
            updates.run(&mut || rust.update_many_fat(&moves).unwrap(), &mut || {
                _ = qd_broad_update_many_fat(c, c_moves.as_ptr(), BOXES);
            });
        } else {
            let in_c = |(handle, aabb): (Handle, Aabb)| QdMove { handle: handle.into(), aabb: aabb.into() };
            let (c_moves, moves): (Vec<_>, Vec<_>) = moves.map(|item| (in_c(item), item)).unzip();
            updates.run(&mut || rust.update_many(&moves).unwrap(), &mut || {
                _ = qd_broad_update_many(c, c_moves.as_ptr(), BOXES);
            });
        }
        let mut events = QdEvents::default();
        steps.run(&mut || rust.step(&mut changes).unwrap(), &mut || {
            events = out(|events| qd_broad_step(c, None, ptr::null_mut(), events));
        });
        let began: Vec<QdPair> = changes.began().iter().map(|&pair| pair.into()).collect();
        assert_eq!(slice::from_raw_parts(events.began, events.began_count), began);
    });
    updates.report(if is_fat { "update_many_fat" } else { "update_many" });
    steps.report(if is_fat { "step, of fat boxes" } else { "step" });
    unsafe { qd_broad_destroy(c) };
}

/// Rust has no stride, so there the caller gathers the boxes, if `B` is not a packed box of floats.
fn race_the_pass<B: Copy + Into<Aabb>>(name: &str, make: impl Fn(Aabb) -> B) {
    let (mut rust, mut pairs, c) = (LinearQuadtree::new(), Pairs::new(), out(|tree| qd_tree_create(tree)));
    let (mut race, mut gathered, doubles) = (Race::default(), Vec::new(), size_of::<B>() > size_of::<Aabb>());
    each_frame(|boxes| {
        let items: Vec<B> = boxes.iter().map(|&aabb| make(aabb)).collect();
        let array = QdBoxArray { first: items.as_ptr().cast(), count: BOXES, stride: 0, doubles };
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
    race.report(name);
    unsafe { qd_tree_destroy(c) };
}

fn main() {
    race_the_broad_phase(false);
    race_the_broad_phase(true);
    race_the_pass("the pass, packed floats", QdBox::from);
    race_the_pass("the pass, doubles", |aabb| {
        let [min_x, min_y, max_x, max_y] = <[f32; 4]>::from(aabb).map(f64::from);
        QdBoxD { min_x, min_y, max_x, max_y }
    });
}
