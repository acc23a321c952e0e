//! Writes the hierarchy, with its objects, lights and cameras.

use std::collections::HashMap;
use std::io;

use glam::{DAffine3, DMat4, DVec3, Mat3};
use serde_json::{Value, json};

use super::glb::{Glb, LIGHTS, PUNCTUAL};
use super::keys::Keys;
use super::lighting::{Patterns, add_environment};
use super::meshes::Meshes;
use super::names::Names;
use crate::import::{FileCamera, Orbits, lightmap};
use crate::scene::{
    Camera, Light, LightKind, Listing, NodeId, Object, Projection, Scene, SecondaryKind, SecondaryView, Transform,
};

pub(super) struct Contents<'a> {
    pub scene: &'a Scene,
    /// A camera that is on no node. It gets one, and is the file's first.
    pub viewer: Option<&'a Camera>,
    pub cameras: &'a [FileCamera],
    pub orbits: &'a Orbits,
}

pub(super) fn add(file: &Contents, glb: &mut Glb) -> io::Result<()> {
    let scene = file.scene;
    let mut writer = Writer {
        scene,
        glb,
        indices: scene.nodes().zip(0..).collect(),
        names: Names::new(scene),
        meshes: Meshes::default(),
        patterns: Patterns::default(),
        orbits: file.orbits.keys().collect(),
        cameras: HashMap::new(),
        added: Vec::new(),
        added_children: HashMap::new(),
        baked_light: None,
    };
    // The file's cameras come first, since the first is the default.
    let viewer = file.viewer.map(|camera| {
        let index = writer.glb.push("cameras", lens(camera.projection, None));
        // A camera on a node faces as the conventions say.
        let linear = camera.world_from_view.linear * scene.conventions().aim(Transform::IDENTITY).linear.inverse();
        writer.added.push(json!({"camera": index, "matrix": matrix(Transform { linear, ..camera.world_from_view })}));
        writer.indices.len()
    });
    for camera in file.cameras {
        writer.camera(camera.node, camera.projection, camera.name.as_deref());
    }
    let shown = scene.objects().filter_map(|(node, object)| Some((node, object.secondary.as_deref()?)));
    let mut views: HashMap<_, _> = shown.map(|(node, view)| (node, writer.secondary_view(view))).collect();
    for node in scene.nodes() {
        let entry = writer.node(node, views.remove(&node).unwrap_or_default())?;
        writer.glb.push("nodes", entry);
    }
    let mut keys = Keys::default();
    keys.scene(scene.defaults());
    keys.conventions(scene.conventions());
    keys.differing("time", [&scene.time(), &0.0], |&time| time);
    if let Some((lightmap, light)) = scene.lightmap().zip(writer.baked_light) {
        keys.set("lightmap", lightmap::data_uri(lightmap, light)?);
    }
    if let Some(environment) = scene.environment() {
        add_environment(environment, &mut keys, writer.glb)?;
    }
    let roots = scene.nodes().filter(|&node| scene.parent(node).is_none()).map(|node| writer.indices[&node]);
    let roots = Vec::from_iter(roots.chain(viewer));
    for entry in writer.added {
        glb.push("nodes", entry);
    }
    glb.push("scenes", json!({"nodes": (!roots.is_empty()).then_some(roots), "extras": keys.into_extras()}));
    Ok(())
}

struct Writer<'a> {
    scene: &'a Scene,
    glb: &'a mut Glb,
    /// Each node's index in the file.
    indices: HashMap<NodeId, usize>,
    names: Names<'a>,
    meshes: Meshes,
    patterns: Patterns,
    /// The centre and the key of each orbit.
    orbits: HashMap<NodeId, (DVec3, [f64; 3])>,
    /// The index in the file of the camera on a node, and its projection.
    cameras: HashMap<NodeId, (usize, Projection)>,
    /// Children that hold what their parent has no room for. They follow the scene's own nodes.
    added: Vec<Value>,
    added_children: HashMap<NodeId, Vec<usize>>,
    /// The name that the lightmap's light is written under.
    baked_light: Option<String>,
}

