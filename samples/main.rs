//! The `lucerna` program.

mod bake;
#[path = "../profiling/bench.rs"]
mod bench;
mod camera;
mod camera_path;
#[path = "../profiling/capture.rs"]
mod capture;
mod check;
#[path = "../profiling/compare.rs"]
mod compare;
mod compile;
mod controls;
#[path = "../profiling/counters.rs"]
mod counters;
mod devices;
mod environment;
mod exposure;
mod motion;
mod open;
mod output;
#[cfg(feature = "overlay")]
mod overlay;
mod picture;
#[path = "../profiling/plot.rs"]
mod plot;
mod probe;
mod render;
#[cfg(feature = "overlay")]
mod render_doc;
#[path = "../profiling/report.rs"]
mod report;
mod scenes;
mod session;
#[cfg(feature = "overlay")]
mod shader_watch;
mod studio;
#[path = "../profiling/sweep.rs"]
mod sweep;
#[path = "../profiling/trace.rs"]
mod trace;
mod versioned;
mod view;

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use open::PosedSceneArgs;
use session::{Session, SessionArgs};

const EXAMPLES: &str = "\
Examples:
  lucerna view                                    the built-in scene, in a window
  lucerna render --lights 100000 --out many.png   the same with more lights, as a picture
  lucerna render level.glb --out level.exr        a glTF file's plain radiance
  lucerna bench level.glb --frames 100 --json     frame times, for a script
  lucerna compare a.json b.json                   which passes changed between two such runs
  lucerna check suite.toml --html report.html     pictures and counters against their baselines
  lucerna probe stealth --at -2,0.1,1             how much light falls on a point
  lucerna bake level.glb --lightmap light.png     the terrain's sunlight and static shadows

Exit status: 0 success, 1 failure, 2 bad usage. `check` has more.";

const RENDER_EXAMPLES: &str = "\
Examples:
  lucerna render gallery --camera aisle --size 1920x1080 --out aisle.png
  lucerna render level.glb --frame 90 --show-lights --out lights.png
  lucerna render level.glb --debug-view lights-per-tile --out heat.png
  lucerna render level.glb --out radiance.exr";

const COMPLETION_EXAMPLES: &str = "\
Examples:
  source <(lucerna completions bash)                                  in ~/.bashrc
  lucerna completions fish > ~/.config/fish/completions/lucerna.fish
  lucerna completions powershell | Out-String | Invoke-Expression     in $PROFILE";

/// A many-light deferred renderer on Vulkan.
#[derive(Parser)]
#[command(name = "lucerna", version, after_help = format!("Built-in scenes:\n{}\n{EXAMPLES}", scenes::list("  ")))]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    session: SessionArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Render a scene to a PNG or an EXR
    #[command(allow_negative_numbers = true, after_help = RENDER_EXAMPLES)]
    Render(render::RenderArgs),
    /// Show a scene in a window
    #[command(allow_negative_numbers = true, after_help = controls::HELP)]
    View(view::ViewArgs),
    /// Time a scene's frames and passes
    #[command(allow_negative_numbers = true, after_help = bench::HELP)]
    Bench(bench::BenchArgs),
    /// Say which passes changed between two runs of `bench --json`
    #[command(after_help = compare::HELP)]
    Compare(compare::CompareArgs),
    /// Draw a sweep of `bench` as SVG
    #[command(after_help = plot::HELP)]
    Plot(plot::PlotArgs),
    /// Compare a suite's pictures and counters with their baselines
    #[command(after_help = check::HELP)]
    Check(check::CheckArgs),
    /// Render one case of a suite; `check` starts this itself
    #[command(hide = true)]
    CheckCase(check::record::RecordArgs),
    /// Measure the light that falls on a point; needs no device
    #[command(allow_negative_numbers = true)]
    Probe {
        #[command(flatten)]
        scene: PosedSceneArgs,
        #[command(flatten)]
        probe: probe::ProbeArgs,
    },
    /// Bake the terrain's lightmap or a minimap
    #[command(allow_negative_numbers = true)]
    Bake(bake::BakeArgs),
    /// Compile a custom material or a light function ahead of time; needs no device
    #[command(after_help = compile::HELP)]
    Compile(compile::CompileArgs),
    /// List the Vulkan devices, and what any of them lacks
    Devices,
    /// List the built-in scenes
    Samples,
    /// Print a shell's completion script
    #[command(after_help = COMPLETION_EXAMPLES)]
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let started = Instant::now();
    let cli = Cli::parse();
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("lucerna=warn"))
        .format(|out, record| writeln!(out, "{}: {}", record.level().as_str().to_lowercase(), record.args()))
        .init();
    match run(cli, started) {
        Ok(status) => status,
        Err(error) => {
            // Names from a file can hold line breaks.
            _ = writeln!(io::stderr(), "error: {}", format!("{error:#}").replace(char::is_control, " "));
            error.downcast_ref::<check::Obstacle>().map_or(ExitCode::FAILURE, |&obstacle| (obstacle as u8).into())
        }
    }
}

fn run(cli: Cli, started: Instant) -> Result<ExitCode> {
    let session = Session::start(cli.session)?;
    // A command's text is printed only once nothing, validation included, can fail it.
    let (mut text, mut status) = (Vec::new(), ExitCode::SUCCESS);
    match cli.command {
        Command::Render(args) => render::run(&args, &session)?,
        Command::View(args) => view::run(&args, &session)?,
        Command::Bench(args) => bench::run(args, &session, started, &mut text)?,
        Command::Compare(args) => status = compare::run(&args, &mut text)?,
        Command::Plot(args) => plot::run(&args)?,
        Command::Check(args) => status = check::run(&args, &session)?,
        Command::CheckCase(args) => check::record::run(&args, &session)?,
        Command::Probe { scene, probe } => probe::run(&scene.open_unbaked()?, &probe, &mut text)?,
        Command::Bake(args) => bake::run(&args, &session)?,
        Command::Compile(args) => compile::run(&args)?,
        Command::Devices => devices::run(&session, &mut text)?,
        Command::Samples => text = scenes::list("").into(),
        Command::Completions { shell } => clap_complete::generate(shell, &mut Cli::command(), "lucerna", &mut text),
    }
    session.finish()?;
    match io::stdout().write_all(&text) {
        // On a broken pipe the reader has all that it wants, as with `| head`.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(status),
    }
}
