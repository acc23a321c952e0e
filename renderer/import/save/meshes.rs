//! Writes the parts of objects as glTF meshes.

use std::collections::HashMap;
use std::io;

use bytemuck::Pod;
use serde_json::{Value, json};

use super::glb::Glb;
use super::materials::Materials;
use crate::scene::{MaterialId, Mesh, MeshId, NodeId, Object, Scene, Topology};

pub(super) const ONLY_THE_POSE: &str = "animations, skins and morph targets are saved as the pose that they are in";

const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;

/// A mesh, and the node whose pose it is in.
type Shape = (MeshId, Option<NodeId>);

#[derive(Default)]
pub(super) struct Meshes {
    /// The index in the file of each list of parts.
    meshes: HashMap<Vec<(Shape, MaterialId)>, usize>,
    /// Each mesh as a primitive with no material.
    primitives: HashMap<Shape, Value>,
    materials: Materials,
}

impl Meshes {
    /// `None` if the object draws nothing.
    pub fn index(&mut self, glb: &mut Glb, scene: &Scene, node: NodeId, object: &Object) -> io::Result<Option<usize>> {
        let drawn = object.parts.iter().filter_map(|part| Some((part, scene.mesh(part.mesh)?)));
        if drawn.clone().any(|(_, mesh)| mesh.is_external()) {
            glb.warn("external meshes, whose vertices are in the host's buffers, are left out");
        }
        let drawn = drawn.filter(|(_, mesh)| !mesh.is_external() && !mesh.drawn_indices().is_empty());
        let shape = |id, mesh: &Mesh| (id, (mesh.rig.is_some() && scene.is_posed(node)).then_some(node));
        let key: Vec<_> = drawn.clone().map(|(part, mesh)| (shape(part.mesh, mesh), part.material)).collect();
        if !key.is_empty() && !self.meshes.contains_key(&key) {
            let mut primitives = Vec::new();
            for (part, mesh) in drawn {
                if mesh.rig.is_some() {
                    glb.warn(ONLY_THE_POSE);
                }
                let posed = || primitive(glb, scene.posed_mesh(node, part.mesh).as_ref().unwrap_or(mesh));
                let mut entry = self.primitives.entry(shape(part.mesh, mesh)).or_insert_with(posed).clone();
                entry["material"] = self.materials.index(glb, scene, part.material)?.into();
                primitives.push(entry);
            }
            self.meshes.insert(key.clone(), glb.push("meshes", json!({"primitives": primitives})));
        }
        Ok(self.meshes.get(&key).copied())
    }
}

fn primitive(glb: &mut Glb, mesh: &Mesh) -> Value {
    let (mut data, bounds) = (mesh.to_data(), mesh.bounds());
    if data.uvs[0].is_empty() {
        // glTF's sets have no gaps.
        data.uvs[0].resize(data.uvs[1].len(), Default::default());
    }
    let indices = glb.view(&data.indices, Some(INDICES));
    let indices =
        json!({"bufferView": indices, "componentType": UNSIGNED_INT, "type": "SCALAR", "count": data.indices.len()});
    let attributes = json!({
        "POSITION": attribute(glb, &data.positions, json!({"min": bounds.min.to_array(), "max": bounds.max.to_array()})),
        "NORMAL": attribute(glb, &data.normals, Value::Null),
        "TANGENT": attribute(glb, &data.tangents, Value::Null),
        "TEXCOORD_0": attribute(glb, &data.uvs[0], Value::Null),
        "TEXCOORD_1": attribute(glb, &data.uvs[1], Value::Null),
        "COLOR_0": attribute(glb, &data.colors, Value::Null),
    });
    let mode = match data.topology {
        Topology::Points => 0,
        Topology::Lines => 1,
        Topology::Triangles => 4,
    };
    json!({"attributes": attributes, "indices": glb.push("accessors", indices), "mode": mode})
}

/// Completes `accessor` for vectors of floats, and adds it, unless there are none.
fn attribute<T: Pod>(glb: &mut Glb, vectors: &[T], mut accessor: Value) -> Option<usize> {
    vectors.first()?;
    accessor["bufferView"] = glb.view(vectors, Some(VERTICES)).into();
    accessor["componentType"] = FLOAT.into();
    accessor["type"] = format!("VEC{}", size_of::<T>() / size_of::<f32>()).into();
    accessor["count"] = vectors.len().into();
    Some(glb.push("accessors", accessor))
}
