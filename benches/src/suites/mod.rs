//! The list of suites, each of which is one table, and the loop that runs them.

mod aging;
mod build;
mod edits;
mod memory;
mod neighbors;
mod pairs;
mod pool;
mod probes;
mod scale;
mod sprites;
mod step_costs;
mod steps;
mod wide;
mod windows;

use std::io::Write;

use anyhow::Result;

use crate::ours::OURS;
use crate::plan::Plan;
use crate::table::Table;

/// One kind of work, raced on several cases.
pub struct Suite {
    /// What `--only` calls it.
    pub name: &'static str,
    title: &'static str,
    threads: usize,
    rows: fn(&Plan, &mut Table) -> Result<()>,
}

/// Every suite, in the order of printing.
pub const ALL: &[Suite] = &[
    pairs::SERIAL,
    pairs::PARALLEL,
    pairs::REBUILD,
    pairs::SMALL,
    pairs::GRID,
    neighbors::SUITE,
    memory::SUITE,
    windows::SINGLY,
    windows::BATCHES,
    windows::CLASSIC,
    build::SUITE,
    edits::SUITE,
    probes::RAYS,
    probes::BOXES,
    probes::POINTS,
    probes::POINT_BATCHES,
    probes::PARALLEL_POINT_BATCHES,
    aging::SUITE,
    sprites::SUITE,
    edits::MEMORY,
    pool::SUITE,
    steps::RAPIER,
    steps::PARALLEL_RAPIER,
    steps::BOX2D,
    step_costs::SCALING,
    step_costs::WORST,
    step_costs::ROLLBACK,
    scale::SUITE,
    wide::SUITE,
];

impl Suite {
    /// Prints the table, and returns how many rows it has.
    ///
    /// The whole suite runs inside a rayon pool of its thread count, so no contender can use more.
    ///
    /// # Errors
    ///
    /// If contenders disagree, Quadrille refuses the input, or `out` fails.
    pub fn run(&self, plan: &Plan, out: &mut (dyn Write + Send)) -> Result<usize> {
        let mut table = Table::new(out, self.title);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads).build()?;
        pool.install(|| (self.rows)(plan, &mut table))?;
        Ok(table.finish()?)
    }
}
