//! The `race` command: reads its arguments and box files, and prints a table for each suite.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use quadrille::SimdLimit;
use quadrille_benches::plan::{Lineup, Plan};
use quadrille_benches::{Solid, suites};
use quadrille_lab::face::Face;
use quadrille_scenes::box_file::{self, Axes, Boxes};

/// Races Quadrille against other spatial indexes, and fails if their answers differ.
#[derive(Parser)]
#[command(name = "race")]
struct Args {
    /// The face to race, and against whom [default: 2d, or 3d if a file has z]
    #[arg(long, value_name = "NAME")]
    field: Option<Lineup>,
    /// Run only these suites; a wrong name lists them
    #[arg(long, value_name = "SUITE", value_delimiter = ',')]
    only: Vec<String>,
    /// Run only the cases whose name contains this, such as "balls 100k"
    #[arg(long, value_name = "SUBSTRING")]
    case: Option<String>,
    /// Time fewer frames, and skip a million boxes unless --case contains "1M"
    #[arg(long)]
    quick: bool,
    /// Hold Quadrille to this instruction set. The peers still use the best that they find
    #[arg(long, value_name = "LEVEL")]
    simd: Option<Simd>,
    /// Box files, each raced in its own order and shuffled
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Simd {
    Avx2,
    #[value(name = "sse4.2")]
    Sse42,
}

/// A file's boxes, under a name that is safe in a Markdown table and on a terminal.
fn named(path: &Path, boxes: Boxes) -> Result<(String, Vec<Solid>)> {
    let boxes: Vec<quadrille::d3::Aabb> = match boxes {
        Boxes::Flat(rows) => rows.iter().map(|row| Face::from_row(row)).collect(),
        Boxes::Solid(rows) => rows.iter().map(|row| Face::from_row(row)).collect(),
    };
    ensure!(!boxes.is_empty(), "{path:?} has no boxes");
    ensure!(boxes.iter().all(Face::is_valid), "{path:?} has numbers beyond the range of f32");
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let name = stem.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "_");
    Ok((name, bytemuck::cast_vec(boxes)))
}

fn main() -> Result<()> {
    let Args { field, only, case, quick, simd, files } = Args::parse();
    quadrille::limit_simd(match simd {
        None => SimdLimit::Best,
        Some(Simd::Avx2) => SimdLimit::Avx2,
        Some(Simd::Sse42) => SimdLimit::Sse42,
    });
    let axes = field.filter(|field| !field.is_solid()).map(|_| Axes::Xy);
    let read: Vec<Boxes> =
        files.iter().map(|path| box_file::open_axes(path, axes)).collect::<Result<_, _>>()?;
    let has_z = read.iter().any(|boxes| matches!(boxes, Boxes::Solid(_)));
    let lineup = field.unwrap_or(if has_z { Lineup::D3 } else { Lineup::D2 });
    let files = files.iter().zip(read).map(|(path, boxes)| named(path, boxes)).collect::<Result<_>>()?;
    let plan =
        Plan { lineup, suites: only, filter: case.unwrap_or_default(), quick, files, ..Plan::default() };
    if cfg!(debug_assertions) {
        eprintln!("warning: these times mean nothing without --release");
    }
    if !option_env!("HOST_CFLAGS").is_some_and(|flags| flags.contains("-DNDEBUG")) {
        eprintln!("warning: Box2D is slowed by its asserts; set HOST_CFLAGS as .cargo/config.toml does");
    }

    let mut out = std::io::stdout();
    writeln!(out, "SIMD level: {}. A ratio above 1 favours Quadrille.\n", quadrille::simd_level())?;
    let rows = suites::run(&plan, &mut out)?;
    ensure!(rows > 0, "no case's name contains {:?}", plan.filter);
    Ok(())
}
