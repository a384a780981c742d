//! Arguments, tables and JSON. Results go to standard output, and all else to standard error.

mod advise;
mod arguments;
mod bench;
mod card;
mod check;
mod cost;
mod diagnose;
mod export;
mod findings;
mod fix;
mod info;
mod list;
mod measure;
mod output;
mod probe;
mod render;
mod values;
mod window;

use std::{process::ExitCode, time::Instant};

use anyhow::{Result, anyhow};
use clap::{CommandFactory, Parser, Subcommand};

use crate::gpu::{GpuOptions, Validation};

/// See why normals band or flip, measure which G-buffer format is enough, and diagnose your own engine.
///
/// With no command, it opens the window. Press H there for the keys, and the right arrow for the lessons.
#[derive(Parser)]
#[command(name = "octalab", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: window::Window,
    /// The Vulkan device: its index, or part of its name
    #[arg(long, global = true, value_name = "NAME_OR_INDEX", help_heading = "Device")]
    device: Option<String>,
    /// Run under the Khronos validation layer; any message makes the status 1
    #[arg(long, global = true, help_heading = "Device")]
    validate: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Draw one frame to a PNG, and report its error
    Render(render::Render),
    /// List the encodings, formats, faults, presets, scenes, views, lessons and devices
    List(list::List),
    /// Say what a model holds, and what to fix in it
    Info(info::Info),
    /// Find what is wrong with the normals, tangents and normal maps of models, maps and folders
    Check(check::Check),
    /// Repair what `check` finds in a normal map, a .glb or a .gltf
    Fix(fix::Fix),
    /// Say which format is enough for a model, by how it looks in each
    Advise(advise::Advise),
    /// Follow one normal through every step, on the CPU reference
    Probe(probe::Probe),
    /// Measure a mode's error through the shipped shaders and a real attachment
    Measure(measure::Measure),
    /// Count what a codec costs, by the statistics of the device's own compiler
    Cost(cost::Cost),
    /// Write the test card: a model whose screenshot shows what an engine does wrong to normals
    Card(card::Card),
    /// Name the fault in another engine's screenshot of the card, or in its capture, buffer, pixel or shader
    Diagnose(diagnose::Diagnose),
    /// Print a codec to paste into an engine, or a visualiser for RenderDoc
    Export(export::Export),
    /// Time frames
    Bench(bench::Bench),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// Runs the command line that the process was started with.
///
/// The status is 0 when done, 1 on a failure, and 2 on wrong usage.
pub fn run() -> ExitCode {
    let started = Instant::now();
    output::start_log();
    let cli = Cli::parse();
    let options = GpuOptions {
        device: cli.device.clone(),
        validation: cli.validate.then(Validation::default),
    };
    // Checked once the device is gone, so that leaks count too.
    match dispatch(cli, &options, started)
        .and_then(|()| options.validation.as_ref().map_or(Ok(()), Validation::check))
    {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            log::error!("{error:#}");
            ExitCode::from(if error.is::<WrongUsage>() { 2 } else { 1 })
        }
    }
}

fn dispatch(cli: Cli, options: &GpuOptions, started: Instant) -> Result<()> {
    let Some(command) = cli.command else { return cli.window.run(options) };
    if cli.window != window::Window::default() {
        return Err(usage(anyhow!("the command must come first, before the model and the flags")));
    }
    match command {
        Command::Render(render) => render.run(options),
        Command::List(list) => list.run(options),
        Command::Info(info) => info.run(),
        Command::Check(check) => check.run(),
        Command::Fix(fix) => fix.run(),
        Command::Advise(advise) => advise.run(options),
        Command::Probe(probe) => probe.run(),
        Command::Measure(measure) => measure.run(options),
        Command::Cost(cost) => cost.run(options),
        Command::Card(card) => card.run(),
        Command::Diagnose(diagnose) => diagnose.run(options),
        Command::Export(export) => export.run(options),
        Command::Bench(bench) => bench.run(options, started),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "octalab", &mut script);
            output::print(&String::from_utf8(script)?)
        }
    }
}

#[derive(Debug)]
struct WrongUsage(anyhow::Error);

impl std::fmt::Display for WrongUsage {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:#}", self.0)
    }
}

impl std::error::Error for WrongUsage {}

/// Blames the arguments, unless it was a file that failed.
fn usage(error: anyhow::Error) -> anyhow::Error {
    if error.is::<std::io::Error>() { error } else { WrongUsage(error).into() }
}
