//! `quadrille draw`: writes the tree of a box file or a scene as an SVG picture.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use quadrille_lab::{
    draft::Draft,
    draw::Picture,
    face::Face,
    input,
    layouts::{Name, Settings},
};
use quadrille_scenes::Scene;
use quadrille_scenes::box_file::{Axes, Boxes};

use crate::arguments::{self, AxesChoice, in_f64};
use crate::question::{Choice, Question};

const STANDARD_OUTPUT: &str = "-";

#[derive(clap::Args)]
pub struct Options {
    #[arg(help = arguments::FILE_HELP, conflicts_with_all = ["scene", "count", "seed"])]
    file: Option<PathBuf>,
    #[command(flatten)]
    axes: AxesChoice,
    /// The picture to write; - is standard output
    #[arg(long, value_name = "X.svg", value_parser = out)]
    out: PathBuf,
    /// The scene to draw, in place of a file
    #[arg(long, value_name = "NAME", default_value_t = Scene::Balls, value_parser = arguments::scene())]
    scene: Scene,
    /// The number of boxes in the scene
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = arguments::count)]
    count: usize,
    /// The seed of the scene
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The tree to draw
    #[arg(long, value_name = "NAME", default_value_t = Name::Linear)]
    #[arg(value_parser = arguments::one_of(Name::ALL.into_iter().filter(|name| name.is_tree()), Name::name))]
    layout: Name,
    /// The most boxes in a cell that a textbook tree does not split; 0 pushes every box down [default: 16]
    #[arg(long, value_name = "N")]
    capacity: Option<usize>,
    /// The most levels below a textbook tree's root [default: 16]
    #[arg(long, value_name = "N", value_parser = arguments::depth)]
    depth: Option<usize>,
    /// The axis along which an octree is seen [default: z]
    #[arg(long, value_name = "AXIS", value_parser = arguments::one_of(0..3, |axis| ["x", "y", "z"][axis]))]
    along: Option<usize>,
    /// The rectangle to show [default: all but far outliers]
    #[arg(long, value_name = "X0,Y0,X1,Y1", allow_hyphen_values = true, value_parser = view)]
    view: Option<[f64; 4]>,
    #[command(flatten)]
    choice: Choice,
}

pub fn run(options: &Options, out: &mut impl Write) -> Result<()> {
    let Options { layout: name, capacity, depth, .. } = *options;
    ensure!(
        name.is_textbook_tree() || (capacity, depth) == (None, None),
        "{name} has no capacity or depth to set; choose a textbook tree, such as --layout strict"
    );
    let usual = Settings::default();
    let settings =
        Settings { capacity: capacity.unwrap_or(usual.capacity), depth: depth.unwrap_or(usual.depth) };

    let question = options.choice.question();
    let axes = question.map(|question| question.axes(options.axes.axes)).transpose()?.or(options.axes.axes);
    let Options { scene, count, seed, .. } = *options;
    let (source, rows) = match &options.file {
        Some(path) => (input::caption(path), arguments::read_boxes(path, axes)?),
        None if axes.map_or(scene.is_solid(), |axes| axes == Axes::Xyz) => {
            (scene.to_string(), Boxes::Solid(widened(scene.solids(count, seed))))
        }
        None => (scene.to_string(), Boxes::Flat(widened(scene.boxes(count, seed)))),
    };
    let svg = in_f64!(rows, boxes => picture(options, settings, &source, axes, &boxes))?;
    if options.out == Path::new(STANDARD_OUTPUT) {
        return Ok(out.write_all(svg.as_bytes())?);
    }
    Draft::new(&options.out)?.save(&svg)
}

fn widened<const N: usize>(rows: Vec<[f32; N]>) -> Vec<[f64; N]> {
    rows.into_iter().map(|row| row.map(f64::from)).collect()
}

fn picture<B: Face<Float = f64>>(
    options: &Options,
    settings: Settings,
    source: &str,
    axes: Option<Axes>,
    boxes: &[B],
) -> Result<String> {
    let name = options.layout;
    ensure!(
        B::AXES == 3 || options.along.is_none(),
        "--along is for an octree, and the boxes or the query have two axes; --axes picks two of a file's"
    );
    name.check_build(boxes, settings).with_context(|| format!("{name} does not suit these boxes"))?;
    let mut layout = name.layout(settings);
    layout.build(boxes)?;

    let mut title = format!("{source}: {name}");
    if name.is_textbook_tree() {
        title += &format!(", capacity {}, depth limit {}", settings.capacity, settings.depth);
    }
    let picture = Picture {
        title: &title,
        boxes,
        tree: layout.tree().expect("only trees are offered"),
        query: options.choice.question().map(Question::query),
        view: options.view.map(Into::into),
        along: options.along.unwrap_or(2),
        axis_names: axes.unwrap_or(Axes::Xyz).name(),
    };
    Ok(picture.to_string())
}

fn out(text: &str) -> Result<PathBuf> {
    if text == STANDARD_OUTPUT { Ok(text.into()) } else { arguments::svg_path(text) }
}

fn view(text: &str) -> Result<[f64; 4]> {
    let view @ [x0, y0, x1, y1] = arguments::numbers(text, &[4])?.try_into().expect("there are four");
    let is_area = view.iter().all(|v| v.is_finite()) && x0 < x1 && y0 < y1;
    ensure!(is_area, "it takes 4 finite numbers, with X0 below X1 and Y0 below Y1");
    Ok(view)
}
