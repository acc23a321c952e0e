//! The parts of glTF's JSON that are read. Nodes and lights are small and borrow their text: a file may have millions.

use std::borrow::Cow;
use std::collections::BTreeSet;

use glam::{DAffine3, DMat4, Quat, Vec3, Vec4};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::error::{Fault, Item, Result, ensure, quote, refuse, shorten};
use crate::scene::Transform;

const SUPPORTED_EXTENSIONS: [&str; 15] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// An index, count or code. glTF lets it be written as `3.0` or `3e0` too.
#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(try_from = "f64")]
pub(super) struct Whole(pub u32);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(number: f64) -> std::result::Result<Self, String> {
        let whole = number as u32;
        (f64::from(whole) == number).then_some(Self(whole)).ok_or_else(|| {
            format!("expected a whole number from 0 to {}, found {}", u32::MAX, shorten(&number.to_string()))
        })
    }
}

impl Whole {
    pub fn get(self) -> usize {
        self.0 as usize
    }

    /// The entry of `list` at this index. `kind` names the list's entries.
    pub fn of<'a, T>(self, list: &'a [T], kind: &str) -> Result<&'a T> {
        let Some(entry) = list.get(self.get()) else {
            refuse!("{kind} {} does not exist: the file has {}", self.0, list.len())
        };
        Ok(entry)
    }
}

/// Text that is copied only if it has escapes.
#[derive(Deserialize)]
pub(super) struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl std::ops::Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// A list that takes one word where it is absent.
#[derive(Default, Deserialize)]
#[expect(clippy::box_collection, reason = "a boxed slice takes two words")]
pub(super) struct RareList<T>(Option<Box<Vec<T>>>);

impl<T> std::ops::Deref for RareList<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }
}

/// Any JSON, parsed when its owner is built.
pub(super) type Extras<'a> = Option<&'a RawValue>;
/// Present or not; its contents do not matter.
type Flag = Option<serde::de::IgnoredAny>;

