//! `lucerna bake`.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use lucerna::bake::BakePlan;
use lucerna::host::Headless;
use lucerna::scene::{NodeId, Scene};

use crate::camera;
use crate::exposure::LookArgs;
use crate::open::SceneArgs;
use crate::picture::{self, Format, PictureFile, PicturePath};
use crate::session::{self, Session};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("maps").args(["lightmap", "minimap"]).required(true).multiple(true)))]
pub struct BakeArgs {
    #[command(flatten)]
    scene: SceneArgs,
    /// Save the light of the sun and the ambient lights on the terrain, with the shadows of static objects
    #[arg(long, value_name = "F.png|F.exr", value_parser = picture::path_parser())]
    lightmap: Option<PicturePath>,
    /// Save the scene as seen from above; a .png is for people, and an .exr holds plain radiance
    #[arg(long, value_name = "F.png|F.exr", value_parser = picture::path_parser())]
    minimap: Option<PicturePath>,
    /// Width and height, in texels [default: 8 to a world unit, and at most 4096]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
    /// The name of the directional light to bake [default: the first]
    #[arg(long, value_name = "NAME", requires = "lightmap")]
    light: Option<String>,
}

fn parse_size(text: &str) -> Result<[u32; 2], String> {
    camera::parse_sides(text, BakePlan::MAX_SIDE)
}

pub fn run(args: &BakeArgs, session: &Session) -> Result<()> {
    let [lightmap, minimap] = [&args.lightmap, &args.minimap].map(|path| path.as_ref().map(PictureFile::new));
    let (lightmap, minimap) = (lightmap.transpose()?, minimap.transpose()?);
    if let (Some(lightmap), Some(minimap)) = (&lightmap, &minimap) {
        ensure!(!lightmap.file.is_same(&minimap.file), "--lightmap and --minimap name the same file");
    }
    let mut file = args.scene.open_unbaked()?;
    file.pose(0)?;
    let scene = &mut file.scene;
    let light = args.light.as_deref().map(|name| find_sun(scene, name)).transpose()?;
    let lightmap =
        lightmap.map(|out| BakePlan::lightmap(scene, args.size, light).map(|plan| (out, plan))).transpose()?;
    let minimap = minimap.map(|out| BakePlan::minimap(scene, args.size).map(|plan| (out, plan))).transpose()?;

    let mut headless = session.headless(session::default_settings())?;
    if let Some((out, plan)) = lightmap {
        write_plain(session, &mut headless, scene, &plan, &out)?;
    }
    match minimap {
        Some((out, plan)) if out.format == Format::Png => write_for_people(session, &mut headless, scene, &plan, &out),
        Some((out, plan)) => write_plain(session, &mut headless, scene, &plan, &out),
        None => Ok(()),
    }
}

fn find_sun(scene: &Scene, name: &str) -> Result<NodeId> {
    scene.bakeable_lights().find(|&sun| scene.name(sun) == Some(name)).with_context(|| {
        let known: Vec<_> = scene.bakeable_lights().filter_map(|sun| scene.name(sun)).collect();
        format!("no directional light that can be baked is named {name:?}; those with names are {known:?}")
    })
}

/// It shows only on a terminal, and goes when it is dropped.
fn progress_bar(plan: &BakePlan) -> ProgressBar {
    let bar = ProgressBar::new(plan.tile_grid().as_u64vec2().element_product());
    bar.tick();
    bar
}

fn write_plain(
    session: &Session,
    headless: &mut Headless,
    scene: &Scene,
    plan: &BakePlan,
    out: &PictureFile,
) -> Result<()> {
    let bar = progress_bar(plan);
    let rows = plan.rows_with(|view| {
        let tile = headless.radiance(scene, view)?;
        session.end_frame();
        bar.inc(1);
        Ok(tile)
    });
    out.file.write(|file| match out.format {
        Format::Png => Ok(plan.write_png(rows, file)?),
        Format::Exr => Ok(plan.write_exr(rows, file)?),
    })
}

/// Every tile gets the exposure of the whole map.
fn write_for_people(
    session: &Session,
    headless: &mut Headless,
    scene: &mut Scene,
    plan: &BakePlan,
    out: &PictureFile,
) -> Result<()> {
    let (bar, mut overview) = (progress_bar(plan), plan.overview());
    picture::expose(session, headless, scene, &mut overview, &LookArgs::default())?;
    let rows = plan.rows_with(|view| {
        view.exposure = overview.exposure;
        picture::anti_aliased(session, headless, scene, view, &ProgressBar::hidden()).inspect(|_| bar.inc(1))
    });
    out.file.write(|file| {
        let [width, height] = plan.size();
        let mut encoder = png::Encoder::new(file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        let mut stream = writer.stream_writer()?;
        for row in rows {
            stream.write_all(&picture::srgb_bytes(&row?))?;
        }
        stream.finish()?;
        Ok(writer.finish()?)
    })
}
