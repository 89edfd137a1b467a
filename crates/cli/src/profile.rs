//! `quadrille profile`: runs a scene or a box file through the layouts, and reports time, work and cache misses.

use std::{
    io::{self, Write},
    iter,
    path::PathBuf,
    time::Duration,
};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use quadrille::Aabb;
use quadrille_lab::{
    draft::Draft,
    input::{self, Input},
    layouts::{Name, Settings},
    profile::{self, Cache, Meter, Phase, Plan, Row, Simulator, Workload},
};
use quadrille_scenes::Scene;
use rayon::prelude::*;

use crate::arguments::{self, one_of};

const DEFAULT_COUNT: usize = 20_000;
const DEFAULT_SWEEP_COUNT: usize = 1_000_000;
const FIRST_SWEEP_COUNT: usize = 100;

#[derive(clap::Args)]
pub struct Options {
    #[arg(help = arguments::FILE_HELP, conflicts_with_all = ["scene", "seed"])]
    file: Option<PathBuf>,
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
    let rows = measure(options, &mut meter, simulator.as_ref())?;
    let input = match &options.file {
        Some(path) => path.display().to_string(),
        None => format!("{}, seed {}", options.scene, options.seed),
    };
    let input = if options.points { input + ", as points" } else { input };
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

fn measure(options: &Options, meter: &mut Meter, simulator: Option<&Simulator>) -> Result<Vec<Row>> {
    let file = options.file.as_deref().map(Input::open).transpose()?.map(|input| input.boxes);
    let largest = match &file {
        Some(boxes) => boxes.len().min(options.count.unwrap_or(usize::MAX)),
        None if options.sweep.is_some() => options.count.unwrap_or(DEFAULT_SWEEP_COUNT),
        None => options.count.unwrap_or(DEFAULT_COUNT),
    };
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
        let mut boxes = match &file {
            Some(boxes) => middlemost(boxes, count),
            None => bytemuck::cast_vec(options.scene.boxes(count, options.seed)),
        };
        if options.points {
            boxes.iter_mut().for_each(|aabb| *aabb = Aabb::from_point(aabb.center()));
        }
        let workload = &Workload::new(boxes)?;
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

fn sweep_counts(largest: usize) -> Vec<usize> {
    let decades = iter::successors(Some(FIRST_SWEEP_COUNT), |count| count.checked_mul(10));
    let steps = decades.flat_map(|count| [count, count.saturating_mul(3)]);
    steps.take_while(|&count| count < largest).chain([largest]).collect()
}

/// The `count` boxes nearest to the middle, in their order. Unlike a random sample, they are as dense as the whole.
fn middlemost(boxes: &[Aabb], count: usize) -> Vec<Aabb> {
    let [x, y] = input::middle::<f32>(bytemuck::cast_slice(boxes));
    let distance = |id: usize| {
        let center = boxes[id].center().map(f64::from);
        f64::max((center[0] - x).abs(), (center[1] - y).abs())
    };
    let mut ids = Vec::from_iter(0..boxes.len());
    if count < ids.len() {
        ids.select_nth_unstable_by(count, |&a, &b| distance(a).total_cmp(&distance(b)).then(a.cmp(&b)));
        ids.truncate(count);
        ids.sort_unstable();
    }
    ids.into_iter().map(|id| boxes[id]).collect()
}
