//! Builds the scene's nodes, with their objects, lights, cameras and scopes.

use std::collections::HashMap;

use glam::{Vec3, Vec4};

use super::accessors::Accessor;
use super::assets::Assets;
use super::buffers::Buffers;
use super::channels::Channels;
use super::deformers::{self, PosedNode};
use super::document::{self, Document, Extras, InstanceAttributes, Whole, unit_rotation};
use super::error::{Item, Result, ensure, refuse, within};
use super::hierarchy::Hierarchy;
use super::keys::Keys;
use super::lighting::Patterns;
use super::names::Names;
use super::node_keys::{CAMERA_KEYS, NodeSettings, SCENE_KEYS, SceneSettings};
use super::secondary::SecondaryKeys;
use super::{Animation, FileCamera, SceneFile};
use crate::scene::{ExclusionMask, Listing, NodeId, Object, Part, Projection, Scene, Transform};

/// Both are products of two counts in the file, so a small file could ask for any number.
const MAX_PARTS: u64 = 1 << 24;
const MAX_LISTINGS: usize = 1 << 22;

/// Also gives the lightmap that the scene names, and the nodes that have a pose.
pub(super) fn build<'a>(
    buffers: &'a Buffers<'a>,
    assets: &mut Assets<'a>,
    channels: Channels,
) -> Result<(SceneFile, Option<String>, Vec<PosedNode>)> {
    puffin::profile_function!();
    let document = buffers.document;
    let hierarchy = Hierarchy::new(document)?;
    // Nodes are made in the file's order, which is what "the first light" means.
    let mut members = hierarchy.order.clone();
    members.sort_unstable_by_key(|node| node.0);
    check_parts(buffers, &members)?;
    let mut builder = Builder {
        document,
        buffers,
        file: SceneFile::default(),
        ids: vec![None; document.nodes.len()],
        mesh_keys: shared_keys("mesh", document.meshes.iter().map(|mesh| mesh.extras))?,
        light_keys: shared_keys("light", document.extensions.punctual.lights.iter().map(|light| light.extras))?,
        cameras: Vec::new(),
        listings: Vec::new(),
        secondary: Vec::new(),
        patterns: Patterns::default(),
    };
    let scene_keys = hierarchy.scene.map(|(item, scene)| within(item, || builder.apply_scene_keys(scene.extras)));
    let lightmap = scene_keys.transpose()?.flatten();
    for index in members.iter().map(|node| node.get()) {
        let mesh = document.nodes[index].mesh;
        let parts = mesh.map(|mesh| assets.parts(&mut builder.file.scene, mesh)).transpose()?;
        within(document.node_item(index), || builder.add(index, parts.as_deref().unwrap_or_default()))?;
    }
    // Listing and attaching a node cost its subtree, so both happen while it has none.
    if !(builder.listings.is_empty() && builder.secondary.is_empty()) {
        let names = Names::new(document, &builder.ids);
        builder.list_scopes(&names)?;
        builder.link_secondary_views(&names)?;
    }
    for node in &hierarchy.order {
        if let Some(parent) = hierarchy.parents[node.get()] {
            within(document.node_item(node.get()), || builder.attach(*node, parent))?;
        }
    }
    builder.cameras.sort_by_key(|(index, _)| index.0);
    let cameras = builder.cameras.into_iter().map(|(_, camera)| camera).collect();
    let posed = deformers::apply(buffers, assets, &channels, &builder.ids, &mut builder.file.scene)?;
    let animation = Animation::new(document, channels, &builder.ids, &builder.file.scene, &posed);
    Ok((SceneFile { cameras, animation, ..builder.file }, lightmap, posed))
}

struct Builder<'a> {
    document: &'a Document<'a>,
    buffers: &'a Buffers<'a>,
    file: SceneFile,
    ids: Vec<Option<NodeId>>,
    mesh_keys: HashMap<usize, Keys>,
    light_keys: HashMap<usize, Keys>,
    cameras: Vec<(Whole, FileCamera)>,
    /// A light's index and handle, a name on one of its lists, and that list.
    listings: Vec<(usize, NodeId, String, Listing)>,
    /// The index and handle of each node that shows another view.
    secondary: Vec<(usize, NodeId, SecondaryKeys)>,
    patterns: Patterns,
}

