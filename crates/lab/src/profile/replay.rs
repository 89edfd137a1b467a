//! Repeats a layout's phases in a second process, under valgrind. The job travels on its standard input, so it does
//! not matter where the boxes came from.

use std::{ffi::OsString, fs, io::Read, path::PathBuf};

use anyhow::{Context, Result};
use bytemuck::{Pod, Zeroable};
use quadrille::{d2_f64, d3, d3_f64};

use super::{Phase, Plan, Row, Source, Workload, subject::Subject, valgrind};
use crate::draft::Draft;
use crate::face::Face;
use crate::layouts::{Name, Settings};

/// Valgrind is slow, so it gets this fraction of the box tests that a plan allows.
const SHARE_OF_TESTS: u64 = 4;

/// What precedes the boxes and the windows. The same program writes and reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Job {
    /// A position in [`Name::ALL`].
    layout: usize,
    /// One bit for each of [`Phase::ALL`].
    phases: usize,
    /// The size of a box, which tells the four faces apart.
    box_bytes: usize,
    capacity: usize,
    depth: usize,
    boxes: usize,
    windows: usize,
}

/// Gets cache misses from valgrind.
pub struct Simulator {
    program: Vec<OsString>,
    keep: Option<PathBuf>,
}

impl Simulator {
    /// This program, started with `arguments`, must call [`replay`] on its standard input. Callgrind's files are
    /// saved in the folder `keep`, if there is one.
    ///
    /// # Errors
    /// If valgrind is missing, or the folder cannot be made.
    pub fn new(arguments: &[&str], keep: Option<PathBuf>) -> Result<Self> {
        valgrind::require()?;
        if let Some(folder) = &keep {
            fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        }
        let mut program = vec![std::env::current_exe().context("cannot find this program's file")?.into()];
        program.extend(arguments.iter().map(OsString::from));
        Ok(Self { program, keep })
    }

    /// Replaces the misses in the rows that [`Meter::measure`](super::Meter::measure) gave for a layout.
    pub fn simulate<B: Face>(
        &self,
        name: Name,
        workload: &Workload<B>,
        plan: &Plan,
        rows: &mut [Row],
    ) -> Result<()> {
        let mut chosen = Vec::new();
        for row in rows.iter_mut().filter(|row| row.skipped.is_none()) {
            (row.l1_misses, row.ll_misses, row.misses) = (None, None, None);
            match row.box_tests.filter(|&tests| tests > plan.max_tests / SHARE_OF_TESTS) {
                Some(tests) => {
                    row.not_simulated = Some(format!("{tests:.0e} box tests are too many for valgrind"))
                }
                None => chosen.push(row),
            }
        }
        if chosen.is_empty() {
            return Ok(());
        }
        let job = Job {
            layout: Name::ALL.into_iter().take_while(|&other| other != name).count(),
            phases: chosen.iter().map(|row| 1 << row.phase as usize).sum(),
            box_bytes: size_of::<B>(),
            capacity: plan.settings.capacity,
            depth: plan.settings.depth,
            boxes: workload.boxes.len(),
            windows: workload.windows.len(),
        };
        let [boxes, windows] = [&workload.boxes, &workload.windows].map(|list| bytemuck::cast_slice(list));
        let dumps = valgrind::run(&self.program, &[bytemuck::bytes_of(&job), boxes, windows], chosen.len())?;
        for (row, dump) in chosen.into_iter().zip(dumps) {
            [row.l1_misses, row.ll_misses] = valgrind::misses(&dump)?.map(Some);
            row.misses = Some(Source::Simulated);
            if let Some(folder) = &self.keep {
                let path = folder.join(format!("callgrind.out.{name}-{}-{}", row.phase.name(), row.count));
                Draft::new(&path)?.save(&dump)?;
            }
        }
        Ok(())
    }
}

/// Does the job that a [`Simulator`] sent.
pub fn replay(mut input: impl Read) -> Result<()> {
    let mut job = Job::zeroed();
    input.read_exact(bytemuck::bytes_of_mut(&mut job)).context("there is no job on standard input")?;
    match job.box_bytes {
        16 => replay_in::<quadrille::Aabb>(&job, input),
        24 => replay_in::<d3::Aabb>(&job, input),
        32 => replay_in::<d2_f64::Aabb>(&job, input),
        _ => replay_in::<d3_f64::Aabb>(&job, input),
    }
}

fn replay_in<B: Face>(job: &Job, mut input: impl Read) -> Result<()> {
    let name = *Name::ALL.get(job.layout).context("the job names no layout")?;
    let mut read = |count: usize| -> Result<Vec<B>> {
        let mut list = bytemuck::try_zeroed_vec(count).ok().context("the job is too large")?;
        input.read_exact(bytemuck::cast_slice_mut(&mut list))?;
        Ok(list)
    };
    let workload = Workload { boxes: read(job.boxes)?, windows: read(job.windows)? };
    let mut subject = Subject::new(name, Settings { capacity: job.capacity, depth: job.depth }, &workload)?;
    for phase in Phase::ALL.into_iter().filter(|&phase| job.phases >> phase as usize & 1 == 1) {
        subject.warm_up(phase)?;
        let mut outcome = Ok(None);
        valgrind::counted_by_callgrind(&mut || outcome = subject.run(phase, 1));
        outcome?;
    }
    Ok(())
}
