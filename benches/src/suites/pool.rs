//! The pool against slotmap, and against slab, which has no generations and so does less.
//!
//! Objects are read and removed in a random order, so after the first round the free lists are scrambled.

use anyhow::Result;
use quadrille::Aabb;
use quadrille_pool::Pool;
use quadrille_scenes::Rng;
use slab::Slab;
use slotmap::SlotMap;

use super::{OURS, Suite};
use crate::digest::Digest;
use crate::field::Field;
use crate::plan::Plan;
use crate::race::{Contender, race_phases};
use crate::table::{Role, Table};

pub const SUITE: Suite =
    Suite { name: "pool", title: "A pool of 24-byte objects, one thread (ns an object)", threads: 1, rows };

const PHASES: [&str; 4] = ["insert", "get", "iterate", "remove"];

/// The phase, and the objects' numbers in the order of their turns.
type Frame = (usize, Vec<u32>);

/// The three have the same methods, but no trait in common.
macro_rules! entrant {
    ($name:expr, $role:expr, $pool:expr) => {{
        let (mut pool, mut keys) = ($pool, Vec::new());
        let work = move |sum: &mut u64, (phase, order): &Frame| {
            let numbers = order.iter().map(|&number| number as usize);
            *sum = match PHASES[*phase] {
                "insert" => {
                    keys.clear();
                    keys.extend(order.iter().map(|&number| pool.insert([u64::from(number); 3])));
                    pool.len() as u64
                }
                "get" => numbers.map(|number| pool[keys[number]][0]).sum(),
                "iterate" => pool.iter().map(|(_, object)| object[0]).sum(),
                _ => numbers
                    .filter_map(|number| Option::<[u64; 3]>::from(pool.remove(keys[number])))
                    .map(|object| object[0])
                    .sum(),
            };
            Ok(())
        };
        Contender::new($name, $role, 0, work, |&sum| Digest::of([sum]))
    }};
}

fn rows(plan: &Plan, _: &Field<Aabb>, table: &mut Table) -> Result<()> {
    for (name, count, frames) in [("1k", 1_000, 2_000), ("100k", 100_000, 32), ("1M", 1_000_000, 4)] {
        let Some(name) = plan.wanted(format!("objects {name}")) else { continue };
        let (count, mut rng) = (plan.limit(count), Rng::new(8));
        let mut order: Vec<u32> = (0..count as u32).collect();
        rng.shuffle(&mut order);
        let field = vec![
            entrant!(OURS, Role::Ours, Pool::new()),
            entrant!("slotmap", Role::Peer, SlotMap::new()),
            entrant!("slab", Role::Reference, Slab::new()),
        ];
        let advance = |frame: &mut Frame, phase: usize| {
            frame.0 = phase;
            Ok(())
        };
        let phases: [_; PHASES.len()] =
            race_phases(plan.schedule(frames, count), (0, order), advance, field)?;
        for (phase, cells) in PHASES.iter().zip(phases) {
            table.row(&format!("{name}, {phase}"), &cells)?;
        }
    }
    Ok(())
}
