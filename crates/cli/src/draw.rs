//! `quadrille draw`: writes the tree of a box file or a scene as an SVG picture.

use std::{
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::{
    ArgMatches, Args, Command, FromArgMatches,
    builder::{PossibleValuesParser, TypedValueParser},
    value_parser,
};
use quadrille::Aabb;
use quadrille_lab::{
    draw::Picture,
    layouts::{Name, Query, Settings},
};
use quadrille_scenes::{Scene, box_file};

use crate::query;

#[derive(Args)]
#[group(id = "draw")]
pub struct Options {
    /// The picture to write; - is standard output
    #[arg(long, value_name = "X.svg", value_parser = svg_path)]
    out: PathBuf,
    /// The scene to draw, in place of a file
    #[arg(long, value_name = "NAME", default_value = "balls", conflicts_with = "file")]
    #[arg(value_parser = PossibleValuesParser::new(Scene::ALL.map(Scene::name)).try_map(|name| name.parse::<Scene>()))]
    scene: Scene,
    /// The number of boxes in the scene
    #[arg(long, value_name = "N", default_value_t = 1000, conflicts_with = "file")]
    #[arg(value_parser = value_parser!(u32).range(1..=20_000_000))]
    count: u32,
    /// The seed of the scene
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with = "file")]
    seed: u64,
    /// The tree to draw
    #[arg(long, value_name = "NAME", default_value = "linear", value_parser = tree_parser())]
    layout: Name,
    /// The most boxes in a cell that a textbook tree does not split; 0 pushes every box down [default: 16]
    #[arg(long, value_name = "N")]
    capacity: Option<usize>,
    /// The most levels below a textbook tree's root [default: 16]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(..=Settings::MAX_DEPTH as i64))]
    depth: Option<u8>,
    /// The rectangle to show [default: all but far outliers]
    #[arg(long, value_name = "X0,Y0,X1,Y1", allow_hyphen_values = true, value_parser = view)]
    view: Option<[f64; 4]>,
    #[command(flatten)]
    input: Input,
}

