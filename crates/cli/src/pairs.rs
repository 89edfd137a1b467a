//! `quadrille pairs`: lists or counts the overlapping pairs of a box file.

use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result, ensure};
use quadrille_scenes::box_file;
use rayon::prelude::*;

use crate::{exact, table};

#[derive(clap::Args)]
pub struct Options {
    /// CSV with the columns min_x,min_y,max_x,max_y, or x,y for points; - is standard input
    file: PathBuf,
    /// Print only the number of pairs
    #[arg(long)]
    count: bool,
    /// Refuse a file with more pairs than this
    #[arg(long, value_name = "N", default_value_t = quadrille::DEFAULT_LIMIT as u64)]
    limit: u64,
}

pub fn run(options: &Options, out: &mut impl Write) -> Result<()> {
    let boxes = box_file::open(&options.file)?;
    let (count, mut list) =
        exact::fold_pairs(&boxes, |(count, list): &mut (u64, Vec<(u32, u32)>), [a, b]| {
            let limit = options.limit;
            ensure!(*count < limit, "more pairs overlap than the limit of {limit}; raise it with --limit N");
            *count += 1;
            if !options.count {
                list.try_reserve(1).ok().context("there is no memory for more pairs; --count needs none")?;
                list.push((a, b));
            }
            Ok(())
        })?;

    if options.count {
        writeln!(out, "{count}")?;
    } else {
        list.par_sort_unstable_by_key(|&(a, b)| u64::from(a) << 32 | u64::from(b));
        table::write("a,b", &list, out)?;
    }
    Ok(())
}
