//! `quadrille simulate`: runs the simulation, checks it against brute force, and reports what a frame costs.

use std::{
    io::{self, Write},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use quadrille::Stats;
use quadrille_lab::face::{Face, LinearTree};
use quadrille_lab::simulations::{Balls, Frame, PHASES};
use quadrille_scenes::{Rng, Scene, oracle};
use rayon::prelude::*;

use crate::arguments;

const MAX_FRAMES: usize = 1_000_000;
const MAX_THREADS: usize = 256;

/// How many boxes have their pairs checked, in each of the first, the middle and the last frame.
const SAMPLE: usize = 100;

#[derive(clap::Args)]
#[group(id = "simulate")]
pub struct Options {
    /// How the balls are scattered at the start; from `gas` on, in 3D
    #[arg(long, value_name = "NAME", default_value_t = Scene::Balls, value_parser = arguments::scene())]
    scene: Scene,
    /// The number of balls
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = arguments::count)]
    count: usize,
    /// The number of frames
    #[arg(long, value_name = "N", default_value_t = 1500, value_parser = arguments::whole::<1, MAX_FRAMES>)]
    frames: usize,
    /// The same seed gives the same run, on any number of threads
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The number of threads [default: one a core]
    #[arg(long, value_name = "N", value_parser = arguments::whole::<1, MAX_THREADS>)]
    threads: Option<usize>,
}

/// A finished run.
struct Run {
    frames: Vec<Frame>,
    tree: Stats,
    pair_bytes: usize,
    /// The energy at the end, over that at the start.
    energy: f64,
    boxes_checked: usize,
}

pub fn run(options: &Options, out: &mut impl Write) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(options.threads.unwrap_or(0)).build();
    let pool = pool.context("cannot start the threads; ask for fewer with --threads")?;
    let Options { scene, count, frames, seed, .. } = options;
    let run = pool.install(|| match scene.is_solid() {
        true => simulate::<quadrille::d3::Aabb, 6>(options, scene.solids(*count, *seed)),
        false => simulate::<quadrille::Aabb, 4>(options, scene.boxes(*count, *seed)),
    })?;

    writeln!(out, "scene     {scene}, seed {seed}")?;
    writeln!(out, "balls     {}", HumanCount(*count as u64))?;
    writeln!(out, "frames    {}", HumanCount(*frames as u64))?;
    writeln!(out, "threads   {}", pool.current_num_threads())?;
    writeln!(out, "SIMD      {}\n", quadrille::simd_level())?;
    write_times(&run.frames, out)?;
    Ok(write_totals(&run, out)?)
}

