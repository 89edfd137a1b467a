//! The `quadrille` command: picks the subcommand, and turns its outcome into an exit status.

#![deny(unsafe_code)]

mod arguments;
mod draw;
mod memory;
mod pairs;
mod profile;
mod query;
mod question;
mod simulate;
mod table;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use clap::{Parser, Subcommand};

/// A quadtree and an octree that find overlapping pairs of boxes, in 2D and 3D.
///
/// With no command, it runs `simulate`.
#[derive(Parser)]
#[command(name = "quadrille", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    simulate: simulate::Options,
}

#[derive(Subcommand)]
enum Command {
    /// Simulate colliding balls, and time each phase of a frame (the default)
    ///
    /// A frame moves the balls, refreshes the tree and finds the pairs on all threads, and then bounces the
    /// balls that touch on one thread. In the first, middle and last frame, the pairs of up to 100 boxes are
    /// compared with brute force, and a difference exits with 1.
    Simulate(simulate::Options),
    /// List the pairs of overlapping boxes in a CSV file
    ///
    /// Each pair is printed once, as two 0-based numbers of data rows. Listing takes 8 bytes of memory for each
    /// pair, and --count takes none. RAYON_NUM_THREADS sets the number of threads.
    Pairs(pairs::Options),
    /// List the boxes of a CSV file that lie in a region, along a ray, or nearest to a point
    ///
    /// An id is the 0-based number of a data row. Distances are in the file's units, and equal ones go to the
    /// lower id. If nothing is found, only the header is printed, and the status is 0.
    Query(Box<query::Options>),
    /// Compare Quadrille with textbook layouts: time, memory, work and cache misses
    ///
    /// A file is measured in f32, as an engine would store it, unless that gives it more pairs. If two layouts
    /// find different numbers of hits or pairs, the command exits with 1.
    ///
    /// It skips a textbook tree that would take over 1 GB, and a phase that would list over 100 million
    /// results. --simulate also leaves out a phase that makes over a quarter of --max-tests. Quadrille's visits
    /// omit the nodes that lie wholly inside a query, since it does not open them.
    Profile(profile::Options),
    /// Draw the tree of a CSV file or a scene as SVG, with the nodes that a query visits
    ///
    /// Boxes are blue, cells grey, and the tight boxes of Quadrille's leaves green; up is +y. A number counts
    /// the boxes that a node holds itself, in bold if it has children. A query is purple, the nodes that it
    /// visits orange, and its hits red. A textbook tree that would take over 1 GB is refused.
    Draw(Box<draw::Options>),
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let out = &mut io::stdout().lock();
    let outcome = match cli.command.unwrap_or(Command::Simulate(cli.simulate)) {
        Command::Simulate(options) => simulate::run(&options, out),
        Command::Pairs(options) => pairs::run(&options, out),
        Command::Query(options) => query::run(&options, out),
        Command::Profile(options) => profile::run(&options, out),
        Command::Draw(options) => draw::run(&options, out),
    };
    match outcome {
        Err(error) if !is_closed_pipe(&error) => {
            // If standard error is closed too, the status still tells.
            let _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Whether the reader of our output has seen enough, as `head` does.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
