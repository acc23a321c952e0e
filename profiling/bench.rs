//! `lucerna bench`: times whole frames, one at a time, through the public API.

use std::collections::BTreeMap;
use std::f64::consts::FRAC_PI_2;
use std::io::Write;
use std::time::Instant;

use anyhow::Result;
use lucerna::View;
use lucerna::glam::{DVec3, Mat3};
use lucerna::import::SceneFile;
use lucerna::scene::{LightKind, NodeId, Transform};

use crate::exposure::LookArgs;
use crate::open::{CameraArgs, SceneArgs};
use crate::picture::{self, PictureFile, PicturePath};
use crate::report::{self, Counters, Report, Spread};
use crate::session::{RendererArgs, Session};

/// In metres a second.
const WALK_SPEED: f64 = 5.0;
/// In radians a second.
const TURN_RATE: f64 = FRAC_PI_2;
/// In radians a second.
const SUN_RATE: f64 = 6f64.to_radians();
/// Every timed frame's figures are kept.
const MAX_FRAMES: i64 = 1_000_000;

/// Passes are timed in at most this many frames.
const PASS_FRAMES: u32 = 30;

#[derive(clap::Args)]
pub struct BenchArgs {
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    camera: CameraArgs,
    /// Frames to time, from frame 0
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=MAX_FRAMES))]
    frames: u32,
    /// Untimed frames before them
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(..=MAX_FRAMES))]
    warmup: u32,
    /// Walk the camera at 5 m/s, turning 90° a second
    #[arg(long)]
    walk: bool,
    /// Turn the directional lights 6° a second about the vertical
    #[arg(long)]
    moving_sun: bool,
    #[command(flatten)]
    renderer: RendererArgs,
    /// Save the last timed frame
    #[arg(long, short, value_name = "F.png|F.exr", value_parser = picture::path_parser())]
    out: Option<PicturePath>,
    /// Print one JSON object, not a table
    #[arg(long)]
    json: bool,
}

pub fn run(args: &BenchArgs, session: &Session, started: Instant, out: &mut impl Write) -> Result<()> {
    let picture = args.out.as_ref().map(PictureFile::new).transpose()?;
    let mut file = args.scene.open(session)?;
    let (motion, mut view) = Motion::new(args, &mut file)?;
    let mut headless = session.headless(args.renderer.settings())?;

    let milliseconds_since = |instant: Instant| instant.elapsed().as_secs_f64() * 1e3;
    let (mut frame_ms, mut cpu_ms, mut load_ms) = (Vec::new(), Vec::new(), None);
    let frames = i64::from(args.frames);
    for frame in -i64::from(args.warmup)..frames {
        let start = Instant::now();
        motion.pose(&mut file, &mut view, frame)?;
        headless.submit(&file.scene, &mut view)?;
        let submitted = milliseconds_since(start);
        headless.wait()?;
        let finished = milliseconds_since(start);
        load_ms.get_or_insert_with(|| milliseconds_since(started));
        session.end_frame(headless.renderer().report());
        if frame >= 0 {
            frame_ms.push(finished);
            cpu_ms.push(submitted);
        }
    }
    let peak_rss_mb = report::peak_rss_mb();
    let pipelines_built = headless.renderer().report().pipelines_built;

    // The next frame, so that it has a steady frame's uploads and shadows to redraw.
    motion.pose(&mut file, &mut view, frames)?;
    headless.renderer_mut().settings.count = true;
    headless.render(&file.scene, &mut view)?;
    headless.renderer_mut().settings.count = false;
    let counted = headless.renderer().report().clone();

    // Timestamps cost time, so they get frames of their own.
    headless.renderer_mut().settings.time_passes = true;
    let (mut pass_ms, samples) = (BTreeMap::<_, Vec<f64>>::new(), args.frames.min(PASS_FRAMES) as usize);
    for (sample, frame) in (0..samples).zip(frames + 1..) {
        motion.pose(&mut file, &mut view, frame)?;
        headless.render(&file.scene, &mut view)?;
        // A pass counts as 0 in a frame that skips it, and as its sum in one that repeats it.
        for pass in &headless.renderer().report().passes {
            pass_ms.entry(pass.name).or_insert_with(|| vec![0.0; samples])[sample] += pass.ms;
        }
    }

    let device = headless.vulkan().info();
    let (views, seen) =
        (&counted.views, counted.views.last().expect("the camera's view comes after those that it sees"));
    let report = Report {
        format: 1,
        scene: args.scene.scene.to_string_lossy().into(),
        device: device.name.clone(),
        driver: device.driver.clone(),
        size: view.size,
        frames: args.frames,
        warmup: args.warmup,
        shadow_cache: headless.renderer().settings.shadow_cache,
        walk: args.walk,
        moving_sun: args.moving_sun,
        frame_ms: Spread::of(frame_ms),
        cpu_ms: Spread::of(cpu_ms),
        pass_ms: pass_ms.into_iter().map(|(name, samples)| (name, Spread::of(samples).median)).collect(),
        listed_per_pixel: seen.listed_per_pixel,
        load_to_first_frame_ms: load_ms.expect("at least one frame ran"),
        peak_rss_mb,
        counters: Counters {
            lights_in_view: seen.lights_in_view,
            instances_drawn: views.iter().map(|view| view.instances_drawn).sum(),
            triangles_drawn: views.iter().map(|view| view.triangles_drawn).sum(),
            shadow_triangles_drawn: views.iter().map(|view| view.shadow_triangles_drawn).sum(),
            shadow_faces_drawn: views.iter().map(|view| view.shadow_faces_drawn).sum(),
            shadow_texels_redrawn: views.iter().map(|view| view.shadow_texels_redrawn).sum(),
            bytes_uploaded: counted.bytes_uploaded,
            pipelines_built,
            device_memory_bytes: counted.memory_bytes,
        },
    };
    if let Some(picture) = picture {
        motion.pose(&mut file, &mut view, frames - 1)?;
        picture.render(session, &mut headless, &mut file.scene, &mut view, &LookArgs::default())?;
    }
    if args.json { Ok(writeln!(out, "{}", serde_json::to_string(&report)?)?) } else { Ok(report.write_table(out)?) }
}

