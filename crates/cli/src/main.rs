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
    Simulate(simulate::Options),
    /// List the pairs of overlapping boxes in a CSV file
    Pairs(pairs::Options),
    /// List the boxes of a CSV file that lie in a region, along a ray, or nearest to a point
    Query(Box<query::Options>),
    /// Compare Quadrille with textbook layouts: time, memory, work and cache misses
    Profile(profile::Options),
    /// Draw the tree of a CSV file or a scene as SVG, with the nodes that a query visits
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
