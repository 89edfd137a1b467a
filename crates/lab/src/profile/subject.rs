//! Takes one layout through the phases. The timed run and the simulated run share this, so they do the same work.

use super::{Phase, Workload};
use crate::face::Face;
use crate::layouts::{Error, Layout, Name, Settings};

/// A layout and what it is given.
pub(super) struct Subject<'a, B: Face> {
    pub layout: Box<dyn Layout<B>>,
    workload: &'a Workload<B>,
    hits: Vec<u32>,
    aged: bool,
}

impl<'a, B: Face> Subject<'a, B> {
    /// Builds the layout, which is also the warm-up of [`Phase::Build`].
    pub fn new(name: Name, settings: Settings, workload: &'a Workload<B>) -> Result<Self, Error> {
        let mut layout = name.layout(settings);
        layout.build(&workload.boxes)?;
        Ok(Self { layout, workload, hits: Vec::new(), aged: false })
    }

    /// Prepares to measure a phase. Phases must come in their order.
    pub fn warm_up(&mut self, phase: Phase) -> Result<(), Error> {
        if phase == Phase::Build {
            return Ok(());
        }
        if !std::mem::replace(&mut self.aged, true) {
            self.layout.churn(&self.workload.boxes)?;
        }
        self.run(phase, 0).map(drop)
    }

    /// Runs a phase once, as the `run`th after its warm-up, and gives the number of hits or pairs that it found.
    pub fn run(&mut self, phase: Phase, run: usize) -> Result<Option<u64>, Error> {
        match phase {
            Phase::Build => self.layout.build(&self.workload.boxes).map(|()| None),
            Phase::Query => Ok(Some(self.count_hits(self.workload.batch(run)))),
            Phase::Pairs => Ok(Some(self.layout.pairs()? as u64)),
        }
    }

    /// Lists the boxes in each window, and gives their number in all.
    pub fn count_hits(&mut self, windows: &[B]) -> u64 {
        let query = |&window| {
            self.layout.query(window, &mut self.hits);
            self.hits.len() as u64
        };
        windows.iter().map(query).sum()
    }
}
