//! Renders one case, in the process that `check` starts for it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use indicatif::ProgressBar;

use super::baseline::{self, Baseline, Facts, Recording};
use super::flip::Picture;
use super::outcome::Limits;
use crate::camera::CameraArgs;
use crate::exposure::{self, LookArgs};
use crate::motion::{Motion, MotionArgs};
use crate::open::SceneArgs;
use crate::picture;
use crate::report::Counters;
use crate::session::{RendererArgs, Session};

/// This many frames lead up to a case's own, so that caches and the visibility history are at work in it.
const LEAD_IN: i64 = 2;

/// What a suite can say of a case.
#[derive(clap::Args)]
pub struct CaseArgs {
    #[command(flatten)]
    scene: SceneArgs,
    #[arg(long, default_value_t = 0)]
    frame: i32,
    #[command(flatten)]
    pub camera: CameraArgs,
    #[command(flatten)]
    motion: MotionArgs,
    #[command(flatten)]
    look: LookArgs,
    #[command(flatten)]
    renderer: RendererArgs,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(clap::Args)]
pub struct RecordArgs {
    /// Where the picture and the counters go, less their extensions
    #[arg(long)]
    to: PathBuf,
    #[command(flatten)]
    case: CaseArgs,
}

pub fn run(RecordArgs { to, case }: &RecordArgs, session: &Session) -> Result<()> {
    let mut file = case.scene.open(session)?;
    let (motion, mut view) = Motion::new(&case.motion, &case.camera, &mut file)?;
    let is_metered = case.look.apply(&mut file.scene, &mut view)?;
    let mut headless = session.headless(case.renderer.settings()?)?;

    headless.renderer_mut().settings.count = true;
    let mut frames = Vec::new();
    for step in -LEAD_IN..=0 {
        motion.pose(&mut file, &mut view, i64::from(case.frame) + step)?;
        headless.render(&file.scene, &mut view)?;
        frames.push(Counters::of(headless.renderer().report()).by_name());
    }
    headless.renderer_mut().settings.count = false;
    // A still scene draws its shadows in the first frame alone.
    let first = frames.remove(0).into_iter().filter(|(name, _)| name.starts_with("shadow_"));
    let mut counters: BTreeMap<_, _> = first.map(|(name, value)| (format!("first_frame.{name}"), value)).collect();
    counters.extend(frames.pop().into_iter().flatten());

    if is_metered {
        view.exposure = exposure::meter(&mut headless, &file.scene, &view)?;
    }
    let image = picture::anti_aliased(session, &mut headless, &file.scene, &mut view, &ProgressBar::hidden())?;
    let device = headless.vulkan().info().clone();
    Baseline(to.clone()).write(&Recording {
        picture: Picture::new(image.size, &picture::srgb_bytes(&image.pixels))?,
        facts: Facts {
            format: baseline::FORMAT,
            device: device.name,
            driver: device.driver,
            exposure: view.exposure,
            counters,
        },
    })
}
