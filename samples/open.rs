//! Opens the scene that a command names.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use lucerna::import::{self, ImportOptions, SceneFile};

use crate::environment::EnvironmentArgs;
use crate::scenes;
use crate::session::{self, Session};

/// A light takes about 400 bytes.
pub const MAX_LIGHTS: u64 = 10_000_000;

#[derive(clap::Args)]
pub struct SceneArgs {
    /// A glTF file (.glb or .gltf), or the name of a built-in scene
    #[arg(default_value = "gallery")]
    pub scene: PathBuf,
    /// The number of lights in a built-in scene
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=MAX_LIGHTS))]
    pub lights: Option<u64>,
    /// Another folder that the file may take buffers and images from; may be repeated
    #[arg(long = "root", value_name = "DIR")]
    roots: Vec<PathBuf>,
    /// The one of the file's scenes to show [default: the one that it names]
    #[arg(long, value_name = "NAME|INDEX")]
    gltf_scene: Option<String>,
    /// The one animation of the file to play [default: each that drives nothing that an earlier one plays]
    #[arg(long, value_name = "NAME|INDEX")]
    animation: Option<String>,
    /// Compile and run the GLSL in the file's materials; only for files that you trust
    #[arg(long)]
    custom_materials: bool,
    #[command(flatten)]
    environment: EnvironmentArgs,
}

impl SceneArgs {
    /// The scene as it is shown, with its lightmap.
    pub fn open(&self, session: &Session) -> Result<SceneFile> {
        let mut file = self.read(true)?;
        if let Some(bake) = self.scene.to_str().and_then(scenes::bake_step) {
            file.pose(0)?;
            bake(&mut file.scene, &mut session.headless(session::default_settings())?)?;
        }
        Ok(file)
    }

    /// Needs no device, and no lightmap that the file names.
    pub fn open_unbaked(&self) -> Result<SceneFile> {
        self.read(false)
    }

    fn read(&self, lightmap: bool) -> Result<SceneFile> {
        let mut file = self.build_or_load(lightmap)?;
        self.environment.apply(&mut file.scene)?;
        Ok(file)
    }

    fn build_or_load(&self, lightmap: bool) -> Result<SceneFile> {
        puffin::profile_function!();
        let (path, lights) = (&self.scene, self.lights.map(|lights| lights as usize));
        if let Some(built) = path.to_str().and_then(|name| scenes::build(name, lights)) {
            ensure!(self.animation.is_none(), "--animation is for files; built-in scenes have none to choose from");
            ensure!(self.gltf_scene.is_none(), "--gltf-scene is for files, which may hold several scenes");
            return built;
        }
        if path.extension().is_none() && !path.exists() {
            let names: Vec<_> = scenes::NAMES.iter().map(|&(name, _)| name).collect();
            bail!("{} is neither a file nor a built-in scene ({})", path.display(), names.join(", "));
        }
        ensure!(lights.is_none(), "--lights is for built-in scenes; {} has its own lights", path.display());
        // It shows only on a terminal, and goes when it is dropped.
        let bar = indicatif::ProgressBar::no_length();
        let progress = move |done, total| {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        };
        let options = ImportOptions {
            roots: self.roots.clone(),
            progress: Some(Box::new(progress)),
            lightmap,
            scene: self.gltf_scene.clone(),
            animation: self.animation.clone(),
            compiler: self.custom_materials.then(Default::default),
            ..Default::default()
        };
        Ok(import::load(path, &options)?)
    }
}

/// A scene at one moment.
#[derive(clap::Args)]
pub struct PosedSceneArgs {
    #[command(flatten)]
    scene: SceneArgs,
    /// The moment at which animations and orbits are posed, in 60ths of a second
    #[arg(long, value_name = "N", default_value_t = 0)]
    frame: i64,
}

impl PosedSceneArgs {
    pub fn open(&self, session: &Session) -> Result<SceneFile> {
        self.posed(self.scene.open(session)?)
    }

    pub fn open_unbaked(&self) -> Result<SceneFile> {
        self.posed(self.scene.open_unbaked()?)
    }

    fn posed(&self, mut file: SceneFile) -> Result<SceneFile> {
        file.pose(self.frame)?;
        Ok(file)
    }
}
