//! `quadrille profile`: runs a scene or a box file through the layouts, and reports time, work and cache misses.

use std::{
    io::{self, Write},
    iter,
    path::PathBuf,
    time::Duration,
};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use quadrille::{Aabb, d2_f64, d3, d3_f64};
use quadrille_lab::{
    draft::Draft,
    face::{Face, LinearTree},
    input,
    layouts::{Name, Settings},
    profile::{self, Cache, Meter, Phase, Plan, Row, Simulator, Workload},
};
use quadrille_scenes::Scene;
use quadrille_scenes::box_file::Boxes;
use rayon::prelude::*;

use crate::arguments::{self, AxesChoice, one_of};
use crate::pairs;

const DEFAULT_COUNT: usize = 20_000;
const DEFAULT_SWEEP_COUNT: usize = 1_000_000;
const FIRST_SWEEP_COUNT: usize = 100;

#[derive(clap::Args)]
pub struct Options {
    #[arg(help = arguments::FILE_HELP, conflicts_with_all = ["scene", "seed"])]
    file: Option<PathBuf>,
    #[command(flatten)]
    axes: AxesChoice,
    /// The boxes to use without a file
    #[arg(long, value_name = "NAME", default_value_t = Scene::Balls, value_parser = arguments::scene())]
    scene: Scene,
    /// The number of boxes; of a file, those nearest to its middle [default: 20000, in a sweep 1000000; all of a file]
    #[arg(long, value_name = "N", value_parser = arguments::count)]
    count: Option<usize>,
    /// The same seed gives the same scene
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Shrink each box to its centre, which the layout `point` needs
    #[arg(long)]
    points: bool,
    /// Only these layouts, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = one_of(Name::ALL, Name::name))]
    layout: Vec<Name>,
    /// Only these phases, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = one_of(Phase::ALL, Phase::name))]
    phase: Vec<Phase>,
    /// The most boxes in a cell of a textbook tree; 0 pushes every box down at once
    #[arg(long, value_name = "N", default_value_t = Settings::default().capacity)]
    capacity: usize,
    /// The most levels below the root of a textbook tree
    #[arg(long, value_name = "N", default_value_t = Settings::default().depth, value_parser = arguments::depth)]
    depth: usize,
    /// Skip a phase that would make more box tests than this
    #[arg(long, value_name = "N", default_value_t = Plan::default().max_tests)]
    max_tests: u64,
    /// Get the cache misses from valgrind's simulation, not from hardware counters
    #[arg(long)]
    simulate: bool,
    /// Save callgrind's files in this folder, to see the simulated misses by function
    #[arg(long, value_name = "FOLDER", requires = "simulate")]
    keep: Option<PathBuf>,
    /// Measure 100 boxes, 300, 1000 and so on up to --count, and plot the times in this SVG file
    #[arg(long, value_name = "X.svg", value_parser = arguments::svg_path)]
    sweep: Option<PathBuf>,
    /// Print an array of rows, with totals
    #[arg(long)]
    json: bool,
    /// Be the process that valgrind runs
    #[arg(long, hide = true, exclusive = true)]
    replay: bool,
}

/// Those of `all` that were asked for, once each; with no request, all.
fn chosen<T: Copy + PartialEq>(all: &[T], asked: &[T]) -> Vec<T> {
    all.iter().copied().filter(|value| asked.is_empty() || asked.contains(value)).collect()
}

pub fn run(options: &Options, out: &mut impl Write) -> Result<()> {
    if options.replay {
        return profile::replay(io::stdin().lock());
    }
    let simulator = options.simulate.then(|| Simulator::new(&["profile", "--replay"], options.keep.clone()));
    let simulator = simulator.transpose()?;
    // Dropped at once: a path that cannot be written fails now, and an interrupted run leaves nothing.
    options.sweep.as_deref().map(Draft::new).transpose()?;

    let mut meter = Meter::new();
    let rows = Session { options, meter: &mut meter, simulator: simulator.as_ref() }.measure_input()?;
    let input = match &options.file {
        Some(path) => path.display().to_string(),
        None => format!("{}, seed {}", options.scene, options.seed),
    };
    let input = if options.points { input + ", as points" } else { input };
    let input = format!("{input}, in {}D and {}", rows[0].axes, rows[0].float);
    if let Some(path) = &options.sweep {
        let title =
            format!("{input} ({}). Dashed: where the bare boxes fill a cache", quadrille::simd_level());
        Draft::new(path)?.save(&profile::plot(&title, &rows, &Cache::of_this_machine())?)?;
    }

    let shortcoming = meter.shortcoming().filter(|_| simulator.is_none());
    let shortcoming = shortcoming.map(|what| format!("{what}; --simulate gets them from valgrind"));
    if options.json {
        shortcoming.iter().try_for_each(|note| writeln!(io::stderr(), "note: {note}"))?;
        return Ok(profile::write_json(&rows, out)?);
    }
    let misses = match simulator {
        Some(_) => format!("simulated by valgrind: {}", profile::SIMULATED_CACHES),
        None => shortcoming.unwrap_or_else(|| "reads, from hardware counters".to_owned()),
    };
    writeln!(out, "boxes     {input}")?;
    writeln!(out, "textbook  capacity {}, depth {}", options.capacity, options.depth)?;
    writeln!(out, "runs      one thread, {}, warm caches", quadrille::simd_level())?;
    writeln!(out, "misses    {misses}")?;
    Ok(profile::write_tables(&rows, out)?)
}

/// What is asked for, and what measures it.
struct Session<'a> {
    options: &'a Options,
    meter: &'a mut Meter,
    simulator: Option<&'a Simulator>,
}

