//! `quadrille query`: lists the boxes of a file that lie in a region, along a ray, or nearest to a point.

use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result, ensure};
use quadrille_lab::measure::Direction;
use quadrille_scenes::box_file;
use rayon::prelude::*;

use crate::{
    arguments::{self, numbers},
    exact::{self, Index},
    table,
};

#[derive(clap::Args)]
#[command(mut_group("Choice", |choice| choice.required(true)))]
pub struct Options {
    #[arg(help = arguments::FILE_HELP)]
    file: PathBuf,
    #[command(flatten)]
    choice: Choice,
}

// One query at most, which `draw` takes too.
#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Choice {
    /// The boxes that overlap a rectangle, given by its min and max corners; a side may be inf or -inf
    #[arg(long, value_name = "X0,Y0,X1,Y1", allow_hyphen_values = true, value_parser = rect)]
    rect: Option<Query>,
    /// The boxes that hold a point
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = point)]
    point: Option<Query>,
    /// The boxes within R of a point
    #[arg(long, value_name = "X,Y,R", allow_hyphen_values = true, value_parser = circle)]
    circle: Option<Query>,
    /// Every box that a ray from X,Y in the direction DX,DY hits
    #[arg(long, value_name = "X,Y,DX,DY", allow_hyphen_values = true, value_parser = ray)]
    ray: Option<Query>,
    /// The K boxes nearest to a point
    #[arg(long, value_name = "X,Y,K", allow_hyphen_values = true, value_parser = nearest)]
    nearest: Option<Query>,
}

impl Choice {
    pub fn query(&self) -> Option<Query> {
        self.rect.or(self.point).or(self.circle).or(self.ray).or(self.nearest)
    }
}

#[derive(Clone, Copy)]
pub enum Query {
    Rect([f64; 4]),
    Circle { center: [f64; 2], radius: f64 },
    Ray { start: [f64; 2], direction: Direction },
    Nearest { point: [f64; 2], count: usize },
}

pub fn run(options: &Options, out: &mut impl Write) -> Result<()> {
    let boxes = box_file::open(&options.file)?;
    match options.choice.query().expect("the group is required") {
        Query::Rect(rect) => write_ids(exact::window(&boxes, rect)?, out),
        Query::Circle { center, radius } => {
            let hits = Index::about(&boxes, center)?.within(radius);
            write_ids(hits.into_iter().map(|(id, _)| id).collect(), out)
        }
        Query::Ray { start, direction } => {
            let hits = Index::about(&boxes, start)?.hits(|aabb| direction.along(aabb));
            write_nearest(hits, usize::MAX, out)
        }
        Query::Nearest { point, count } => {
            let hits = Index::about(&boxes, point)?.at_least_nearest(count);
            write_nearest(hits, count, out)
        }
    }
}

fn write_ids(mut ids: Vec<u32>, out: &mut impl Write) -> Result<()> {
    ids.par_sort_unstable();
    Ok(table::write("id", &ids, out)?)
}

/// Writes the nearest `count` of the hits, in order.
fn write_nearest(mut hits: Vec<(u32, f64)>, count: usize, out: &mut impl Write) -> Result<()> {
    // A distance is never negative, so its bits are in order.
    let rank = |&(id, distance): &(u32, f64)| (distance.to_bits(), id);
    if count < hits.len() {
        hits.select_nth_unstable_by_key(count, rank);
        hits.truncate(count);
    }
    hits.par_sort_unstable_by_key(rank);
    Ok(table::write("id,distance", &hits, out)?)
}

fn rect(text: &str) -> Result<Query> {
    let [x0, y0, x1, y1] = numbers(text)?;
    ensure!(x0 <= x1, "X0 is above X1");
    ensure!(y0 <= y1, "Y0 is above Y1");
    Ok(Query::Rect([x0, y0, x1, y1]))
}

fn point(text: &str) -> Result<Query> {
    let [x, y] = position(numbers(text)?)?;
    Ok(Query::Rect([x, y, x, y]))
}

fn circle(text: &str) -> Result<Query> {
    let [x, y, radius] = numbers(text)?;
    ensure!(radius >= 0.0, "R is negative");
    Ok(Query::Circle { center: position([x, y])?, radius })
}

fn ray(text: &str) -> Result<Query> {
    let [x, y, dx, dy] = numbers(text)?;
    let direction = Direction::new([dx, dy]).context("DX and DY must be finite, and not both zero")?;
    Ok(Query::Ray { start: position([x, y])?, direction })
}

fn nearest(text: &str) -> Result<Query> {
    let [x, y, count] = numbers(text)?;
    ensure!(count >= 0.0 && count.fract() == 0.0, "K must be a whole number, 0 or more");
    // The cast saturates, and any count beyond the rows means them all.
    Ok(Query::Nearest { point: position([x, y])?, count: count as usize })
}

fn position(point: [f64; 2]) -> Result<[f64; 2]> {
    ensure!(point.iter().all(|&v| (v as f32).is_finite()), "X and Y must be in the range of f32 (±3.4e38)");
    Ok(point)
}
