//! Viewport culling in a stable draw order: a camera pans over 200,000 sprites, of which a few walk.
//!
//! A query answers in the tree's order, which changes as things move. Overlapping sprites would flicker if they
//! were drawn so, and are sorted first by a key that no two of them share.
//!
//! `cargo run --release --example culling`

use quadrille::{Aabb, Error, Handle, Quadtree};
use quadrille_scenes::Rng;

const SPRITES: u32 = 200_000;
const WORLD: f32 = 20_000.0;
const SCREEN: [f32; 2] = [1920.0, 1080.0];

struct Sprite {
    layer: u8,
    /// Breaks ties within a layer. A handle would not do: a new sprite may get a lower one than an old sprite.
    born: u32,
    velocity: [f32; 2],
}

fn main() -> Result<(), Error> {
    let mut rng = Rng::new(1);
    let mut world = Quadtree::try_from_iter((0..SPRITES).map(|born| {
        let position = [rng.range(0.0, WORLD), rng.range(0.0, WORLD)];
        let sprite = Sprite { layer: rng.below(3) as u8, born, velocity: rng.vector(2.0) };
        (Aabb::from_position_size(position, [32.0, 48.0]), sprite)
    }))?;
    let walkers: Vec<Handle> = world.objects().handles().step_by(100).collect();

    let mut visible = Vec::new();
    for frame in 0..300 {
        for &walker in &walkers {
            let Some(aabb) = world.aabb(walker) else { continue };
            let [dx, dy] = world[walker].velocity;
            let [min, max] = [aabb.min, aabb.max].map(|[x, y]| [x + dx, y + dy]);
            world.update(walker, Aabb::new(min, max))?;
        }

        let camera = Aabb::from_position_size([40.0 * frame as f32, 25.0 * frame as f32], SCREEN);
        world.query(camera, &mut visible);
        visible.sort_unstable_by_key(|&handle| (world[handle].layer, world[handle].born));

        if frame % 60 == 0 {
            let first: Vec<u32> = visible.iter().take(4).map(|&handle| world[handle].born).collect();
            println!("frame {frame:3}: draw {} of {SPRITES} sprites, starting with {first:?}", visible.len());
        }
    }
    Ok(())
}