impl Session<'_> {
    fn measure_input(self) -> Result<Vec<Row>> {
        let Some(path) = &self.options.file else {
            return match self.options.scene.is_solid() {
                true => self.measure_scene::<d3::Aabb>(),
                false => self.measure_scene::<Aabb>(),
            };
        };
        match arguments::read_boxes(path, self.options.axes.axes)? {
            Boxes::Flat(rows) => self.measure_file::<d2_f64::Aabb, Aabb>(bytemuck::cast_vec(rows)),
            Boxes::Solid(rows) => self.measure_file::<d3_f64::Aabb, d3::Aabb>(bytemuck::cast_vec(rows)),
        }
    }

    fn measure_scene<B: Face>(self) -> Result<Vec<Row>> {
        let Options { scene, count, seed, points, sweep, .. } = self.options;
        let largest = count.unwrap_or(if sweep.is_some() { DEFAULT_SWEEP_COUNT } else { DEFAULT_COUNT });
        self.measure::<B>(largest, |count| shrunk(input::scene(*scene, count, *seed), *points))
    }

    /// Measures in `Narrow`, as an engine would store the boxes, unless that rounds some onto each other.
    fn measure_file<Wide: Face, Narrow: Face>(self, mut wide: Vec<Wide>) -> Result<Vec<Row>> {
        wide = shrunk(middlemost(&wide, self.options.count.unwrap_or(usize::MAX)), self.options.points);
        let narrow: Vec<Narrow> = wide.iter().map(|aabb| Narrow::from_row(aabb.row())).collect();
        if has_same_pairs(&wide, &narrow) {
            drop(wide);
            self.measure(narrow.len(), |count| middlemost(&narrow, count))
        } else {
            drop(narrow);
            self.measure(wide.len(), |count| middlemost(&wide, count))
        }
    }

    fn measure<B: Face>(self, largest: usize, boxes: impl Fn(usize) -> Vec<B>) -> Result<Vec<Row>> {
        let Self { options, meter, simulator } = self;
        let counts = if options.sweep.is_some() { sweep_counts(largest) } else { vec![largest] };
        let layouts = chosen(&Name::ALL, &options.layout);
        let plan = &Plan {
            phases: chosen(&Phase::ALL, &options.phase),
            settings: Settings { capacity: options.capacity, depth: options.depth },
            max_tests: options.max_tests,
        };

        let steps = counts.len() * layouts.len() * if simulator.is_some() { 2 } else { 1 };
        let style = ProgressStyle::with_template("{msg:40} {pos}/{len} {wide_bar} {elapsed}")?;
        let bar = ProgressBar::new(steps as u64).with_style(style).with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_secs(1));
        let mut rows = Vec::new();
        for count in counts {
            let workload = &Workload::new(boxes(count))?;
            let mut measured = Vec::new();
            for &name in &layouts {
                bar.set_message(format!("timing {name}, {count} boxes"));
                measured.push(meter.measure(name, workload, plan)?);
                bar.inc(1);
            }
            profile::check_agreement(&measured.concat())?;
            if let Some(simulator) = simulator {
                // Each process has caches of its own, so they do not disturb each other.
                bar.set_message(format!("simulating {count} boxes"));
                layouts.par_iter().zip(&mut measured).with_max_len(1).try_for_each(|(&name, rows)| {
                    simulator.simulate(name, workload, plan, rows).inspect(|()| bar.inc(1))
                })?;
            }
            rows.extend(measured.into_iter().flatten());
        }
        Ok(rows)
    }
}

fn shrunk<B: Face>(mut boxes: Vec<B>, to_points: bool) -> Vec<B> {
    boxes.iter_mut().filter(|_| to_points).for_each(|aabb| *aabb = B::from_point(aabb.center()));
    boxes
}

/// Rounding keeps the order of numbers, so it can only add pairs, and counting them is enough.
fn has_same_pairs<Wide: Face, Narrow: Face>(wide: &[Wide], narrow: &[Narrow]) -> bool {
    fn count<B: Face>(boxes: &[B], limit: u64) -> Option<u64> {
        pairs::visit::<B>(&B::Linear::of(boxes).ok()?, limit, |_, _| ())
    }
    let is_exact = narrow.iter().map(|aabb| Wide::from_row(aabb.row())).eq(wide.iter().copied());
    is_exact || count(wide, quadrille::DEFAULT_LIMIT as u64).and_then(|pairs| count(narrow, pairs)).is_some()
}

fn sweep_counts(largest: usize) -> Vec<usize> {
    let decades = iter::successors(Some(FIRST_SWEEP_COUNT), |count| count.checked_mul(10));
    let steps = decades.flat_map(|count| [count, count.saturating_mul(3)]);
    steps.take_while(|&count| count < largest).chain([largest]).collect()
}

/// The `count` boxes nearest to the middle, in their order. Unlike a random sample, they are as dense as the whole.
fn middlemost<B: Face>(boxes: &[B], count: usize) -> Vec<B> {
    let middle = Vec::from_iter((0..B::AXES).map(|axis| input::quartiles(boxes, axis)[1]));
    let distance = |id: usize| {
        let offset = |axis: usize| boxes[id].center()[axis].into() - middle[axis];
        (0..B::AXES).map(offset).map(f64::abs).fold(0.0, f64::max)
    };
    let mut ids = Vec::from_iter(0..boxes.len());
    if count < ids.len() {
        ids.select_nth_unstable_by(count, |&a, &b| distance(a).total_cmp(&distance(b)).then(a.cmp(&b)));
        ids.truncate(count);
        ids.sort_unstable();
    }
    ids.into_iter().map(|id| boxes[id]).collect()
}