impl Builder<'_> {
    /// Runs while the scene is empty. Gives the lightmap's URI.
    fn apply_scene_keys(&mut self, extras: Extras) -> Result<Option<String>> {
        let mut settings = SceneSettings::default();
        Keys::read(extras)?.apply(SCENE_KEYS, &mut settings)?;
        self.file.scene = Scene::with_conventions(settings.conventions)?;
        self.file.scene.set_defaults(settings.defaults)?;
        self.file.scene.set_time(settings.time)?;
        self.file.start_time = settings.time;
        self.file.scene.set_environment(settings.environment.read(self.buffers)?)?;
        Ok(settings.lightmap)
    }

    fn add(&mut self, index: usize, parts: &[Part]) -> Result<()> {
        let source = &self.document.nodes[index];
        let (settings, local) = (self.settings(source)?, source.transform());
        let SceneFile { scene, orbits, .. } = &mut self.file;
        let id = scene.add_node(None, local)?;
        self.ids[index] = Some(id);
        if let Some(name) = &source.name {
            scene.set_name(id, name)?;
        }
        if !settings.visible {
            scene.set_visible(id, false)?;
        }
        if settings.exclusion != ExclusionMask::NONE {
            scene.set_exclusion(id, settings.exclusion)?;
        }
        if let Some([radius, period, phase]) = settings.orbit {
            orbits.add(id, local.translation, radius, period, phase);
        }
        if let Some(camera) = source.camera {
            self.cameras.push((camera, file_camera(self.document, camera, source, id)?));
        }
        if !parts.is_empty() {
            let object = Object { parts: parts.into(), ..settings.object() };
            match &source.extensions.instancing {
                Some(instancing) => {
                    for local in within("instances", || instances(self.buffers, &instancing.attributes))? {
                        scene.add_object(Some(id), local, object.clone())?;
                    }
                }
                None => scene.set_object(id, object)?,
            }
        }
        if settings.secondary.count() > 0 {
            self.secondary.push((index, id, settings.secondary.clone()));
        }
        self.add_light(index, id, settings)
    }

    /// The keys of a node's mesh and glTF light, and over them its own.
    fn settings(&self, node: &document::Node) -> Result<NodeSettings> {
        let light = node.extensions.punctual.as_ref().map(|used| used.light);
        let punctual = light.map(|light| light.of(&self.document.extensions.punctual.lights, "light")).transpose()?;
        let mut settings = NodeSettings::new(node, punctual);
        for (kind, index, shared) in [("mesh", node.mesh, &self.mesh_keys), ("light", light, &self.light_keys)] {
            if let Some((&index, keys)) = index.and_then(|index| shared.get_key_value(&index.get())) {
                within(Item(kind, index, None), || settings.apply(keys))?;
            }
        }
        if node.extras.is_some() {
            settings.apply(&Keys::read(node.extras)?)?;
        }
        Ok(settings)
    }

    fn add_light(&mut self, index: usize, id: NodeId, settings: NodeSettings) -> Result<()> {
        let Some(mut light) = settings.light() else { return Ok(()) };
        let pattern = self.patterns.read(&settings.pattern, self.buffers, &mut light)?;
        let scene = &mut self.file.scene;
        scene.set_light(id, light)?;
        if let Some(pattern) = pattern {
            scene.set_light_pattern(id, pattern)?;
        }
        if let Some(shadow) = settings.shadow {
            scene.set_shadow_settings(id, shadow)?;
        }
        if !settings.parameters.is_empty() {
            scene.set_light_parameters(id, &settings.parameters)?;
        }
        for (names, listing) in [(settings.scope, Listing::Scope), (settings.exclusion_scope, Listing::Exclusion)] {
            self.listings.extend(names.into_iter().map(|name| (index, id, name, listing)));
        }
        check_listings(self.listings.len())
    }

    fn list_scopes(&mut self, names: &Names) -> Result<()> {
        let mut total = 0;
        for (index, _, name, listing) in &self.listings {
            let key = if *listing == Listing::Scope { "key \"scope\"" } else { "key \"exclusion_scope\"" };
            let count = || {
                total += names.all(name)?.len();
                check_listings(total)
            };
            within(self.document.node_item(*index), || within(key, count))?;
        }
        for (_, light, name, listing) in &self.listings {
            for &(_, node) in names.all(name)? {
                self.file.scene.set_listing(*light, node, Some(*listing))?;
            }
        }
        Ok(())
    }

    /// Runs before nodes are attached, when all that is under a node is its instances.
    fn link_secondary_views(&mut self, names: &Names) -> Result<()> {
        let (document, scene) = (self.document, &mut self.file.scene);
        for (index, id, keys) in &self.secondary {
            within(document.node_item(*index), || {
                let camera_of = |holder: usize| document.nodes[holder].camera.map(|it| projection(document, it));
                let view = keys.resolve(names, |holder| camera_of(holder).transpose())?;
                for node in Vec::from_iter(scene.subtree(*id).filter(|&node| scene.object(node).is_some())) {
                    scene.edit_object(node, |object| object.secondary = Some(Box::new(view)))?;
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    fn attach(&mut self, node: Whole, parent: Whole) -> Result<()> {
        let Some(node) = self.ids[node.get()] else { return Ok(()) };
        self.file.scene.attach(node, self.ids[parent.get()])?;
        let world = self.file.scene.world_transform(node)?;
        let is_finite = world.linear.is_finite() && world.translation.as_vec3().is_finite();
        ensure!(is_finite, "its transform, times its ancestors', is too large to be a number");
        Ok(())
    }
}

/// The keys on meshes or glTF lights, where Blender puts the custom properties of an object's data.
fn shared_keys<'a>(kind: &'static str, extras: impl Iterator<Item = Extras<'a>>) -> Result<HashMap<usize, Keys>> {
    let present = extras.enumerate().filter(|(_, extras)| extras.is_some());
    present.map(|(index, extras)| Ok((index, within(Item(kind, index, None), || Keys::read(extras))?))).collect()
}

fn check_listings(count: usize) -> Result<()> {
    ensure!(count <= MAX_LISTINGS, "the scene's scopes list more nodes than the limit of {MAX_LISTINGS}");
    Ok(())
}

/// Checks that the nodes' meshes exist, and that drawing them all stays within the limit.
fn check_parts(buffers: &Buffers, nodes: &[Whole]) -> Result<()> {
    let (document, mut total) = (buffers.document, 0);
    for index in nodes.iter().map(|node| node.get()) {
        let node = &document.nodes[index];
        let Some(mesh) = node.mesh else { continue };
        within(document.node_item(index), || {
            let instancing = node.extensions.instancing.as_ref();
            let copies =
                instancing.map(|instancing| within("instances", || open_instances(buffers, &instancing.attributes)));
            let copies = copies.transpose()?.map_or(1, |(count, _)| count);
            total += copies as u64 * mesh.of(&document.meshes, "mesh")?.primitives.len() as u64;
            ensure!(total <= MAX_PARTS, "the scene places more primitives than the limit of {MAX_PARTS}");
            Ok(())
        })?;
    }
    Ok(())
}

/// The number of instances, and the accessors of their translations, rotations and scales.
fn open_instances<'a>(buffers: &'a Buffers, of: &InstanceAttributes) -> Result<(usize, [Option<Accessor<'a>>; 3])> {
    let open =
        |index: Option<Whole>, width| index.map(|index| Accessor::open(buffers, index, width..=width)).transpose();
    let accessors = [open(of.translation, 3)?, open(of.rotation, 4)?, open(of.scale, 3)?];
    let mut counts = accessors.iter().flatten().map(|accessor| accessor.count);
    let count = counts.next().unwrap_or(1);
    ensure!(counts.all(|other| other == count), "their attributes differ in count");
    Ok((count, accessors))
}

fn instances(buffers: &Buffers, attributes: &InstanceAttributes) -> Result<Vec<Transform>> {
    let (count, [translations, rotations, scales]) = open_instances(buffers, attributes)?;
    let all: Vec<u32> = (0..count as u32).collect();
    let translations = translations.map_or_else(|| Ok(vec![Vec3::ZERO; count]), |accessor| accessor.vectors(&all))?;
    let rotations = rotations.map_or_else(|| Ok(vec![Vec4::W; count]), |accessor| accessor.vectors(&all))?;
    let scales = scales.map_or_else(|| Ok(vec![Vec3::ONE; count]), |accessor| accessor.vectors(&all))?;
    Ok((0..count)
        .map(|i| Transform::from_trs(translations[i].as_dvec3(), unit_rotation(rotations[i]), scales[i]))
        .collect())
}

fn file_camera(document: &Document, index: Whole, holder: &document::Node, node: NodeId) -> Result<FileCamera> {
    let name = index.of(&document.cameras, "camera")?.name.as_deref().or(holder.name.as_deref());
    Ok(FileCamera { node, projection: projection(document, index)?, name: name.map(String::from) })
}

fn projection(document: &Document, index: Whole) -> Result<Projection> {
    let camera = index.of(&document.cameras, "camera")?;
    within(Item("camera", index.get(), camera.name.as_deref()), || {
        let mut matrix = None;
        Keys::read(camera.extras)?.apply(CAMERA_KEYS, &mut matrix)?;
        let projection = match (matrix, &camera.perspective, &camera.orthographic) {
            (Some(matrix), ..) => Projection::Matrix(matrix),
            (None, Some(lens), _) => Projection::Perspective {
                vertical_fov: lens.yfov,
                near: lens.znear,
                far: lens.zfar.unwrap_or(f32::INFINITY),
            },
            (None, None, Some(lens)) => {
                Projection::Orthographic { height: 2.0 * lens.ymag, near: lens.znear, far: lens.zfar }
            }
            (None, None, None) => refuse!("it is neither perspective nor orthographic"),
        };
        projection.check()?;
        Ok(projection)
    })
}
