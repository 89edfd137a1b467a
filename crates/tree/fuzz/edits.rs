//! Any sequence of edits, queries and steps agrees with brute force, on all three structures.

#![no_main]
#![allow(clippy::unnecessary_cast, clippy::useless_conversion, reason = "files serve every face")]
#![allow(dead_code, reason = "the tests use the rest of their modules")]

#[path = "../tests/main/brute.rs"]
mod brute;
#[path = "../tests/main/common.rs"]
mod common;
mod face;
mod twins;
#[path = "../tests/broad/world.rs"]
mod world;

use common::Maker;
use face::{Aabb, Side, Snapshot};
use quadrille_scenes::Rng;
use twins::Twins;
use world::World;

/// One operation, from four bytes of the input and a box.
struct Command {
    code: u8,
    /// How many objects it concerns.
    count: usize,
    /// Any floats, valid or not.
    aabb: Aabb,
    /// Chooses the rest, so that a command means much the same wherever the fuzzer moves it.
    seed: u8,
    style: u8,
}

impl Command {
    fn new(&[code, count, seed, style, ref floats @ ..]: &[u8; 4 + size_of::<Aabb>()]) -> Self {
        let aabb = bytemuck::pod_read_unaligned(floats);
        Self { code, count: count.into(), aabb, seed, style }
    }

    /// Sets what boxes the command makes: now and then another kind, and first its own floats in order.
    fn prepare(&self, maker: &mut Maker) {
        if self.style >= 192 {
            *maker = Maker::new(self.seed.into());
        }
        maker.rng = Rng::new(self.seed.into());
        let corners = [self.aabb.min, self.aabb.max].map(Aabb::from_point);
        maker.dictated = corners.iter().all(Aabb::is_valid).then(|| corners[0].union(&corners[1]));
        maker.dictated.take_if(|_| self.style.is_multiple_of(2));
    }
}

fn play_broad(seed: u64, commands: impl Iterator<Item = Command>) {
    let mut world = World::new(seed, 0);
    let mut snapshot = world.broad.clone();
    let mut ring: [Snapshot<_>; 3] = Default::default();
    for command in commands {
        command.prepare(&mut world.maker);
        match command.code % 9 {
            8 => {
                // Through a snapshot of an earlier state, into a broad phase in another one.
                let saved = &mut ring[command.count % 3];
                world.broad.save(saved);
                snapshot.restore(saved);
                std::mem::swap(&mut snapshot, &mut world.broad);
            }
            0 => world.insert(),
            1 => (world.broad.len()..250).take(command.count).for_each(|_| world.insert()),
            2..=4 => world.edit(),
            5 => {
                snapshot.clone_from(&world.broad);
                std::mem::swap(&mut snapshot, &mut world.broad);
            }
            _ => _ = world.step(),
        }
    }
    world.step();
    let (handles, boxes): (Vec<_>, Vec<_>) =
        world.broad.iter().map(|(handle, _)| (handle, world.broad.proxy(handle).unwrap().aabb)).unzip();
    let all = world.broad.among(Side::Both, u64::MAX);
    brute::check_queries(&all, &handles, &boxes, &mut world.maker);
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let &[structure, seed, ref rest @ ..] = input else { return };
    let commands = rest.as_chunks().0.iter().map(Command::new);
    if structure % 3 == 0 {
        play_broad(seed.into(), commands);
    } else {
        let mut twins = Twins::new(seed.into());
        commands.for_each(|command| twins.obey(&command));
        twins.check();
    }
});
