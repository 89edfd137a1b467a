//! The parsers of arguments that several subcommands take.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use quadrille_lab::{input::MAX_BOXES, layouts::Settings};
use quadrille_scenes::Scene;
use quadrille_scenes::box_file::{self, Axes, Boxes};

pub const FILE_HELP: &str = "CSV with the columns min_x,min_y,max_x,max_y, or x1,y1,x2,y2 for two corners, \
    x,y,radius for balls, or x,y for points; columns for z make it 3D; - is standard input";

#[derive(clap::Args)]
pub struct AxesChoice {
    /// The axes of the file to use [default: x and y, and z if the file and the query have it]
    #[arg(long, value_name = "AXES", requires = "file", value_parser = one_of(Axes::ALL, Axes::name))]
    pub axes: Option<Axes>,
}

/// Reads a box file, and says on standard error what it was read as.
pub fn read_boxes(path: &Path, axes: Option<Axes>) -> Result<Boxes> {
    let (boxes, note) = box_file::open_with_note(path, axes)?;
    // A closed standard error must not cost the answer.
    let _ = writeln!(io::stderr(), "note: {note}");
    Ok(boxes)
}

/// Runs code on a file's boxes, as those of the face in `f64` that has their axes.
macro_rules! in_f64 {
    ($rows:expr, $boxes:ident => $body:expr) => {
        match $rows {
            quadrille_scenes::box_file::Boxes::Flat(rows) => {
                let $boxes: Vec<quadrille::d2_f64::Aabb> = bytemuck::cast_vec(rows);
                $body
            }
            quadrille_scenes::box_file::Boxes::Solid(rows) => {
                let $boxes: Vec<quadrille::d3_f64::Aabb> = bytemuck::cast_vec(rows);
                $body
            }
        }
    };
}
pub(crate) use in_f64;

pub fn one_of<T: Copy + Send + Sync + 'static>(
    values: impl IntoIterator<Item = T>,
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let values = Vec::from_iter(values);
    PossibleValuesParser::new(values.iter().copied().map(name))
        .try_map(move |text| values.iter().copied().find(|&value| name(value) == text).ok_or("unknown"))
}

pub fn scene() -> impl TypedValueParser<Value = Scene> {
    one_of(Scene::ALL.into_iter().chain(Scene::SOLID), Scene::name)
}

/// A whole number from `LEAST` to `LIMIT`.
pub fn whole<const LEAST: usize, const LIMIT: usize>(text: &str) -> Result<usize> {
    let number = text.parse().ok().filter(|number| (LEAST..=LIMIT).contains(number));
    number.with_context(|| format!("it takes a whole number from {LEAST} to the limit of {LIMIT}"))
}

pub fn count(text: &str) -> Result<usize> {
    whole::<1, MAX_BOXES>(text)
}

pub fn depth(text: &str) -> Result<usize> {
    whole::<0, { Settings::MAX_DEPTH }>(text)
}

/// The ending keeps a slip from overwriting the box file.
pub fn svg_path(text: &str) -> Result<PathBuf> {
    let path = PathBuf::from(text);
    let is_svg = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("svg"));
    ensure!(is_svg, "the picture is SVG, so its name must end in .svg");
    Ok(path)
}

/// Numbers with commas between them, as many as one of `counts`.
pub fn numbers(text: &str, counts: &[usize]) -> Result<Vec<f64>> {
    let number = |part: &str| {
        let value = part.trim().parse().ok().filter(|value: &f64| !value.is_nan());
        value.with_context(|| format!("{part:?} is not a number"))
    };
    let values: Vec<f64> = text.split(',').map(number).collect::<Result<_>>()?;
    let wanted = Vec::from_iter(counts.iter().map(|count| format!("{count} numbers"))).join(" or ");
    ensure!(
        counts.contains(&values.len()),
        "it takes {wanted} with commas between them, not {}",
        values.len()
    );
    Ok(values)
}
