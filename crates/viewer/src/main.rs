//! The viewer: reads the arguments and the box file, and opens the window.

#![forbid(unsafe_code)]

// Logic, which knows no window.
mod board;
mod camera;
mod coverage;
mod culling;
mod data;
mod meter;

// Drawing and input.
mod app;
mod canvas;
mod modes;
mod panel;
mod theme;

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Result, anyhow};
use clap::Parser;
use eframe::egui::ViewportBuilder;

use crate::{app::App, data::Data, modes::Name};

/// An interactive window on Quadrille.
#[derive(Parser)]
#[command(name = "quadrille-viewer", version)]
struct Options {
    /// Boxes for Viewport and Explain: CSV with the columns min_x,min_y,max_x,max_y, or x1,y1,x2,y2 for two
    /// corners, or x,y for points; - is standard input
    file: Option<PathBuf>,
    /// The mode to start in
    #[arg(long, value_enum, default_value_t = Name::Viewport)]
    mode: Name,
    /// Close the window after this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    frames: Option<u64>,
}

fn main() -> ExitCode {
    match run(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: Options) -> Result<()> {
    let data = options.file.as_deref().map(Data::open).transpose()?;
    let mut outcome = Ok(());
    let viewport =
        ViewportBuilder::default().with_inner_size([1280.0, 800.0]).with_min_inner_size([720.0, 420.0]);
    let create: eframe::AppCreator<'_> = Box::new(|context| {
        theme::apply(&context.egui_ctx);
        Ok(Box::new(App::new(data, options.mode, options.frames, &mut outcome)))
    });
    let window = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native("Quadrille", window, create).map_err(|cause| {
        anyhow!(
            "cannot open a window: the viewer needs a display with OpenGL\n\
             Without one, `quadrille draw` writes the tree as a picture.\n\
             Cause: {cause}"
        )
    })?;
    outcome
}
