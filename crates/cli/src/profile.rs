//! `quadrille profile`: runs a scene or a box file through the layouts, and reports time, work and cache misses.

use std::{
    io::{self, Write},
    iter,
    path::PathBuf,
    time::Duration,
};

use anyhow::Result;
use clap::{
    builder::{PossibleValuesParser, TypedValueParser},
    value_parser,
};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use quadrille::Aabb;
use quadrille_lab::{
    layouts::{Name, Settings},
    profile::{self, Cache, Draft, Meter, Phase, Plan, Row, Simulator, Workload},
};
use quadrille_scenes::{Scene, box_file};
use rayon::prelude::*;

const MAX_COUNT: i64 = 20_000_000;
const DEFAULT_COUNT: u32 = 20_000;
const DEFAULT_SWEEP_COUNT: u32 = 1_000_000;
const FIRST_SWEEP_COUNT: usize = 100;

#[derive(clap::Args)]
pub struct Options {
    /// CSV with the columns min_x,min_y,max_x,max_y, or x,y for points; - is standard input
    #[arg(conflicts_with_all = ["scene", "seed"])]
    file: Option<PathBuf>,
    /// The boxes to use without a file
    #[arg(long, value_name = "NAME", default_value_t = Scene::Balls, value_parser = one_of(&Scene::ALL, Scene::name))]
    scene: Scene,
    /// The number of boxes; of a file, those nearest to its middle [default: 20000, in a sweep 1000000; all of a file]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_COUNT))]
    count: Option<u32>,
    /// The same seed gives the same scene
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Shrink each box to its centre, which the layout `point` needs
    #[arg(long)]
    points: bool,
    /// Only these layouts, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = one_of(&Name::ALL, Name::name))]
    layout: Vec<Name>,
    /// Only these phases, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = one_of(&Phase::ALL, Phase::name))]
    phase: Vec<Phase>,
    /// The most boxes in a cell of a textbook tree; 0 pushes every box down at once
    #[arg(long, value_name = "N", default_value_t = Settings::default().capacity)]
    capacity: usize,
    /// The most levels below the root of a textbook tree
    #[arg(long, value_name = "N", default_value_t = Settings::default().depth as u8)]
    #[arg(value_parser = value_parser!(u8).range(..=Settings::MAX_DEPTH as i64))]
    depth: u8,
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
    #[arg(long, value_name = "FILE")]
    sweep: Option<PathBuf>,
    /// Print an array of rows, with totals
    #[arg(long)]
    json: bool,
    /// Be the process that valgrind runs
    #[arg(long, hide = true, exclusive = true)]
    replay: bool,
}

fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let find = move |text: String| all.iter().copied().find(|&value| name(value) == text).ok_or("unknown");
    PossibleValuesParser::new(all.iter().copied().map(name)).try_map(find)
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
    let file = options.file.as_ref().map(box_file::open).transpose()?.map(|boxes| about_median(&boxes));
    let largest = match (&file, options.count) {
        (Some(boxes), count) => boxes.len().min(count.map_or(usize::MAX, |count| count as usize)),
        (None, Some(count)) => count as usize,
        (None, None) => (if options.sweep.is_some() { DEFAULT_SWEEP_COUNT } else { DEFAULT_COUNT }) as usize,
    };
    let counts = if options.sweep.is_some() { sweep_counts(largest) } else { vec![largest] };
    let layouts = chosen(&Name::ALL, &options.layout);
    let plan = &Plan {
        phases: chosen(&Phase::ALL, &options.phase),
        settings: Settings { capacity: options.capacity, depth: options.depth.into() },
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

/// The boxes in `f32`, moved so that their median corner is the origin.
///
/// Rounding to nearest keeps order, so no overlap is lost, and unlike rounding outward it leaves a point a point.
fn about_median(boxes: &[[f64; 4]]) -> Vec<Aabb> {
    let median = [0, 1].map(|axis| {
        let mut sides = Vec::from_iter(boxes.iter().map(|aabb| aabb[axis]));
        sides.par_sort_unstable_by(f64::total_cmp);
        sides.get(sides.len() / 2).copied().unwrap_or_default()
    });
    let moved = |side: f64, axis: usize| ((side - median[axis]) as f32).clamp(f32::MIN, f32::MAX);
    boxes.iter().map(|aabb| Aabb::from([0, 1, 2, 3].map(|side| moved(aabb[side], side % 2)))).collect()
}

/// The `count` boxes nearest to the origin, in their order. Unlike a random sample, they are as dense as the whole.
fn middlemost(boxes: &[Aabb], count: usize) -> Vec<Aabb> {
    let distance = |id: usize| boxes[id].center().into_iter().map(f32::abs).fold(0.0, f32::max);
    let mut ids = Vec::from_iter(0..boxes.len());
    if count < ids.len() {
        ids.select_nth_unstable_by(count, |&a, &b| distance(a).total_cmp(&distance(b)).then(a.cmp(&b)));
        ids.truncate(count);
        ids.sort_unstable();
    }
    ids.into_iter().map(|id| boxes[id]).collect()
}
