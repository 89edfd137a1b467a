//! Rollback as in a networked game: each frame goes eight steps back, and plays and saves them again.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use quadrille::{Aabb, BroadPhase, Changes, Handle, Proxy, Snapshot};
use quadrille_scenes::Rng;

use super::Suite;
use crate::digest::Digest;
use crate::field::Field;
use crate::plan::Plan;
use crate::table::{Cell, Role, Table};

pub const SUITE: Suite = Suite {
    name: "snapshots",
    title: "A save or a restore of 200 actors among 102,400 tiles, against the same among none (ns a copy)",
    threads: 1,
    rows,
};

const ACTORS: usize = 200;
/// The steps that are played again.
const DEPTH: usize = 8;
/// How many steps apart a chunk of the level comes in, and its side.
const STREAMING: (usize, usize) = (30, 16);

struct Game {
    broad: BroadPhase<u32>,
    changes: Changes,
    /// With where each starts, and its velocity.
    actors: Vec<(Handle, Aabb, [f32; 2])>,
    /// The state before each step, and what that step did.
    ring: [(Snapshot<u32>, Digest); DEPTH],
    is_streaming: bool,
    steps: usize,
    copying: Duration,
}

impl Game {
    /// The actors are in the air, or walk over a floor of tiles and so have pairs with them.
    fn new(side: usize, is_walking: bool, is_streaming: bool) -> Result<Self> {
        let (mut broad, mut rng) = (BroadPhase::new(), Rng::new(1));
        add_tiles(&mut broad, side, [0.0, if is_walking { 0.0 } else { -1000.0 }])?;
        let mut add_actor = |_| {
            let start = Aabb::from_position_size([(); 2].map(|()| rng.range(20.0, 300.0)), [0.8, 1.7]);
            Ok((broad.insert(Proxy::moving(start), 0)?, start, rng.vector(0.1)))
        };
        let actors = (0..ACTORS).map(&mut add_actor).collect::<Result<_>>()?;
        let (changes, ring, copying) = Default::default();
        let mut game = Self { broad, changes, actors, ring, is_streaming, steps: 0, copying };
        (0..2 * STREAMING.0).try_for_each(|_| game.frame())?;
        game.copying = Duration::ZERO;
        Ok(game)
    }

    fn frame(&mut self) -> Result<()> {
        let first = self.steps.saturating_sub(DEPTH - 1);
        if self.steps > 0 {
            let start = Instant::now();
            self.broad.restore(&self.ring[first % DEPTH].0);
            self.copying += start.elapsed();
        }
        for step in first..=self.steps {
            let start = Instant::now();
            self.broad.save(&mut self.ring[step % DEPTH].0);
            self.copying += start.elapsed();
            let events = self.play(step)?;
            let first_time = std::mem::replace(&mut self.ring[step % DEPTH].1, events);
            ensure!(
                step == self.steps || events == first_time,
                "step {step} went differently after a rollback"
            );
        }
        self.steps += 1;
        Ok(())
    }

    fn play(&mut self, step: usize) -> Result<Digest> {
        let (period, side) = STREAMING;
        if self.is_streaming && step.is_multiple_of(period) {
            add_tiles(&mut self.broad, side, [(step / period * side) as f32, -100.0])?;
        }
        let swing = (step % 200).abs_diff(100) as f32;
        for &(handle, start, velocity) in &self.actors {
            self.broad.update(handle, start.translated(velocity.map(|along| along * swing)))?;
        }
        self.broad.step(&mut self.changes)?;
        Ok(Digest::of(self.changes.began().iter().chain(self.changes.ended())))
    }
}

fn add_tiles(broad: &mut BroadPhase<u32>, side: usize, corner: [f32; 2]) -> Result<()> {
    for tile in 0..side * side {
        let position = [corner[0] + (tile % side) as f32, corner[1] + (tile / side) as f32];
        broad.insert(Proxy::fixed(Aabb::from_position_size(position, [1.0; 2])), 0)?;
    }
    Ok(())
}

fn rows(plan: &Plan, _: &Field<Aabb>, table: &mut Table) -> Result<()> {
    const ROUNDS: usize = 4;
    let frames = plan.schedule(60, 0).frames;
    let cases = [
        ("in the air", false, false),
        ("on the tiles", true, false),
        ("on the tiles, which stream in", true, true),
    ];
    for (name, is_walking, is_streaming) in cases {
        let Some(name) = plan.wanted(name.into()) else { continue };
        let side = plan.limit(102_400).isqrt();
        let mut games = [Game::new(side, is_walking, is_streaming)?, Game::new(0, is_walking, false)?];
        // They take long turns, so that the large one does not keep the small one out of the cache.
        for turn in 0..2 * ROUNDS {
            (0..frames).try_for_each(|_| games[turn % 2].frame())?;
        }
        let [among, alone] =
            games.map(|game| game.copying.as_nanos() as f64 / (ROUNDS * frames * (DEPTH + 1)) as f64);
        let figures = [("among tiles", Role::Ours, among), ("among none", Role::Peer, alone)];
        table.row(&name, &figures.map(|(name, role, value)| Cell { name, role, value }))?;
    }
    Ok(())
}
