//! `lucerna render`.

use anyhow::Result;

use crate::camera::CameraArgs;
use crate::exposure::LookArgs;
use crate::open::PosedSceneArgs;
use crate::picture::{self, Format, PictureFile, PicturePath};
use crate::session::{RendererArgs, Session};

#[derive(clap::Args)]
pub struct RenderArgs {
    /// A .png is exposed, tone-mapped and anti-aliased; an .exr holds plain radiance
    #[arg(long, short, value_name = "F.png|F.exr", value_parser = picture::path_parser())]
    out: PicturePath,
    #[command(flatten)]
    scene: PosedSceneArgs,
    #[command(flatten)]
    camera: CameraArgs,
    #[command(flatten)]
    look: LookArgs,
    #[command(flatten)]
    renderer: RendererArgs,
}

pub fn run(args: &RenderArgs, session: &Session) -> Result<()> {
    let out = PictureFile::new(&args.out)?;
    if out.format == Format::Exr && args.look != LookArgs::default() {
        log::warn!("an EXR holds plain radiance, so --exposure, --show-lights and --show-bounds do nothing");
    }
    let mut file = args.scene.open(session)?;
    let mut view = args.camera.view(&file)?;
    let mut headless = session.headless(args.renderer.settings()?)?;
    out.render(session, &mut headless, &mut file.scene, &mut view, &args.look)
}
