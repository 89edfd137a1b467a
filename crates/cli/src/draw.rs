//! `quadrille draw`: writes the tree of a box file or a scene as an SVG picture.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use quadrille_lab::{
    draft::Draft,
    draw::Picture,
    input::{Input, Origin},
    layouts::{self, Name, Settings},
};
use quadrille_scenes::Scene;

use crate::{
    arguments,
    query::{Choice, Query},
};

const STANDARD_OUTPUT: &str = "-";

#[derive(clap::Args)]
pub struct Options {
    #[arg(help = arguments::FILE_HELP, conflicts_with_all = ["scene", "count", "seed"])]
    file: Option<PathBuf>,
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
    /// The rectangle to show [default: all but far outliers]
    #[arg(long, value_name = "X0,Y0,X1,Y1", allow_hyphen_values = true, value_parser = view)]
    view: Option<[f64; 4]>,
    #[command(flatten)]
    choice: Choice,
}

pub fn run(options: &Options, out: &mut impl Write) -> Result<()> {
    let Options { layout: name, scene, count, seed, capacity, depth, .. } = *options;
    ensure!(
        name.is_textbook_tree() || (capacity, depth) == (None, None),
        "{name} has no capacity or depth to set; choose a textbook tree, such as --layout strict"
    );
    let usual = Settings::default();
    let settings =
        Settings { capacity: capacity.unwrap_or(usual.capacity), depth: depth.unwrap_or(usual.depth) };

    let Input { name: source, origin, boxes } = match &options.file {
        Some(path) => Input::open(path)?,
        None => Input {
            name: scene.to_string(),
            origin: Origin::default(),
            boxes: bytemuck::cast_vec(scene.boxes(count, seed)),
        },
    };
    name.check_build(&boxes, settings).with_context(|| format!("{name} does not suit these boxes"))?;
    let mut layout = name.layout(settings);
    layout.build(&boxes)?;

    let mut title = format!("{source}: {name}");
    if name.is_textbook_tree() {
        title += &format!(", capacity {}, depth limit {}", settings.capacity, settings.depth);
    }
    let picture = Picture {
        title: &title,
        boxes: &boxes,
        tree: layout.tree().expect("only trees are offered"),
        query: options.choice.query().map(|query| moved(query, origin)),
        view: options.view.map(|view| origin.aabb(view)),
        origin: origin.0,
    };
    let svg = picture.to_string();
    if options.out == Path::new(STANDARD_OUTPUT) {
        return Ok(out.write_all(svg.as_bytes())?);
    }
    Draft::new(&options.out)?.save(&svg)
}

/// The query in the coordinates of the tree.
fn moved(query: Query, origin: Origin) -> layouts::Query {
    match query {
        Query::Rect(rect) => layouts::Query::Window(origin.aabb(rect)),
        Query::Circle { center, radius } => layouts::Query::Circle(origin.point(center), radius as f32),
        Query::Ray { start, direction } => {
            layouts::Query::Ray(origin.point(start), direction.step().map(|v| v as f32))
        }
        Query::Nearest { point, count } => layouts::Query::Nearest(origin.point(point), count),
    }
}

fn out(text: &str) -> Result<PathBuf> {
    if text == STANDARD_OUTPUT { Ok(text.into()) } else { arguments::svg_path(text) }
}

fn view(text: &str) -> Result<[f64; 4]> {
    let view @ [x0, y0, x1, y1] = arguments::numbers(text)?;
    let is_area = view.iter().all(|v| v.is_finite()) && x0 < x1 && y0 < y1;
    ensure!(is_area, "it takes 4 finite numbers, with X0 below X1 and Y0 below Y1");
    Ok(view)
}
