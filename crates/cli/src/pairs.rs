//! `quadrille pairs`: lists or counts the overlapping pairs of a box file.

use std::{io::Write, ops::ControlFlow, path::PathBuf};

use anyhow::{Context, Result};
use quadrille::Pairs;
use quadrille_lab::face::{Face, LinearTree};
use rayon::prelude::*;

use crate::arguments::{self, AxesChoice, in_f64};
use crate::table;

#[derive(clap::Args)]
pub struct Options {
    #[arg(help = arguments::FILE_HELP)]
    file: PathBuf,
    #[command(flatten)]
    axes: AxesChoice,
    /// Print only the number of pairs
    #[arg(long)]
    count: bool,
    /// Refuse a file with more pairs than this
    #[arg(long, value_name = "N", default_value_t = quadrille::DEFAULT_LIMIT as u64)]
    limit: u64,
}

pub fn run(options: &Options, out: &mut impl Write) -> Result<()> {
    in_f64!(arguments::read_boxes(&options.file, options.axes.axes)?, boxes => write(options, boxes, out))
}

fn write<B: Face>(options: &Options, boxes: Vec<B>, out: &mut impl Write) -> Result<()> {
    let limit = options.limit;
    let refusal = || format!("more pairs overlap than the limit of {limit}; raise it with --limit N");
    let tree = B::Linear::of(&boxes)?;
    drop(boxes);
    let mut list = Vec::new();
    if options.count {
        return Ok(writeln!(out, "{}", visit::<B>(&tree, limit, |_, _| ()).with_context(refusal)?)?);
    }
    visit::<B>(&tree, limit, |a, b| list.push((a, b))).with_context(refusal)?;
    list.par_sort_unstable_by_key(|&(a, b)| u64::from(a) << 32 | u64::from(b));
    Ok(table::write("a,b", &list, out)?)
}

/// Shows `take` each pair, and gives their number, unless that is over the limit.
pub fn visit<B: Face>(tree: &B::Linear, limit: u64, mut take: impl FnMut(u32, u32)) -> Option<u64> {
    let mut count = 0;
    let outcome = tree.par_visit_pairs(&mut Pairs::new(), |a, b| {
        take(a, b);
        count += 1;
        if count > limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    outcome.is_continue().then_some(count)
}
