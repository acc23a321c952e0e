//! `lucerna bench`: times whole frames through the public API.

use std::collections::BTreeMap;
use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use lucerna::host::Headless;
use lucerna::import::SceneFile;
use lucerna::{DebugView, FrameReport, RendererSettings, View};

use crate::camera::CameraArgs;
use crate::counters::{self, DearLight};
use crate::exposure::LookArgs;
use crate::motion::{Motion, MotionArgs};
use crate::open::SceneArgs;
use crate::output::OutputFile;
use crate::picture::{self, PictureFile, PicturePath};
use crate::report::{self, Report, Samples, Spread};
use crate::session::{self, RendererArgs, Session};
use crate::sweep::SweepArgs;

pub const HELP: &str = "\
Examples:
  lucerna bench gallery --lights 10000                        a table of frame and pass times
  lucerna bench level.glb --path tour.json --csv tour.csv     each frame of a recorded path
  lucerna bench level.glb --json > a.json                     a run for `lucerna compare`
  lucerna bench level.glb --trace trace.json                  a timeline for Perfetto
  lucerna bench level.glb --frames 1 --top-lights 25          counters, and the lights that cost the most
  lucerna bench gallery --sweep-lights 100,1000,10000 --sweep-sizes 640x360,1280x720 --plot sweep.svg";

const DEFAULT_FRAMES: u32 = 30;
/// Every timed frame's figures are kept.
const MAX_FRAMES: i64 = 1_000_000;
/// Passes are timed in at most this many frames, unless each frame's are wanted.
const PASS_FRAMES: u32 = 30;
/// A replay starts this many frames early, so that the jump back is over by frame 0.
const REPLAY_LEAD_IN: i64 = 2;

#[derive(clap::Args)]
pub struct BenchArgs {
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    camera: CameraArgs,
    /// Frames to time, from frame 0 [default: 30, or the whole path]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_FRAMES))]
    frames: Option<u32>,
    /// Untimed frames before them
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(..=MAX_FRAMES))]
    warmup: u32,
    #[command(flatten)]
    motion: MotionArgs,
    #[command(flatten)]
    renderer: RendererArgs,
    /// With more than 1, the CPU records a frame while the device runs earlier ones
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = session::frames_in_flight_parser())]
    frames_in_flight: usize,
    /// Save the last timed frame
    #[arg(long, short, value_name = "F.png|F.exr", value_parser = picture::path_parser())]
    out: Option<PicturePath>,
    /// Save each frame's times, passes and counters
    #[arg(long, value_name = "F.csv")]
    csv: Option<PathBuf>,
    /// How many of the lights that cost the most to name
    #[arg(long, value_name = "N", default_value_t = 10)]
    top_lights: usize,
    #[command(flatten)]
    sweep: SweepArgs,
    /// Print one JSON object, not a table
    #[arg(long)]
    json: bool,
}

pub fn run(mut args: BenchArgs, session: &Session, started: Instant, out: &mut impl Write) -> Result<()> {
    if args.sweep.is_asked_for() {
        return args.sweep.clone().run(args.json, out, |lights, size| {
            (args.scene.lights, args.camera.size) = (lights.or(args.scene.lights), size.unwrap_or(args.camera.size));
            measure(&args, session, Instant::now())
        });
    }
    let report = measure(&args, session, started)?;
    if args.json { Ok(writeln!(out, "{}", serde_json::to_string(&report)?)?) } else { Ok(report.write_table(out)?) }
}

