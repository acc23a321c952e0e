//! What exists: nodes, meshes, materials, lights, scopes and perspectives. Nothing here needs a device.

mod animable;
mod assets;
mod bounds;
mod camera;
mod changes;
mod components;
mod conventions;
mod custom_material;
mod environment;
mod error;
mod graft;
mod handles;
mod light;
mod lightmap;
mod material;
mod mesh;
mod mesh_data;
mod nodes;
mod notices;
mod object;
mod panorama;
mod patch_tree;
mod pattern;
mod perspective;
mod photometry;
mod placement;
mod pose;
mod profile;
mod rig;
mod scope;
mod secondary;
mod shadow;
mod solid;
mod texture;
mod texture_format;
mod transform;

pub use animable::Animable;
pub use bounds::Aabb;
pub use camera::{Camera, Projection};
pub use changes::Cursor;
pub use components::SceneDefaults;
pub use conventions::{ClipSpace, Conventions, DepthRange};
pub use custom_material::CustomMaterial;
pub use environment::{Environment, EnvironmentMap};
pub use error::SceneError;
pub use graft::{Graft, Pruned};
pub use handles::{MaterialId, MeshId, NodeId, TextureId};
pub use light::{Attenuation, Light, LightKind, Spot};
pub use lightmap::{AppliedLightmap, Lightmap};
pub use material::{AlphaMode, Filter, Material, Sampler, Shading, TextureRef, Wrap};
pub use mesh::{ExternalMesh, Mesh};
pub use mesh_data::{MeshData, Topology};
pub use notices::Notice;
pub use object::{DetailLevel, DrawLimits, Object, Part};
pub use pattern::{Cookie, LightPattern};
pub use perspective::{BufferKind, CameraKind, ExclusionMask, Perspective};
pub use photometry::{kelvin_color, luminance};
pub use placement::Placement;
pub use pose::Skin;
pub use profile::LightProfile;
pub use rig::{Influences, MorphTarget, RigData};
pub use scope::Listing;
pub use secondary::{SecondaryKind, SecondaryView};
pub use shadow::{CascadeFit, ShadowCamera, ShadowFitInput, ShadowSettings, ShadowVolume};
pub use texture::{ColorSpace, Texture};
pub use texture_format::TextureFormat;
pub use transform::Transform;

pub(crate) use bounds::split_spatially;
pub(crate) use changes::Change;
pub(crate) use error::require;
pub(crate) use mesh::{Cluster, DetailVertex, SurfaceVertex};
pub(crate) use pose::Pose;
pub(crate) use rig::Rig;
pub(crate) use texture::decode_srgb;

/// A hierarchy of nodes that carry objects and lights, and the assets that they use.
///
/// Every edit is checked first: one that returns an error has changed nothing. World transforms and inherited
/// state are always current, so all reads take `&self`.
#[derive(Default)]
pub struct Scene {
    nodes: thunderdome::Arena<nodes::Node>,
    assets: assets::Assets,
    scopes: scope::Scopes,
    posers: pose::Posers,
    changes: changes::Changes,
    notices: Vec<Notice>,
    defaults: SceneDefaults,
    conventions: Conventions,
    lightmap: Option<AppliedLightmap>,
    time: f32,
    environment: Option<Environment>,
}

impl Scene {
    /// An empty scene.
    pub fn new() -> Self {
        Self::default()
    }
}
