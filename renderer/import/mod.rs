//! Reads and writes glTF 2.0 scene files, with the keys of `extras.lucerna`. `docs/scene-files.md` lists what is supported.

mod accessors;
mod animation;
mod assets;
mod buffers;
mod channels;
mod compression;
mod curves;
mod custom_materials;
mod deformers;
mod document;
mod draco;
mod error;
mod files;
mod float_images;
mod hierarchy;
mod ies;
mod keys;
mod ktx;
mod lighting;
mod lightmap;
mod materials;
mod meshes;
mod names;
mod node_keys;
mod nodes;
mod orbits;
mod output_file;
mod panoramas;
mod rigs;
mod save;
mod secondary;
mod specular_glossiness;
mod textures;
mod vertices;

use std::path::{Path, PathBuf};

pub use animation::Animation;
pub use error::ImportError;
pub use lighting::load_ies;
#[cfg(feature = "host")]
pub(crate) use lightmap::LightmapHeader;
pub use lightmap::load_lightmap;
pub use orbits::Orbits;
pub use output_file::OutputFile;
pub use panoramas::load_environment;
pub use save::{check_case_name, save, save_case, write_glb};

use crate::scene::{NodeId, Projection, Scene, SceneError};

/// Told how many of a file's textures and meshes are ready, and how many there are.
pub type Progress = Box<dyn Fn(usize, usize) + Send + Sync>;

/// How [`load`] reads a file.
pub struct ImportOptions {
    /// Folders whose files a scene may use, beside its own. Default: none.
    pub roots: Vec<PathBuf>,
    /// The most bytes that the files and their decoded meshes and textures may take together. A scene that needs more
    /// is refused before it is decoded. Default: 8 GiB.
    pub max_bytes: u64,
    /// Called after each texture and mesh, from any thread, one call at a time. Default: none.
    pub progress: Option<Progress>,
    /// False leaves out the lightmap that the scene names, which need not exist then. Default: true.
    pub lightmap: bool,
    /// The name or index of the glTF scene to read. Default: the one that the file names, or else its first.
    pub scene: Option<String>,
    /// The name or index of the one animation to play. Default: each that drives nothing that an earlier one plays.
    pub animation: Option<String>,
    /// Compiles materials' code, which can hang or crash a driver. None leaves it out, with a warning. Default: none.
    #[cfg(feature = "compile")]
    pub compiler: Option<crate::shaders::Compiler>,
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self {
            roots: Vec::new(),
            max_bytes: 8 << 30,
            progress: None,
            lightmap: true,
            scene: None,
            animation: None,
            #[cfg(feature = "compile")]
            compiler: None,
        }
    }
}

/// A scene with what a file says beside it: its cameras and its motion.
#[derive(Default)]
pub struct SceneFile {
    /// The nodes, assets and lights.
    pub scene: Scene,
    /// The cameras, in the file's order.
    pub cameras: Vec<FileCamera>,
    /// The nodes that have an `orbit` key. They stand at their centres until they are posed.
    pub orbits: Orbits,
    /// What the file animates. It is at rest until it is posed.
    pub animation: Animation,
    /// What the file asks for and was left out or replaced, each once. [`load`] also logs them.
    pub warnings: Vec<String>,
    /// The [scene's time](Scene::time) in frame 0, in seconds.
    pub start_time: f32,
}

impl SceneFile {
    /// Puts all that moves where it is at `frame`. There are 60 a second, and a frame may be negative.
    ///
    /// Fails if something that moves was removed, or if the scene refuses a value; other things may have moved by then.
    pub fn pose(&mut self, frame: i64) -> Result<(), SceneError> {
        self.scene.set_time((self.start_time + frame as f32 / 60.0).clamp(-1e12, 1e12))?;
        self.animation.play(&mut self.scene, frame)?;
        self.orbits.pose(&mut self.scene, frame)
    }
}

/// A camera on a node. [`Scene::aim`] gives its transform.
#[derive(Clone, Debug, PartialEq)]
pub struct FileCamera {
    /// Where it is.
    pub node: NodeId,
    /// How it projects. The file's aspect ratio is left out, since the picture decides that.
    pub projection: Projection,
    /// The camera's name or, where it has none, its node's.
    pub name: Option<String>,
}

/// Reads one scene of a `.gltf` or `.glb` file. Textures and meshes are prepared on rayon's threads.
pub fn load(path: &Path, options: &ImportOptions) -> Result<SceneFile, ImportError> {
    puffin::profile_function!();
    let file = read(path, options).map_err(|fault| fault.in_file(path))?;
    for warning in &file.warnings {
        log::warn!("{}: {warning}", path.display());
    }
    Ok(file)
}

fn read(path: &Path, options: &ImportOptions) -> error::Result<SceneFile> {
    let files = files::Files::beside(path, options)?;
    let bytes = files.read_scene(path)?;
    let (json, binary) = files::split_container(&bytes)?;
    let mut document = document::Document::parse(json)?;
    if let Some(wanted) = &options.scene {
        let index = names::choose("scene", document.scenes.iter().map(|scene| scene.name.as_deref()), wanted)?;
        document.scene = Some(document::Whole(index as u32));
    }
    let buffers = buffers::Buffers::new(&document, &files, binary);
    let mut assets = assets::Assets::new(&buffers, options);
    let channels = channels::read(&buffers, &mut assets, options.animation.as_deref())?;
    // Nodes come first, so that their faults are found before the slow part, and only what they use is decoded.
    let (mut file, lightmap, posed) = nodes::build(&buffers, &mut assets, channels)?;
    if let Some(uri) = lightmap.filter(|_| options.lightmap) {
        lightmap::apply_named(&mut file.scene, &uri, &files)?;
    }
    let warnings = assets.decode(&mut file.scene, options.progress.as_ref())?;
    deformers::check(&buffers, &posed, &file.scene)?;
    Ok(SceneFile { warnings, ..file })
}