fn measure(args: &BenchArgs, session: &Session, started: Instant) -> Result<Report> {
    let picture = args.out.as_ref().map(PictureFile::new).transpose()?;
    let csv = args.csv.as_deref().map(OutputFile::new).transpose()?;
    let mut file = args.scene.open(session)?;
    let (motion, view) = Motion::new(&args.motion, &args.camera, &mut file)?;
    let frames = args.frames.or(motion.frames_of_path()).unwrap_or(DEFAULT_FRAMES);
    ensure!(i64::from(frames) <= MAX_FRAMES, "the path is longer than {MAX_FRAMES} frames; --frames takes a part");
    let mut stage = Stage { headless: session.headless(args.renderer.settings()?)?, file, motion, view };

    // The frames that fill the queue wait for nothing, so they are never timed.
    let warmup = args.warmup.max(args.frames_in_flight as u32 - 1);
    let end = i64::from(frames);
    let (mut samples, first_frame_done) = stage.time(-i64::from(warmup)..end, args.frames_in_flight, session)?;
    let peak_rss_mb = report::peak_rss_mb();
    let pipelines_built = stage.headless.renderer().report().pipelines_built;

    // A profile has the timed frames alone.
    let is_profiled = puffin::are_scopes_on();
    puffin::set_scopes_on(false);

    // Counters and timestamps cost time, so each gets frames of its own. The next frame is a steady one.
    let timed = stage.headless.renderer().settings.clone();
    let counting = RendererSettings { count: true, pipeline_statistics: true, ..timed.clone() };
    let ranking = RendererSettings { rank_lights: args.top_lights, ..counting.clone() };
    let counted = stage.observe(end..end + 1, &ranking, FrameReport::clone)?.remove(0);
    let costliest_lights = DearLight::all(&counted, &stage.file.scene);
    // Those that only the counting built are left out.
    let counters_of = |frame: &FrameReport| {
        let mut counters = counters::all(frame);
        counters.insert("pipelines_built".into(), pipelines_built.into());
        counters
    };
    let (counters, wants_each_frame) = (counters_of(&counted), csv.is_some() || args.motion.path.is_some());
    let replayed = -REPLAY_LEAD_IN..if wants_each_frame { end } else { end.min(PASS_FRAMES.into()) };
    let timing_passes = RendererSettings { time_passes: true, ..timed.clone() };
    let passes = |frame: &FrameReport| frame.passes.iter().map(|pass| (pass.name.into(), pass.ms)).collect::<Vec<_>>();
    samples.pass_ms = columns(stage.observe(replayed.clone(), &timing_passes, passes)?);
    if wants_each_frame {
        samples.counters = columns(stage.observe(replayed, &counting, counters_of)?);
    }
    csv.map(|csv| csv.write(|out| Ok(samples.write_csv(out)?))).transpose()?;

    let device = stage.headless.vulkan().info();
    let report = Report {
        format: report::FORMAT,
        scene: args.scene.scene.to_string_lossy().into(),
        device: device.name.clone(),
        driver: device.driver.clone(),
        size: stage.view.size,
        lights: args.scene.lights,
        frames,
        warmup,
        frames_in_flight: args.frames_in_flight,
        shadow_cache: timed.shadow_cache,
        light_culling: stage.view.light_culling,
        occlusion_culling: stage.view.occlusion_culling,
        tile_size: stage.view.tile_size.name(),
        debug_view: stage.view.debug_view.map(DebugView::name),
        shader_debug_info: args.renderer.shader_debug_info,
        path: args.motion.path.as_ref().map(|path| path.to_string_lossy().into()),
        walk: args.motion.walk,
        moving_sun: args.motion.moving_sun,
        frame_ms: Spread::of(&samples.frame_ms),
        cpu_ms: Spread::of(&samples.cpu_ms),
        pass_ms: samples.pass_ms.iter().map(|(name, times)| (name.clone(), Spread::of(times).median)).collect(),
        listed_per_pixel: counters["listed_per_pixel"],
        load_to_first_frame_ms: milliseconds(started, first_frame_done),
        peak_rss_mb,
        counters,
        pass_statistics: counters::by_pass(&counted),
        costliest_lights,
        samples,
    };
    if let Some(picture) = picture {
        let Stage { headless, file, motion, view } = &mut stage;
        headless.renderer_mut().settings = timed;
        motion.pose(file, view, end - 1)?;
        picture.render(session, headless, &mut file.scene, view, &LookArgs::default())?;
    }
    puffin::set_scopes_on(is_profiled);
    Ok(report)
}

/// A scene in motion, and what renders it.
struct Stage {
    headless: Headless,
    file: SceneFile,
    motion: Motion,
    view: View,
}

impl Stage {
    /// Gives the times of the frames from 0 on, and the moment at which the first frame of all was done.
    fn time(&mut self, frames: Range<i64>, in_flight: usize, session: &Session) -> Result<(Samples, Instant)> {
        let (mut samples, mut first_done) = (Samples::default(), None);
        for (frame, count) in frames.zip(1..) {
            let start = Instant::now();
            self.submit(frame)?;
            let submitted = Instant::now();
            self.headless.wait_until_in_flight(in_flight - 1)?;
            let done = Instant::now();
            first_done = first_done.or((count >= in_flight).then_some(done));
            session.end_frame();
            if frame >= 0 {
                samples.frame_ms.push(milliseconds(start, done));
                samples.cpu_ms.push(milliseconds(start, submitted));
            }
        }
        for left in (0..in_flight - 1).rev() {
            self.headless.wait_until_in_flight(left)?;
            session.end_frame();
        }
        Ok((samples, first_done.expect("the warm-up fills the queue")))
    }

    /// Renders one frame at a time, and reads the reports of those from 0 on.
    fn observe<T>(
        &mut self,
        frames: Range<i64>,
        settings: &RendererSettings,
        read: impl Fn(&FrameReport) -> T,
    ) -> Result<Vec<T>> {
        self.headless.renderer_mut().settings = settings.clone();
        let mut observed = Vec::new();
        for frame in frames {
            self.submit(frame)?;
            self.headless.wait()?;
            observed.extend((frame >= 0).then(|| read(self.headless.renderer().report())));
        }
        Ok(observed)
    }

    fn submit(&mut self, frame: i64) -> Result<()> {
        self.motion.pose(&mut self.file, &mut self.view, frame)?;
        Ok(self.headless.submit(&self.file.scene, &mut self.view)?)
    }
}

/// Each name's value in each frame: 0 in one that lacks it, and the sum in one that repeats it.
fn columns(frames: Vec<impl IntoIterator<Item = (String, f64)>>) -> BTreeMap<String, Vec<f64>> {
    let (mut columns, count) = (BTreeMap::new(), frames.len());
    for (frame, values) in frames.into_iter().enumerate() {
        for (name, value) in values {
            columns.entry(name).or_insert_with(|| vec![0.0; count])[frame] += value;
        }
    }
    columns
}

fn milliseconds(from: Instant, to: Instant) -> f64 {
    (to - from).as_secs_f64() * 1e3
}