impl Writer<'_> {
    fn node(&mut self, node: NodeId, view: Keys) -> io::Result<Value> {
        let scene = self.scene;
        let camera = self.cameras.get(&node).map(|(index, _)| index);
        let (mut entry, mut keys) = (json!({"name": self.names.of(node), "camera": camera}), Keys::default());
        if let Some(object) = scene.object(node) {
            keys = self.object(node, object, view, &mut entry)?;
        }
        match scene.light(node) {
            // On one node, an object and a light would share their masks and limits.
            Some(light) if !entry["mesh"].is_null() => {
                let mut child = json!({"name": self.names.fresh(node)});
                child["extras"] = self.light(node, light, &mut child)?.into_extras();
                self.add_child(node, child);
            }
            Some(light) => keys = self.light(node, light, &mut entry)?,
            None => {}
        }

        let mut local = scene.transform(node).map_err(io::Error::other)?;
        if let Some(&(center, orbit)) = self.orbits.get(&node) {
            local.translation = center;
            keys.set("orbit", orbit);
        }
        if local.linear != Mat3::IDENTITY {
            entry["matrix"] = matrix(local);
        } else if local.translation != DVec3::ZERO {
            entry["translation"] = local.translation.to_array().into();
        }
        // A root that is not shown is hidden or detached.
        if !scene.visible(node).map_err(io::Error::other)? || scene.parent(node).is_none() && !scene.is_shown(node) {
            self.glb.extend(&mut entry, "KHR_node_visibility", json!({"visible": false}));
        }
        keys.exclusion(scene.exclusion(node).map_err(io::Error::other)?);
        entry["extras"] = keys.into_extras();

        let mut children = self.added_children.remove(&node).unwrap_or_default();
        children.extend(scene.children(node).map(|child| self.indices[&child]));
        children.reverse();
        entry["children"] = (!children.is_empty()).then_some(children).into();
        Ok(entry)
    }

    fn object(&mut self, node: NodeId, object: &Object, mut keys: Keys, entry: &mut Value) -> io::Result<Keys> {
        if !object.detail_levels.is_empty() {
            self.glb.warn("objects lose their levels of detail");
        }
        if object.drawn_by_host {
            self.glb.warn("objects that the host draws are saved as the parts that stand in for them");
        }
        let Some(mesh) = self.meshes.index(self.glb, self.scene, node, object)? else { return Ok(Keys::default()) };
        entry["mesh"] = mesh.into();
        keys.object(object);
        Ok(keys)
    }

    fn light(&mut self, node: NodeId, light: &Light, entry: &mut Value) -> io::Result<Keys> {
        let (scene, mut keys) = (self.scene, Keys::default());
        if let Some(punctual) = keys.light(light) {
            let index = self.glb.push(LIGHTS, punctual);
            self.glb.extend(entry, PUNCTUAL, json!({"light": index}));
        }
        if let Some(pattern) = scene.light_pattern(node) {
            self.patterns.add(pattern, &mut keys, self.glb)?;
        }
        keys.shadow(scene.shadow_settings(node));
        if scene.shadow_settings(node).camera.is_some() {
            self.glb.warn("lights lose their own shadow cameras");
        }
        keys.set_list("parameters", scene.light_parameters(node).iter().map(|value| value.to_array()).collect());
        let [mut scope, exclusion_scope] = [Listing::Scope, Listing::Exclusion].map(|list| {
            let listed = scene.listings(node).filter(|(_, listing)| *listing == list);
            Vec::from_iter(listed.filter_map(|(listed, _)| self.names.of(listed).map(String::from)))
        });
        if scope.is_empty() && scene.is_confined(node) {
            // All that it listed was removed, so it lights nothing.
            scope.push(self.add_named_child(node, json!({})));
        }
        keys.set_list("scope", scope);
        keys.set_list("exclusion_scope", exclusion_scope);
        if scene.lightmap().is_some_and(|lightmap| lightmap.light == node) && light.kind == LightKind::Directional {
            self.baked_light = entry["name"].as_str().map(String::from);
        }
        Ok(keys)
    }

    fn secondary_view(&mut self, view: &SecondaryView) -> Keys {
        let mut keys = Keys::default();
        let (key, value) = match view.kind {
            SecondaryKind::Mirror => ("mirror", Some(true.into())),
            SecondaryKind::Refraction => ("refraction", Some(true.into())),
            SecondaryKind::Portal { exit } => ("portal", self.names.of(exit).map(Value::from)),
            SecondaryKind::Widget { camera, projection, size } => {
                keys.set("widget_size", size);
                let is_written = self.cameras.get(&camera).is_some_and(|(_, written)| *written == projection);
                let holder = if is_written {
                    self.names.of(camera).map(String::from)
                } else {
                    self.camera(camera, projection, None)
                };
                ("widget", holder.map(Value::from))
            }
        };
        match value {
            Some(value) => keys.set(key, value),
            None => self.glb.warn("portals and screens with no exit or camera become plain surfaces"),
        }
        keys.set("tint", view.tint.to_array());
        keys
    }

    /// Puts a camera on `node`, or on a new child if it has one. Gives the name of whichever holds it.
    fn camera(&mut self, node: NodeId, projection: Projection, name: Option<&str>) -> Option<String> {
        if !self.scene.contains(node) {
            self.glb.warn("cameras on a removed node are left out");
            return None;
        }
        let index = self.glb.push("cameras", lens(projection, name));
        if self.cameras.entry(node).or_insert((index, projection)).0 == index {
            return self.names.of(node).map(String::from);
        }
        Some(self.add_named_child(node, json!({"camera": index})))
    }

    fn add_named_child(&mut self, parent: NodeId, mut entry: Value) -> String {
        let name = self.names.fresh(parent);
        entry["name"] = name.as_str().into();
        self.add_child(parent, entry);
        name
    }

    fn add_child(&mut self, parent: NodeId, entry: Value) {
        self.added_children.entry(parent).or_default().push(self.indices.len() + self.added.len());
        self.added.push(entry);
    }
}

fn matrix(transform: Transform) -> Value {
    DMat4::from(DAffine3::from(transform)).to_cols_array().into()
}

/// An entry of the file's `cameras`.
fn lens(projection: Projection, name: Option<&str>) -> Value {
    let (kind, lens) = match projection {
        Projection::Perspective { vertical_fov, near, far } => {
            ("perspective", json!({"yfov": vertical_fov, "znear": near, "zfar": far.is_finite().then_some(far)}))
        }
        Projection::Orthographic { height, near, far } => {
            ("orthographic", json!({"xmag": height / 2.0, "ymag": height / 2.0, "znear": near, "zfar": far}))
        }
        Projection::Matrix(matrix) => {
            // glTF has no such camera, so other programs get an ordinary one.
            let (mut entry, mut keys) = (lens(Projection::degrees(60.0), name), Keys::default());
            keys.set("projection", matrix.to_cols_array());
            entry["extras"] = keys.into_extras();
            return entry;
        }
    };
    json!({"name": name, "type": kind, kind: lens})
}
