//! Measures the [layouts](crate::layouts): time, size, work and cache misses of each phase.
//!
//! Every phase runs on one thread, straight after an unmeasured run of itself, so buffers have grown and the caches
//! hold what that run left.
//!
//! ```
//! use quadrille_lab::{input, layouts::Name, profile::{Meter, Phase, Plan, Workload}};
//! use quadrille_scenes::Scene;
//!
//! let workload = Workload::new(input::scene::<quadrille::Aabb>(Scene::Balls, 100, 1))?;
//! let plan = Plan { phases: vec![Phase::Pairs], ..Plan::default() };
//! let rows = Meter::new().measure(Name::Scan, &workload, &plan)?;
//! assert_eq!(rows[0].box_tests, Some(100 * 99 / 2));
//! # Ok::<(), anyhow::Error>(())
//! ```

mod counters;
mod meter;
mod plot;
mod replay;
mod report;
mod subject;
mod valgrind;
mod workload;

pub use self::meter::{Meter, check_agreement};
pub use self::plot::{Cache, plot};
pub use self::replay::{Simulator, replay};
pub use self::report::{Row, Source, write_json, write_tables};
pub use self::valgrind::SIMULATED_CACHES;
pub use self::workload::{WINDOWS, Workload};
use crate::layouts::Settings;

/// A job that every layout does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// Replace the contents with the workload's boxes.
    #[default]
    Build,
    /// List the boxes in each of the workload's windows.
    Query,
    /// List the overlapping pairs.
    Pairs,
}

impl Phase {
    /// Every phase, in the order that they run.
    pub const ALL: [Self; 3] = [Self::Build, Self::Query, Self::Pairs];

    /// The lower-case name.
    pub fn name(self) -> &'static str {
        ["build", "query", "pairs"][self as usize]
    }

    /// What its cost is divided among.
    fn unit(self) -> &'static str {
        if self == Self::Query { "window" } else { "box" }
    }
}

/// What to measure of each layout.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The phases to report, in any order.
    pub phases: Vec<Phase>,
    /// When textbook trees split.
    pub settings: Settings,
    /// A phase that would make more box tests than this is skipped.
    pub max_tests: u64,
}

impl Default for Plan {
    fn default() -> Self {
        // A phase runs three times or more, and these take a few seconds a run.
        Self { phases: Phase::ALL.into(), settings: Settings::default(), max_tests: 2_000_000_000 }
    }
}