/// The arguments of `quadrille query`, with its checks, but all optional.
struct Input {
    file: Option<PathBuf>,
    /// The name of the query's option, and its numbers.
    query: Option<(&'static str, Vec<f64>)>,
}

impl Args for Input {
    fn augment_args(command: Command) -> Command {
        query::Options::augment_args(command)
            .mut_arg("file", |file| file.required(false))
            .mut_group("Choice", |choice| choice.required(false))
            .mut_arg("ray", |ray| ray.help("Every box that a ray from X,Y in the direction DX,DY hits"))
            .mut_arg("nearest", |nearest| nearest.help("The K boxes nearest to a point"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Input {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |name| Some((name, numbers(matches.get_raw(name)?.next()?.to_str()?)?));
        let query = ["rect", "point", "circle", "ray", "nearest"].into_iter().find_map(given);
        Ok(Self { file: matches.get_one("file").cloned(), query })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|input| *self = input)
    }
}

pub fn run(options: &Options, out: &mut impl Write) -> Result<()> {
    let Options { layout: name, scene, capacity, depth, .. } = *options;
    ensure!(
        name.is_textbook_tree() || (capacity, depth) == (None, None),
        "{name} has no capacity or depth to set; choose a textbook tree, such as --layout strict"
    );
    let usual = Settings::default();
    let settings = Settings {
        capacity: capacity.unwrap_or(usual.capacity),
        depth: depth.map_or(usual.depth, usize::from),
    };

    let (source, origin, boxes) = if let Some(path) = &options.input.file {
        let rows = box_file::open(path)?;
        let origin = Origin::of(&rows);
        let source = if is_dash(path) {
            "standard input".into()
        } else {
            path.file_name().unwrap_or_default().to_string_lossy()
        };
        (source, origin, rows.into_iter().map(|row| origin.aabb(row)).collect())
    } else {
        let boxes = scene.boxes(options.count as usize, options.seed);
        (scene.name().into(), Origin([0.0; 2]), boxes.into_iter().map(bytemuck::cast).collect::<Vec<Aabb>>())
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
        query: options.input.query.as_ref().map(|(option, numbers)| origin.query(option, numbers)),
        view: options.view.map(|view| origin.aabb(view)),
        origin: origin.0,
    };
    let svg = picture.to_string();
    if is_dash(&options.out) {
        return Ok(out.write_all(svg.as_bytes())?);
    }
    replace(&options.out, &svg).with_context(|| format!("cannot write {}", options.out.display()))
}

/// Writes beside `path` and then renames, so that it is whole or untouched.
fn replace(path: &Path, text: &str) -> std::io::Result<()> {
    // Unlike the default temporary file, this one gets the usual permissions.
    let mut file =
        tempfile::Builder::new().make_in(path.parent().unwrap_or(path), |path| File::create_new(path))?;
    file.write_all(text.as_bytes())?;
    file.persist(path)?;
    Ok(())
}

/// The place in the file that is zero in the tree.
#[derive(Clone, Copy)]
struct Origin([f64; 2]);

impl Origin {
    /// Zero, where Quadrille's cells are those that an engine would get, unless `f32` is too coarse for that.
    fn of(rows: &[[f64; 4]]) -> Self {
        /// A crowd is moved when it is this many times as far from zero as it is wide.
        const FAR: f64 = 256.0;
        let quartiles = [0, 1].map(|axis| {
            let mut sides: Vec<f64> =
                rows.iter().step_by(rows.len() / 1000 + 1).map(|row| row[axis]).collect();
            sides.sort_unstable_by(f64::total_cmp);
            [1, 2, 3].map(|quarter| sides.get(sides.len() * quarter / 4).copied().unwrap_or(0.0))
        });
        let width = quartiles.iter().map(|[low, _, high]| high - low).fold(0.0, f64::max);
        Self(quartiles.map(|[_, median, _]| if median.abs() > FAR * width { median } else { 0.0 }))
    }

    /// Rounds to the nearest, which keeps a point a point, and boxes that touch touching.
    fn point(self, at: [f64; 2]) -> [f32; 2] {
        [0, 1].map(|axis| ((at[axis] - self.0[axis]) as f32).clamp(f32::MIN, f32::MAX))
    }

    fn aabb(self, [x0, y0, x1, y1]: [f64; 4]) -> Aabb {
        Aabb::new(self.point([x0, y0]), self.point([x1, y1]))
    }

    fn query(self, option: &str, numbers: &[f64]) -> Query {
        match (option, numbers) {
            ("rect", &[x0, y0, x1, y1]) => Query::Window(self.aabb([x0, y0, x1, y1])),
            ("point", &[x, y]) => Query::Window(self.aabb([x, y, x, y])),
            ("circle", &[x, y, radius]) => Query::Circle(self.point([x, y]), radius as f32),
            ("ray", &[x, y, dx, dy]) => {
                // Scaling may round, so it is kept for directions that `f32` cannot hold.
                let longer = dx.abs().max(dy.abs());
                let unit = if (1e-6..1e6).contains(&longer) { 1.0 } else { longer };
                Query::Ray(self.point([x, y]), [dx, dy].map(|step| (step / unit) as f32))
            }
            ("nearest", &[x, y, count]) => Query::Nearest(self.point([x, y]), count as usize),
            _ => unreachable!("the option's parser has counted its numbers"),
        }
    }
}

fn is_dash(path: &Path) -> bool {
    path == Path::new("-")
}

fn tree_parser() -> impl TypedValueParser<Value = Name> {
    let trees = Name::ALL.into_iter().filter(|name| name.is_tree()).map(Name::name);
    PossibleValuesParser::new(trees).try_map(|name| name.parse())
}

/// The ending keeps a slip from overwriting the box file.
fn svg_path(text: &str) -> Result<PathBuf> {
    let path = PathBuf::from(text);
    let is_svg = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("svg"));
    ensure!(is_svg || is_dash(&path), "the picture is SVG, so its name must end in .svg");
    Ok(path)
}

fn view(text: &str) -> Result<[f64; 4]> {
    let is_area =
        |view: &[f64; 4]| view.iter().all(|v| v.is_finite()) && view[0] < view[2] && view[1] < view[3];
    let view = numbers(text).and_then(|numbers| numbers.try_into().ok()).filter(is_area);
    view.context("it takes 4 finite numbers, with X0 below X1 and Y0 below Y1")
}

fn numbers(text: &str) -> Option<Vec<f64>> {
    text.split(',').map(|part| part.trim().parse().ok()).collect()
}