/// Declares JSON objects with camel-case keys. In `optional` ones every key may be left out.
macro_rules! objects {
    (optional $($object:tt)*) => { objects!(@ [derive(Default), serde(default)] $($object)*); };
    (required $($object:tt)*) => { objects!(@ [] $($object)*); };
    (@ $shared:tt $($name:ident $(<$text:lifetime>)? { $($fields:tt)* })*) => {
        $(objects!(@one $shared $name $(<$text>)? { $($fields)* });)*
    };
    (@one [$($shared:meta),*] $name:ident $(<$text:lifetime>)? { $($(#[$own:meta])* $field:ident: $type:ty),* $(,)? }) => {
        #[derive(Deserialize)]
        $(#[$shared])*
        #[serde(rename_all = "camelCase", expecting = "an object")]
        pub(super) struct $name $(<$text>)? { $($(#[$own])* pub $field: $type),* }
    };
}

objects! { optional
    Document<'a> {
        asset: Option<Asset>,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        extensions: DocumentExtensions<'a>,
        scene: Option<Whole>,
        #[serde(borrow)] scenes: Vec<Scene<'a>>,
        nodes: Vec<Node<'a>>,
        cameras: Vec<Camera<'a>>,
        meshes: Vec<Mesh<'a>>,
        materials: Vec<Material<'a>>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image<'a>>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer<'a>>,
        animations: Vec<Animation>,
        skins: Vec<Skin>,
    }
    Header { asset: Option<Asset> }
    DocumentExtensions<'a> { #[serde(borrow, rename = "KHR_lights_punctual")] punctual: Lights<'a> }
    Lights<'a> { #[serde(borrow)] lights: Vec<Light<'a>> }
    Cone { inner_cone_angle: f32, outer_cone_angle: Option<f32> }
    Scene<'a> { name: Option<Text<'a>>, nodes: Vec<Whole>, #[serde(borrow)] extras: Extras<'a> }
    Node<'a> {
        name: Option<Text<'a>>,
        children: RareList<Whole>,
        matrix: Option<Box<[f64; 16]>>,
        translation: [f64; 3],
        rotation: [f32; 4],
        #[serde(default = "unit_scale")] scale: [f32; 3],
        mesh: Option<Whole>,
        camera: Option<Whole>,
        skin: Option<Whole>,
        weights: RareList<f32>,
        extensions: NodeExtensions,
        #[serde(borrow)] extras: Extras<'a>,
    }
    NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")] punctual: Option<NodeLight>,
        #[serde(rename = "KHR_node_visibility")] visibility: Visibility,
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Option<Box<Instancing>>,
    }
    Visibility { visible: Option<bool> }
    Instancing { attributes: InstanceAttributes }
    Camera<'a> {
        name: Option<String>,
        perspective: Option<Perspective>,
        orthographic: Option<Orthographic>,
        #[serde(borrow)] extras: Extras<'a>,
    }
    Mesh<'a> {
        name: Option<Text<'a>>,
        primitives: Vec<Primitive>,
        weights: Box<[f32]>,
        #[serde(borrow)] extras: Extras<'a>,
    }
    Primitive {
        attributes: Attributes,
        indices: Option<Whole>,
        material: Option<Whole>,
        mode: Option<Whole>,
        targets: Vec<MorphTarget>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions { #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Box<Draco>> }
    Material<'a> {
        name: Option<Text<'a>>,
        pbr_metallic_roughness: MetallicRoughness,
        normal_texture: Option<TextureInfo>,
        occlusion_texture: Option<TextureInfo>,
        emissive_texture: Option<TextureInfo>,
        emissive_factor: [f32; 3],
        alpha_mode: AlphaMode,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
        #[serde(borrow)] extras: Extras<'a>,
    }
    MetallicRoughness {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<TextureInfo>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureInfo>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_emissive_strength")] emission: Emission,
        #[serde(rename = "KHR_materials_transmission")] transmission: Transmission,
        #[serde(rename = "KHR_materials_unlit")] unlit: Flag,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] specular_glossiness: Option<SpecularGlossiness>,
    }
    Transmission { transmission_factor: f32, transmission_texture: Option<TextureInfo> }
    Emission { emissive_strength: Option<f32> }
    SpecularGlossiness {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Option<TextureInfo>,
        specular_factor: Option<[f32; 3]>,
        glossiness_factor: Option<f32>,
        specular_glossiness_texture: Option<TextureInfo>,
    }
    TextureInfoExtensions { #[serde(rename = "KHR_texture_transform")] transform: TextureTransform }
    TextureTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<Whole> }
    Texture { source: Option<Whole>, sampler: Option<Whole>, extensions: TextureExtensions }
    TextureExtensions {
        #[serde(rename = "EXT_texture_webp")] webp: TextureSource,
        #[serde(rename = "KHR_texture_basisu")] basisu: TextureSource,
    }
    TextureSource { source: Option<Whole> }
    Sampler { mag_filter: Option<Whole>, min_filter: Option<Whole>, wrap_s: Option<Whole>, wrap_t: Option<Whole> }
    Image<'a> { #[serde(borrow)] name: Option<Text<'a>>, uri: Option<Text<'a>>, buffer_view: Option<Whole> }
    BufferViewExtensions {
        #[serde(rename = "EXT_meshopt_compression")] ext_meshopt: Option<Compressed>,
        #[serde(rename = "KHR_meshopt_compression")] khr_meshopt: Option<Compressed>,
    }
    Skin { joints: Vec<Whole>, inverse_bind_matrices: Option<Whole> }
    Animation { name: Option<String>, channels: Vec<Channel>, samplers: Vec<AnimationSampler> }
    ChannelTarget { node: Option<Whole>, path: String, extensions: ChannelExtensions }
    ChannelExtensions { #[serde(rename = "KHR_animation_pointer")] pointer: Option<Pointer> }
}

objects! { required
    Asset { version: String }
    Light<'a> {
        r#type: LightType,
        color: Option<[f32; 3]>,
        intensity: Option<f32>,
        range: Option<f32>,
        #[serde(default)] spot: Cone,
        #[serde(borrow)] extras: Extras<'a>,
    }
    NodeLight { light: Whole }
    Perspective { yfov: f32, znear: f32, zfar: Option<f32> }
    Orthographic { ymag: f32, znear: f32, zfar: f32 }
    TextureInfo {
        index: Whole,
        #[serde(default)] tex_coord: Whole,
        scale: Option<f32>,
        strength: Option<f32>,
        #[serde(default)] extensions: TextureInfoExtensions,
    }
    Accessor {
        buffer_view: Option<Whole>,
        #[serde(default)] byte_offset: Whole,
        component_type: Whole,
        #[serde(default)] normalized: bool,
        count: Whole,
        r#type: String,
        sparse: Option<Sparse>,
    }
    Sparse { count: Whole, indices: SparseIndices, values: SparseValues }
    SparseIndices { buffer_view: Whole, #[serde(default)] byte_offset: Whole, component_type: Whole }
    SparseValues { buffer_view: Whole, #[serde(default)] byte_offset: Whole }
    BufferView {
        buffer: Whole,
        #[serde(default)] byte_offset: Whole,
        byte_length: Whole,
        #[serde(default)] byte_stride: Whole,
        #[serde(default)] extensions: BufferViewExtensions,
    }
    Compressed {
        buffer: Whole,
        #[serde(default)] byte_offset: Whole,
        byte_length: Whole,
        byte_stride: Whole,
        count: Whole,
        mode: String,
        filter: Option<String>,
    }
    Buffer<'a> { #[serde(borrow)] uri: Option<Text<'a>>, byte_length: Whole }
    Channel { sampler: Whole, target: ChannelTarget }
    Pointer { pointer: String }
    AnimationSampler { input: Whole, output: Whole, #[serde(default)] interpolation: Interpolation }
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "UPPERCASE")]
pub(super) struct Attributes {
    pub position: Option<Whole>,
    pub normal: Option<Whole>,
    pub tangent: Option<Whole>,
    pub texcoord_0: Option<Whole>,
    pub texcoord_1: Option<Whole>,
    pub color_0: Option<Whole>,
    pub joints_0: Option<Whole>,
    pub joints_1: Option<Whole>,
    pub weights_0: Option<Whole>,
    pub weights_1: Option<Whole>,
}

#[derive(Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "UPPERCASE")]
pub(super) struct MorphTarget {
    pub position: Option<Whole>,
    pub normal: Option<Whole>,
    pub tangent: Option<Whole>,
}

#[derive(Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase")]
pub(super) struct Draco {
    pub buffer_view: Whole,
    pub attributes: Attributes,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Interpolation {
    #[default]
    Linear,
    Step,
    CubicSpline,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) struct InstanceAttributes {
    pub translation: Option<Whole>,
    pub rotation: Option<Whole>,
    pub scale: Option<Whole>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum LightType {
    Point,
    Spot,
    Directional,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum AlphaMode {
    #[default]
    Opaque,
    Mask,
    Blend,
}

impl<'a> Document<'a> {
    pub fn parse(json: &'a str) -> Result<Self> {
        puffin::profile_function!();
        let document: Self = serde_json::from_str(json).map_err(|error| Self::explain(json, &error))?;
        check_version(document.asset.as_ref())?;
        if let Some(name) = document.extensions_required.iter().find(|name| !is_supported(name)) {
            refuse!("it requires the extension {}, which is not supported; export without it", quote(name));
        }
        Ok(document)
    }

    /// Parses again to find the item at fault, since tracking it would slow every good file.
    fn explain(json: &'a str, error: &serde_json::Error) -> Fault {
        if let Ok(Err(fault)) = serde_json::from_str(json).map(|header: Header| check_version(header.asset.as_ref())) {
            return fault;
        }
        let traced = serde_path_to_error::deserialize::<_, Self>(&mut serde_json::Deserializer::from_str(json));
        let path = traced.err().map(|error| error.path().to_string()).filter(|path| path.len() > 1);
        let cut_short = if error.is_eof() { "the file is cut short: " } else { "" };
        let cause = shorten(&error.to_string())
            .replace("expected f32", "expected a number")
            .replace("expected f64", "expected a number");
        Fault::new(format_args!("{cut_short}{cause}")).at(shorten(path.as_deref().unwrap_or("JSON")))
    }

    /// What the document as a whole asks for and does not get.
    pub fn warnings(&self) -> BTreeSet<String> {
        let ignored = self.extensions_used.iter().filter(|name| !is_supported(name));
        ignored.map(|name| format!("the extension {} is not supported, and is ignored", quote(name))).collect()
    }

    pub fn node_item(&self, index: usize) -> Item<'_> {
        Item("node", index, self.nodes[index].name.as_deref())
    }
}

impl Node<'_> {
    pub fn transform(&self) -> Transform {
        let (rotation, scale) = self.rotation_and_scale();
        match &self.matrix {
            Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(matrix)).into(),
            None => Transform::from_trs(self.translation.into(), rotation, scale),
        }
    }

    /// Those of a node that has no matrix.
    pub fn rotation_and_scale(&self) -> (Quat, Vec3) {
        (unit_rotation(self.rotation.into()), self.scale.into())
    }
}

fn unit_scale() -> [f32; 3] {
    [1.0; 3]
}

/// Files round their quaternions, and one that is not of unit length would scale the node. Zero stands for none.
pub(super) fn unit_rotation(rotation: Vec4) -> Quat {
    Quat::from_vec4(if rotation == Vec4::ZERO { Vec4::W } else { rotation / rotation.length() })
}

fn is_supported(extension: &str) -> bool {
    SUPPORTED_EXTENSIONS.contains(&extension)
}

fn check_version(asset: Option<&Asset>) -> Result<()> {
    let Some(Asset { version }) = asset else { refuse!("not a glTF file: its JSON has no \"asset\"") };
    ensure!(version.split('.').next() == Some("2"), "this is glTF {}, and only glTF 2 is read", shorten(version));
    Ok(())
}