fn simulate<B: Face<Float = f32>, const N: usize>(options: &Options, rows: Vec<[f32; N]>) -> Result<Run> {
    let style = ProgressStyle::with_template("frame {pos}/{len} {wide_bar} {eta} left")?;
    let bar = ProgressBar::new(options.frames as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    bar.tick();

    let mut world = Balls::<B>::new(&rows, options.seed)?;
    drop(rows);
    let first_energy = world.energy();
    let (mut frames, mut boxes_checked) = (Vec::new(), 0);
    let mut rng = Rng::new(options.seed);
    for frame in 1..=options.frames {
        frames.push(world.step().with_context(|| format!("frame {frame}"))?);
        if [1, options.frames / 2, options.frames].contains(&frame) {
            let boxes: &[[f32; N]] = bytemuck::cast_slice(world.boxes());
            boxes_checked +=
                check_sample(boxes, world.pairs(), &mut rng).with_context(|| format!("frame {frame}"))?;
        }
        bar.inc(1);
    }
    // A flat box carries a ball without mass.
    let energy = if first_energy > 0.0 { world.energy() / first_energy } else { 1.0 };
    Ok(Run { frames, tree: world.tree().stats(), pair_bytes: world.pairs().bytes(), energy, boxes_checked })
}

/// Compares the partners of some boxes with those that brute force finds. Returns how many boxes it took.
fn check_sample<const N: usize>(boxes: &[[f32; N]], pairs: &[[u32; 2]], rng: &mut Rng) -> Result<usize> {
    let stride = boxes.len().div_ceil(SAMPLE);
    let first = rng.below(stride);
    let sample: Vec<u32> = (first as u32..boxes.len() as u32).step_by(stride).collect();
    let is_sampled = |&id: &u32| id as usize % stride == first;
    let pairs: Vec<[u32; 2]> = pairs.par_iter().copied().filter(|pair| pair.iter().any(is_sampled)).collect();
    sample.par_iter().try_for_each(|&id| {
        let with_id = pairs.iter().filter(|pair| pair.contains(&id));
        let mut found: Vec<u32> = with_id.map(|&[a, b]| if a == id { b } else { a }).collect();
        found.sort_unstable();
        let expected = oracle::neighbors(boxes, id, 0.0);
        ensure!(
            found == expected,
            "the tree pairs box {id} with {found:?}, but brute force with {expected:?}"
        );
        Ok(())
    })?;
    Ok(sample.len())
}

fn write_times(frames: &[Frame], out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{:<10}{:>10}{:>10}", "phase", "median ms", "worst ms")?;
    let mut row = |name: &str, time: &dyn Fn(&Frame) -> Duration| {
        let [median, worst] = median_and_worst(frames, time).map(|time| time.as_secs_f64() * 1e3);
        writeln!(out, "{name:<10}{median:>10.3}{worst:>10.3}")
    };
    for (phase, name) in PHASES.into_iter().enumerate() {
        row(name, &|frame| frame.times[phase])?;
    }
    row("frame", &|frame| frame.times.iter().sum())
}

fn write_totals(run: &Run, out: &mut impl Write) -> io::Result<()> {
    let median = |count: fn(&Frame) -> usize| HumanCount(median_and_worst(&run.frames, count)[0] as u64);
    let (pairs, contacts) = (median(|frame| frame.pairs), median(|frame| frame.contacts));
    writeln!(out, "\nfound     {pairs} pairs a frame, {contacts} of them contacts (medians)")?;

    let stats = run.tree;
    let [nodes, leaves] = [stats.nodes, stats.leaves].map(|count| HumanCount(count as u64));
    let fill = 100.0 * stats.leaf_fill();
    writeln!(out, "tree      {nodes} nodes, {leaves} leaves {fill:.0}% full, depth {}", stats.depth)?;

    let [tree, scratch, list] =
        [stats.bytes, stats.scratch_bytes, run.pair_bytes].map(|bytes| HumanBytes(bytes as u64));
    let each = stats.bytes as f64 / stats.objects as f64;
    writeln!(out, "memory    tree {tree} ({each:.1} bytes a box), scratch {scratch}, pairs {list}")?;
    writeln!(out, "energy    {:.3}% of that at the start", 100.0 * run.energy)?;
    writeln!(out, "check     the pairs of {} sampled boxes match brute force", run.boxes_checked)
}

fn median_and_worst<T: Ord + Copy>(frames: &[Frame], measure: impl Fn(&Frame) -> T) -> [T; 2] {
    let mut values: Vec<T> = frames.iter().map(measure).collect();
    values.sort_unstable();
    [values[values.len() / 2], values[values.len() - 1]]
}

#[test]
fn the_check_catches_a_missing_a_repeated_and_a_false_pair() {
    let boxes = [[0.0, 0.0, 2.0, 2.0], [1.0, 1.0, 3.0, 3.0], [9.0; 4]];
    let check = |pairs: &[[u32; 2]]| check_sample(&boxes, pairs, &mut Rng::new(1)).ok();
    assert_eq!(check(&[[0, 1]]), Some(3));
    assert_eq!([check(&[]), check(&[[0, 1], [0, 1]]), check(&[[0, 1], [1, 2]])], [None; 3]);
}
