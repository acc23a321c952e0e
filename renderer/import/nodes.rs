//! Builds the scene's nodes, with their objects, lights, cameras and scopes.

use std::collections::HashMap;

use glam::{DAffine3, DMat4, Quat, Vec3, Vec4};

use super::accessors::Accessor;
use super::assets::Assets;
use super::buffers::Buffers;
use super::document::{self, Document, Extras, InstanceAttributes, Whole};
use super::error::{Item, Result, ensure, quote, refuse, within};
use super::hierarchy::Hierarchy;
use super::keys::{Keys, nearest};
use super::node_keys::{NodeSettings, SCENE_KEYS};
use super::{FileCamera, SceneFile};
use crate::scene::{ExclusionMask, Listing, NodeId, Object, Part, Projection, SceneDefaults, Transform};

/// Both are products of two counts in the file, so a small file could ask for any number.
const MAX_PARTS: u64 = 1 << 24;
const MAX_LISTINGS: usize = 1 << 22;

pub(super) fn build<'a>(buffers: &'a Buffers<'a>, assets: &mut Assets<'a>) -> Result<SceneFile> {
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
    };
    if let Some((item, scene)) = hierarchy.scene {
        within(item, || builder.set_defaults(scene.extras))?;
    }
    for index in members.iter().map(|node| node.get()) {
        let mesh = document.nodes[index].mesh;
        let parts = mesh.map(|mesh| assets.parts(&mut builder.file.scene, mesh)).transpose()?;
        within(document.node_item(index), || builder.add(index, parts.as_deref().unwrap_or_default()))?;
    }
    // Listing and attaching a node cost its subtree, so both happen while it has none.
    builder.list_scopes()?;
    for node in &hierarchy.order {
        if let Some(parent) = hierarchy.parents[node.get()] {
            within(document.node_item(node.get()), || builder.attach(*node, parent))?;
        }
    }
    builder.cameras.sort_by_key(|(index, _)| index.0);
    Ok(SceneFile { cameras: builder.cameras.into_iter().map(|(_, camera)| camera).collect(), ..builder.file })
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
}

impl Builder<'_> {
    fn set_defaults(&mut self, extras: Extras) -> Result<()> {
        let mut defaults = SceneDefaults::default();
        Keys::read(extras)?.apply(SCENE_KEYS, &mut defaults)?;
        Ok(self.file.scene.set_defaults(defaults)?)
    }

    fn add(&mut self, index: usize, parts: &[Part]) -> Result<()> {
        let source = &self.document.nodes[index];
        let (settings, local) = (self.settings(source)?, local_transform(source));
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
        let Some(light) = settings.light() else { return Ok(()) };
        let scene = &mut self.file.scene;
        scene.set_light(id, light)?;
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

    fn list_scopes(&mut self) -> Result<()> {
        if self.listings.is_empty() {
            return Ok(());
        }
        let names = self.document.nodes.iter().zip(&self.ids).filter_map(|(node, id)| node.name.as_deref().zip(*id));
        let mut named: HashMap<&str, Vec<NodeId>> = HashMap::new();
        names.clone().for_each(|(name, id)| named.entry(name).or_default().push(id));
        let mut total = 0;
        for (index, _, name, listing) in &self.listings {
            let key = if *listing == Listing::Scope { "key \"scope\"" } else { "key \"exclusion_scope\"" };
            let count = || {
                let Some(nodes) = named.get(name.as_str()) else {
                    let hint = nearest(name, names.clone().map(|(name, _)| name));
                    let hint = hint.map(|name| format!("; the nearest name is {}", quote(name))).unwrap_or_default();
                    refuse!("no node of the scene is named {}{hint}", quote(name))
                };
                total += nodes.len();
                check_listings(total)
            };
            within(self.document.node_item(*index), || within(key, count))?;
        }
        for (_, light, name, listing) in &self.listings {
            for &node in &named[name.as_str()] {
                self.file.scene.set_listing(*light, node, Some(*listing))?;
            }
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

fn local_transform(node: &document::Node) -> Transform {
    match &node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(matrix)).into(),
        None => Transform::from_trs(
            node.translation.into(),
            node.rotation.map_or(Quat::IDENTITY, |rotation| unit_rotation(rotation.into())),
            node.scale.map_or(Vec3::ONE, Vec3::from),
        ),
    }
}

/// Files round their quaternions, and one that is not of unit length would scale the node.
fn unit_rotation(rotation: Vec4) -> Quat {
    Quat::from_vec4(if rotation == Vec4::ZERO { Vec4::W } else { rotation / rotation.length() })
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
    let camera = index.of(&document.cameras, "camera")?;
    within(Item("camera", index.get(), camera.name.as_deref()), || {
        let projection = match (&camera.perspective, &camera.orthographic) {
            (Some(lens), _) => Projection::Perspective {
                vertical_fov: lens.yfov,
                near: lens.znear,
                far: lens.zfar.unwrap_or(f32::INFINITY),
            },
            (None, Some(lens)) => {
                Projection::Orthographic { height: 2.0 * lens.ymag, near: lens.znear, far: lens.zfar }
            }
            (None, None) => refuse!("it is neither perspective nor orthographic"),
        };
        projection.check()?;
        Ok(FileCamera { node, projection, name: camera.name.as_deref().or(holder.name.as_deref()).map(String::from) })
    })
}
