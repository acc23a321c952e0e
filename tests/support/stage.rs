//! A scene to test, and short ways to fill and view it.

use std::collections::HashMap;
use std::ops::{Deref, DerefMut};

use lucerna::View;
use lucerna::glam::{DVec3, Vec3};
use lucerna::scene::{
    Camera, Light, Material, Mesh, MeshData, MeshId, NodeId, Object, Projection, Scene, SceneError, Transform,
};

/// A [`Scene`] that keeps each mesh's vertices as they were given, so the reference does not depend on their packing.
#[derive(Default)]
pub struct Stage {
    scene: Scene,
    pub(super) shapes: HashMap<MeshId, MeshData>,
}

impl Stage {
    pub fn add_mesh(&mut self, shape: MeshData) -> Result<MeshId, SceneError> {
        let id = self.scene.add_mesh(Mesh::new(shape.clone())?);
        self.shapes.insert(id, shape);
        Ok(id)
    }

    pub fn replace_mesh(&mut self, id: MeshId, shape: MeshData) -> Result<(), SceneError> {
        self.scene.replace_mesh(id, Mesh::new(shape.clone())?)?;
        self.shapes.insert(id, shape);
        Ok(())
    }

    /// An object with a new mesh and a new material, for any number of nodes.
    pub fn model(&mut self, shape: MeshData, material: Material) -> Result<Object, SceneError> {
        Ok(Object::new(self.add_mesh(shape)?, self.add_material(material)?))
    }

    /// Adds a root node with a new mesh and a new material.
    pub fn put(&mut self, shape: MeshData, material: Material, place: Transform) -> Result<NodeId, SceneError> {
        let object = self.model(shape, material)?;
        self.add_object(None, place, object)
    }

    /// Adds a root node with a light.
    pub fn lamp(&mut self, light: Light, place: Transform) -> Result<NodeId, SceneError> {
        self.add_light(None, place, light)
    }

    /// Adds a white sun that casts shadows.
    pub fn sun(&mut self, direction: Vec3) -> Result<NodeId, SceneError> {
        self.lamp(Light::directional(Vec3::ONE, 1.0), Transform::IDENTITY.facing(direction))
    }
}

impl Deref for Stage {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        &self.scene
    }
}

impl DerefMut for Stage {
    fn deref_mut(&mut self) -> &mut Scene {
        &mut self.scene
    }
}

/// A classic material with no highlight.
pub fn matte(color: Vec3) -> Material {
    Material::classic(color, Vec3::ZERO, 0.0)
}

/// A view with a vertical angle of 50°.
pub fn look(size: [u32; 2], from: DVec3, to: DVec3) -> View {
    View::new(size, Camera::new(Transform::from_translation(from).looking_at(to), Projection::degrees(50.0)))
}

/// A view with the same settings and no history.
pub fn fresh_copy(view: &View) -> View {
    let mut copy = View::new(view.size, view.camera);
    (copy.perspective, copy.visibility_mask, copy.queues) = (view.perspective, view.visibility_mask, view.queues);
    (copy.jitter, copy.exposure, copy.tone_map) = (view.jitter, view.exposure, view.tone_map);
    copy.secondary_depth = view.secondary_depth;
    copy
}
