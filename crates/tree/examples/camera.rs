//! A camera that is told what enters and leaves its view, so that only those sprites are loaded and unloaded.
//!
//! The camera is one more proxy. The masks pair it with the sprites and nothing else, so a step's events are
//! the difference between two frames, and nobody has to compare lists.
//!
//! `cargo run --release --example camera`

use quadrille::{Aabb, BroadPhase, Changes, Error, Filter, Pair, Proxy, Side};
use quadrille_scenes::Rng;

const CAMERA: u64 = 1 << 0;
const SPRITE: u64 = 1 << 1;
const THINGS: usize = 100_000;
const WORLD: f32 = 20_000.0;
const SCREEN: [f32; 2] = [1920.0, 1080.0];

fn main() -> Result<(), Error> {
    let (mut broad, mut changes, mut rng) = (BroadPhase::new(), Changes::new(), Rng::new(1));
    let mut birds = Vec::new();
    for number in 0..THINGS {
        let aabb = Aabb::from_position_size([rng.range(0.0, WORLD), rng.range(0.0, WORLD)], [32.0, 48.0]);
        let (is_bird, filter) = (number % 100 == 0, Filter::new(SPRITE, CAMERA));
        let proxy = if is_bird { Proxy::moving(aabb) } else { Proxy::fixed(aabb) };
        let handle = broad.insert(proxy.with_filter(filter), if is_bird { "bird" } else { "tree" })?;
        if is_bird {
            birds.push((handle, aabb));
        }
    }
    let view = |frame: usize| Aabb::from_position_size([40.0 * frame as f32, 25.0 * frame as f32], SCREEN);
    let camera = broad.insert(Proxy::moving(view(0)).with_filter(Filter::new(CAMERA, SPRITE)), "camera")?;
    let sprite_of = |pair: &Pair| if pair.a == camera { pair.b } else { pair.a };

    // What is loaded, by pair id.
    let (mut loaded, mut found) = (Vec::new(), Vec::new());
    for frame in 0..300 {
        for (_, aabb) in &mut birds {
            [aabb.min[0], aabb.max[0]] = [aabb.min[0] - 6.0, aabb.max[0] - 6.0];
        }
        broad.update_many(&birds)?;
        broad.update(camera, view(frame))?;
        broad.step(&mut changes)?;

        loaded.resize(broad.pair_id_bound(), None);
        for pair in changes.ended() {
            loaded[pair.id as usize] = None;
        }
        for pair in changes.began() {
            loaded[pair.id as usize] = Some(broad[sprite_of(pair)]);
        }

        if frame % 60 == 0 {
            // The same mask keeps the camera out of a query.
            broad.among(Side::Moving, SPRITE).query(view(frame), &mut found);
            assert_eq!(found.len(), loaded.iter().filter(|&&name| name == Some("bird")).count());
            let (entered, left) = (changes.began().len(), changes.ended().len());
            let (visible, flying) = (broad.pair_count(), found.len());
            println!(
                "frame {frame:3}: {entered:3} entered, {left:2} left, {visible} in view, {flying} of them birds"
            );
        }
    }
    Ok(())
}
