//! `quadrille pairs`: lists or counts the overlapping pairs of a box file.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use quadrille_scenes::box_file;
use rayon::prelude::*;

use crate::exact;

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
    let (count, mut list) = exact::fold_pairs(&boxes, |(count, list): &mut (u64, Vec<[u32; 2]>), pair| {
        let limit = options.limit;
        ensure!(*count < limit, "more pairs overlap than the limit of {limit}; raise it with --limit N");
        *count += 1;
        if !options.count {
            list.try_reserve(1).ok().context("there is no memory for more pairs; --count needs none")?;
            list.push(pair);
        }
        Ok(())
    })?;

    if options.count {
        writeln!(out, "{count}")?;
    } else {
        list.par_sort_unstable_by_key(|&[a, b]| u64::from(a) << 32 | u64::from(b));
        write_csv(&list, out)?;
    }
    Ok(())
}

/// Formats several pieces of text at once, and writes them in order.
fn write_csv(pairs: &[[u32; 2]], out: &mut impl Write) -> io::Result<()> {
    const PIECES: usize = 16;
    const ROWS_A_PIECE: usize = 4096;
    let mut pieces: [Vec<u8>; PIECES] = Default::default();
    writeln!(out, "a,b")?;
    for batch in pairs.chunks(PIECES * ROWS_A_PIECE) {
        pieces.iter_mut().for_each(Vec::clear);
        batch.par_chunks(ROWS_A_PIECE).zip(&mut pieces).for_each(|(rows, piece)| {
            // The lengths of neighbouring pieces share a cache line, so each is filled elsewhere.
            *piece = append_rows(rows, std::mem::take(piece));
        });
        pieces.iter().try_for_each(|piece| out.write_all(piece))?;
    }
    Ok(())
}

fn append_rows(pairs: &[[u32; 2]], mut text: Vec<u8>) -> Vec<u8> {
    let mut digits = itoa::Buffer::new();
    for &[a, b] in pairs {
        text.extend_from_slice(digits.format(a).as_bytes());
        text.push(b',');
        text.extend_from_slice(digits.format(b).as_bytes());
        text.push(b'\n');
    }
    text
}
