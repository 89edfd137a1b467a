//! A query as it is typed, in two coordinates or three. `query` and `draw` both take one.

use anyhow::{Context, Result, ensure};
use quadrille_lab::{face::Face, query::Query};
use quadrille_scenes::box_file::{Axes, MAX_COORDINATE};

use crate::arguments::numbers;

// One query at most.
#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Choice {
    /// The boxes that overlap a box, given by its min and max corners; a side may be inf or -inf
    #[arg(long, visible_alias = "box", value_name = "X0,Y0[,Z0],X1,Y1[,Z1]")]
    #[arg(allow_hyphen_values = true, value_parser = rect)]
    rect: Option<Question>,
    /// The boxes that hold a point
    #[arg(long, value_name = "X,Y[,Z]", allow_hyphen_values = true, value_parser = point)]
    point: Option<Question>,
    /// The boxes within R of a point, in two axes
    #[arg(long, value_name = "X,Y,R", allow_hyphen_values = true, value_parser = ball::<2>)]
    circle: Option<Question>,
    /// The boxes within R of a point, in three axes
    #[arg(long, value_name = "X,Y,Z,R", allow_hyphen_values = true, value_parser = ball::<3>)]
    sphere: Option<Question>,
    /// Every box that a ray from a point hits, in a direction of any length
    #[arg(long, value_name = "X,Y[,Z],DX,DY[,DZ]", allow_hyphen_values = true, value_parser = ray)]
    ray: Option<Question>,
    /// The K boxes nearest to a point
    #[arg(long, value_name = "X,Y[,Z],K", allow_hyphen_values = true, value_parser = nearest)]
    nearest: Option<Question>,
}

impl Choice {
    pub fn question(&self) -> Option<&Question> {
        [&self.rect, &self.point, &self.circle, &self.sphere, &self.ray, &self.nearest]
            .into_iter()
            .flatten()
            .next()
    }
}

#[derive(Clone)]
pub struct Question {
    /// A box's min corner, or the point that the query starts from.
    start: Vec<f64>,
    kind: Kind,
}

#[derive(Clone)]
enum Kind {
    Rect { max: Vec<f64> },
    Ball { radius: f64 },
    Ray { step: Vec<f64> },
    Nearest { count: usize },
}

impl Question {
    /// The axes to read for it, given those that were asked for.
    pub fn axes(&self, asked: Option<Axes>) -> Result<Axes> {
        match asked.filter(|&axes| axes != Axes::Xyz) {
            Some(axes) => {
                ensure!(self.start.len() == 2, "--axes {} takes a query in two coordinates", axes.name());
                Ok(axes)
            }
            None => Ok(if self.start.len() == 2 { Axes::Xy } else { Axes::Xyz }),
        }
    }

    /// `B` must have its number of axes.
    pub fn query<B: Face<Float = f64>>(&self) -> Query<B> {
        let point = |coordinates: &[f64]| B::point(|axis| coordinates[axis]);
        let start = point(&self.start);
        match &self.kind {
            Kind::Rect { max } => Query::Window(B::from_corners([start, point(max)])),
            Kind::Ball { radius } => Query::Circle(start, *radius),
            Kind::Ray { step } => Query::Ray(start, point(step)),
            Kind::Nearest { count } => Query::Nearest(start, *count),
        }
    }

    /// The length, in the file's units, of one unit of the distances that a tree reports.
    pub fn unit(&self) -> f64 {
        match &self.kind {
            Kind::Ray { step } => step.iter().map(|part| part * part).sum::<f64>().sqrt(),
            _ => 1.0,
        }
    }
}

fn rect(text: &str) -> Result<Question> {
    let mut min = numbers(text, &[4, 6])?;
    let max = min.split_off(min.len() / 2);
    for ((min, max), axis) in min.iter().zip(&max).zip("XYZ".chars()) {
        ensure!(min <= max, "{axis}0 is above {axis}1");
    }
    Ok(Question { start: min, kind: Kind::Rect { max } })
}

fn point(text: &str) -> Result<Question> {
    let point = numbers(text, &[2, 3])?;
    starting_at(point.clone(), Kind::Rect { max: point })
}

fn ball<const AXES: usize>(text: &str) -> Result<Question> {
    let mut center = numbers(text, &[AXES + 1])?;
    let radius = center.remove(AXES);
    ensure!(radius >= 0.0, "R is negative");
    starting_at(center, Kind::Ball { radius })
}

fn ray(text: &str) -> Result<Question> {
    let mut start = numbers(text, &[4, 6])?;
    let direction = start.split_off(start.len() / 2);
    let step = shortened(&direction).context("the direction must be finite, and not zero")?;
    starting_at(start, Kind::Ray { step })
}

/// The same direction with a length near 1, so that no distance along it overflows.
fn shortened(direction: &[f64]) -> Option<Vec<f64>> {
    let longest = direction.iter().fold(0.0, |longest, part| part.abs().max(longest));
    // Rounding would turn the ray off the corners that it touches, so the division must be exact.
    let is_diagonal = direction.iter().all(|part| [0.0, longest].contains(&part.abs()));
    let power_of_two = f64::from_bits(longest.max(f64::MIN_POSITIVE).to_bits() & f64::INFINITY.to_bits());
    let unit = if is_diagonal { longest } else { power_of_two };
    let shorten = |&part: &f64| {
        if part == 0.0 { 0.0 } else { (part / unit).abs().max(f64::MIN_POSITIVE).copysign(part) }
    };
    (longest > 0.0 && longest.is_finite()).then(|| direction.iter().map(shorten).collect())
}

fn nearest(text: &str) -> Result<Question> {
    let mut point = numbers(text, &[3, 4])?;
    let count = point.remove(point.len() - 1);
    ensure!(count >= 0.0 && count.fract() == 0.0, "K must be a whole number, 0 or more");
    // The cast saturates, and any count beyond the rows means them all.
    starting_at(point, Kind::Nearest { count: count as usize })
}

fn starting_at(start: Vec<f64>, kind: Kind) -> Result<Question> {
    ensure!(
        start.iter().all(|at| at.abs() <= MAX_COORDINATE),
        "the point must be within ±{MAX_COORDINATE:e}"
    );
    Ok(Question { start, kind })
}
