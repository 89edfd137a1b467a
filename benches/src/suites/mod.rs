//! The list of suites, each of which is one table, and the loop that runs them.

mod aging;
mod build;
mod bullets;
mod cutoff;
mod edits;
mod floor;
mod frustums;
mod memory;
mod neighbors;
mod pairs;
mod pool;
mod probes;
mod scale;
mod snapshots;
mod sprites;
mod step_costs;
mod step_threads;
mod steps;
mod sums;
mod wide;
mod windows;

use std::io::Write;

use anyhow::{Context, Result};
use quadrille::{Aabb, d2_f64, d3, d3_f64};

use crate::engine::Stepped;
use crate::field::{self, Field};
use crate::ours::OURS;
use crate::plan::{Lineup, Plan};
use crate::table::Table;

/// One kind of work, raced on several cases.
struct Suite<B = Aabb> {
    /// What `--only` calls it.
    name: &'static str,
    title: &'static str,
    threads: usize,
    rows: fn(&Plan, &Field<B>, &mut Table) -> Result<()>,
}

/// The suites that every face has.
fn common<B: Stepped>(field: &Field<B>) -> Vec<Suite<B>> {
    let mut suites = Vec::from(pairs::suites());
    suites.extend(windows::suites());
    suites.extend(probes::suites());
    suites.extend([build::suite(), edits::suite()]);
    suites.extend(memory::suites());
    suites.extend(field.steps.iter().flat_map(|_| steps::suites()));
    suites.extend(field.steps.iter().flat_map(|_| step_threads::suites()));
    suites
}

const ONLY_2D: [Suite; 18] = [
    pairs::REBUILD,
    pairs::GRID,
    floor::SUITE,
    neighbors::SUITE,
    windows::CLASSIC,
    aging::SUITE,
    sprites::SUITE,
    pool::SUITE,
    steps::BOX2D,
    steps::BOX2D_TRACES,
    step_costs::SCALING,
    step_costs::WORST,
    step_costs::ROLLBACK,
    snapshots::SUITE,
    bullets::SUITE,
    cutoff::SUITE,
    scale::SUITE,
    wide::ROOT,
];

/// Prints a table for each suite of the plan, and returns how many rows they have.
///
/// # Errors
///
/// If contenders disagree, Quadrille refuses the input, the plan names a suite that there is not, or `out` fails.
pub fn run(plan: &Plan, out: &mut (dyn Write + Send)) -> Result<usize> {
    match plan.lineup {
        Lineup::D2 => run_field(plan, &field::D2, ONLY_2D, out),
        Lineup::D3 => {
            let own = [
                frustums::SUITE,
                sums::SUITE,
                steps::RAPIER_TRACES,
                #[cfg(feature = "physx")]
                steps::PHYSX,
                wide::suite(),
            ];
            run_field(plan, &field::D3, own, out)
        }
        Lineup::D2F64 => run_field(plan, &field::D2_F64, [wide::suite()], out),
        Lineup::D3F64 => run_field(plan, &field::D3_F64, [wide::suite()], out),
        Lineup::Flat => run_field(plan, &field::twin::<d3::Aabb, Aabb>(), [], out),
        Lineup::D2Floats => run_field(plan, &field::twin::<d2_f64::Aabb, Aabb>(), [], out),
        Lineup::D3Floats => run_field(plan, &field::twin::<d3_f64::Aabb, d3::Aabb>(), [], out),
    }
}

fn run_field<B: Stepped, const N: usize>(
    plan: &Plan,
    field: &Field<B>,
    own: [Suite<B>; N],
    out: &mut (dyn Write + Send),
) -> Result<usize> {
    let mut suites = common(field);
    suites.extend(own);
    let names = Vec::from_iter(suites.iter().map(|suite| suite.name));
    if let Some(name) = plan.suites.iter().find(|name| !names.contains(&name.as_str())) {
        anyhow::bail!("this field has no suite {name:?}; it has {}", names.join(", "));
    }
    suites.retain(|suite| plan.suites.is_empty() || plan.suites.iter().any(|name| name == suite.name));

    let mut rows = 0;
    for suite in suites {
        let mut table = Table::new(out, suite.title);
        // The whole suite runs inside a pool of its thread count, so no contender can use more.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(suite.threads).build()?;
        pool.install(|| (suite.rows)(plan, field, &mut table))
            .with_context(|| format!("suite {}", suite.name))?;
        rows += table.finish()?;
    }
    Ok(rows)
}
