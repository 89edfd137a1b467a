//! `quadrille pairs`: lists or counts the overlapping pairs of a box file.

use std::{io::Write, path::PathBuf};

use anyhow::{Result, ensure};
use quadrille_scenes::box_file;
use rayon::prelude::*;

use crate::{arguments, exact, table};

#[derive(clap::Args)]
pub struct Options {
    #[arg(help = arguments::FILE_HELP)]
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
    let (count, mut list) = exact::fold_pairs(&boxes, |(count, list): &mut (u64, Vec<_>), pairs| {
        let limit = options.limit;
        *count += pairs.len() as u64;
        ensure!(*count <= limit, "more pairs overlap than the limit of {limit}; raise it with --limit N");
        if !options.count {
            list.extend_from_slice(pairs);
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
