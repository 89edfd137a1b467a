//! `quadrille query`: lists the boxes of a file that lie in a region, along a ray, or nearest to a point.

use std::{io::Write, path::PathBuf};

use anyhow::Result;
use quadrille_lab::face::{Face, LinearTree};
use quadrille_lab::query::Answers;
use rayon::prelude::*;

use crate::arguments::{self, AxesChoice, in_f64};
use crate::question::{Choice, Question};
use crate::table;

#[derive(clap::Args)]
#[command(mut_group("Choice", |choice| choice.required(true)))]
pub struct Options {
    #[arg(help = arguments::FILE_HELP)]
    file: PathBuf,
    #[command(flatten)]
    axes: AxesChoice,
    #[command(flatten)]
    choice: Choice,
}

pub fn run(options: &Options, out: &mut impl Write) -> Result<()> {
    let question = options.choice.question().expect("the group is required");
    let axes = question.axes(options.axes.axes)?;
    in_f64!(arguments::read_boxes(&options.file, Some(axes))?, boxes => answer(&boxes, question, out))
}

fn answer<B: Face<Float = f64>>(boxes: &[B], question: &Question, out: &mut impl Write) -> Result<()> {
    match question.query().ask(&*B::Linear::of(boxes)?) {
        Answers::Ids(mut ids) => {
            ids.par_sort_unstable();
            Ok(table::write("id", &ids, out)?)
        }
        Answers::Hits(mut hits) => {
            let unit = question.unit();
            hits.iter_mut().for_each(|(_, distance)| *distance *= unit);
            // Two distances may have just rounded to one.
            hits.chunk_by_mut(|a, b| a.1 == b.1).for_each(|ties| ties.sort_unstable_by_key(|&(id, _)| id));
            Ok(table::write("id,distance", &hits, out)?)
        }
    }
}
