//! The `lucerna` program.

mod bake;
#[path = "../profiling/bench.rs"]
mod bench;
#[path = "../profiling/capture.rs"]
mod capture;
mod controls;
mod devices;
mod exposure;
mod open;
mod output;
mod picture;
mod probe;
mod render;
#[path = "../profiling/report.rs"]
mod report;
mod scenes;
mod session;
mod view;

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use clap::{Parser, Subcommand};

use open::PosedSceneArgs;
use session::{Session, SessionArgs};

const EXAMPLES: &str = "\
Examples:
  lucerna view                                    the built-in scene, in a window
  lucerna render --lights 100000 --out many.png   the same with more lights, as a picture
  lucerna render level.glb --out level.exr        a glTF file's plain radiance
  lucerna bench level.glb --frames 100 --json     frame times, for a script
  lucerna probe stealth --at -2,0.1,1             how much light falls on a point
  lucerna bake level.glb --lightmap light.png     the terrain's sunlight and static shadows

Exit status: 0 success, 1 failure, 2 bad usage.";

/// A many-light deferred renderer on Vulkan.
#[derive(Parser)]
#[command(name = "lucerna", version, after_help = format!("{}\n{EXAMPLES}", open::built_in_scenes()))]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    session: SessionArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Render a scene to a PNG or an EXR
    #[command(allow_negative_numbers = true)]
    Render(render::RenderArgs),
    /// Show a scene in a window
    #[command(allow_negative_numbers = true, after_help = controls::HELP)]
    View(view::ViewArgs),
    /// Time a scene's frames and passes
    #[command(allow_negative_numbers = true)]
    Bench(bench::BenchArgs),
    /// Measure the light that falls on a point; needs no device
    #[command(allow_negative_numbers = true)]
    Probe {
        #[command(flatten)]
        scene: PosedSceneArgs,
        #[command(flatten)]
        probe: probe::ProbeArgs,
    },
    /// Bake the terrain's lightmap or a minimap
    Bake(bake::BakeArgs),
    /// List the Vulkan devices, and what any of them lacks
    Devices,
}

fn main() -> ExitCode {
    let started = Instant::now();
    let cli = Cli::parse();
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("lucerna=warn"))
        .format(|out, record| writeln!(out, "{}: {}", record.level().as_str().to_lowercase(), record.args()))
        .init();
    match run(cli, started) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has all that it wants, as with `| head`.
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(|io| io.kind() == io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            // Names from a file can hold line breaks.
            _ = writeln!(io::stderr(), "error: {}", format!("{error:#}").replace(char::is_control, " "));
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli, started: Instant) -> Result<()> {
    let session = Session::start(cli.session)?;
    // A command's text is printed only once nothing, validation included, can fail it.
    let mut text = Vec::new();
    match cli.command {
        Command::Render(args) => render::run(&args, &session)?,
        Command::View(args) => view::run(&args, &session)?,
        Command::Bench(args) => bench::run(&args, &session, started, &mut text)?,
        Command::Probe { scene, probe } => probe::run(&scene.open_unbaked()?, &probe, &mut text)?,
        Command::Bake(args) => bake::run(&args, &session)?,
        Command::Devices => devices::run(&session, &mut text)?,
    }
    session.finish()?;
    Ok(io::stdout().write_all(&text)?)
}