/// All that moves, as a function of the frame's number.
struct Motion {
    camera_node: Option<NodeId>,
    camera_at_rest: Transform,
    walk: bool,
    suns_at_rest: Vec<(NodeId, Mat3)>,
}

impl Motion {
    fn new(args: &BenchArgs, file: &mut SceneFile) -> Result<(Self, View)> {
        let camera_node = args.camera.file_camera(file)?.map(|camera| camera.node);
        if camera_node.is_none() {
            // The framing camera holds still, about the scene as it is in frame 0.
            file.pose(0)?;
        }
        let view = args.camera.view(file)?;
        let mut suns_at_rest = Vec::new();
        if args.moving_sun {
            for (node, _) in file.scene.lights().filter(|(_, light)| light.kind == LightKind::Directional) {
                suns_at_rest.push((node, file.scene.transform(node)?.linear));
            }
        }
        Ok((Self { camera_node, camera_at_rest: view.camera.world_from_view, walk: args.walk, suns_at_rest }, view))
    }

    fn pose(&self, file: &mut SceneFile, view: &mut View, frame: i64) -> Result<()> {
        puffin::profile_function!();
        file.pose(frame)?;
        let (scene, seconds) = (&mut file.scene, frame as f64 / 60.0);
        for &(sun, at_rest) in &self.suns_at_rest {
            let linear = Mat3::from_rotation_y((SUN_RATE * seconds) as f32) * at_rest;
            scene.set_transform(sun, Transform { linear, ..scene.transform(sun)? })?;
        }
        let camera = self.camera_node.map_or(Ok(self.camera_at_rest), |node| scene.world_transform(node))?;
        view.camera.world_from_view = if self.walk { walked(camera, seconds) } else { camera };
        Ok(())
    }
}

/// Where a walker is who sets off level along the camera's heading, and keeps turning left.
fn walked(start: Transform, seconds: f64) -> Transform {
    let ahead = start.forward().as_dvec3().with_y(0.0).normalize_or(DVec3::NEG_Z);
    let angle = TURN_RATE * seconds;
    let path = (ahead * angle.sin() + DVec3::Y.cross(ahead) * (1.0 - angle.cos())) * WALK_SPEED / TURN_RATE;
    Transform { translation: start.translation + path, linear: Mat3::from_rotation_y(angle as f32) * start.linear }
}
