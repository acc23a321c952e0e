//! The objects and lights that nodes carry.

use glam::Vec4;

use super::error::{require, require_bounded};
use super::{Aabb, Change, Light, NodeId, Object, Scene, SceneError, ShadowSettings, Transform};

/// The most custom parameters that one light takes.
const MAX_PARAMETERS: usize = 256;

/// What objects and lights use where they set no value of their own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SceneDefaults {
    /// Tested against a view's visibility mask and a light's caster mask. Default: all bits.
    pub visibility_flags: u32,
    /// Tested against a query's mask. Default: all bits.
    pub query_flags: u32,
    /// How far from the camera shadows are at full strength. Default: infinite, all that the view holds.
    pub shadow_far_distance: f32,
}

impl Default for SceneDefaults {
    fn default() -> Self {
        Self { visibility_flags: u32::MAX, query_flags: u32::MAX, shadow_far_distance: f32::INFINITY }
    }
}

impl Scene {
    /// Adds a node that carries `object`.
    pub fn add_object(
        &mut self,
        parent: Option<NodeId>,
        local: Transform,
        object: Object,
    ) -> Result<NodeId, SceneError> {
        self.check_object(&object, None)?;
        let node = self.add_node(parent, local)?;
        self.set_object(node, object)?;
        Ok(node)
    }

    /// Adds a node that carries `light`.
    pub fn add_light(&mut self, parent: Option<NodeId>, local: Transform, light: Light) -> Result<NodeId, SceneError> {
        light.check()?;
        let node = self.add_node(parent, local)?;
        self.set_light(node, light)?;
        Ok(node)
    }

    /// Gives `node` an object, in place of any that it had.
    pub fn set_object(&mut self, node: NodeId, object: Object) -> Result<(), SceneError> {
        self.check_object(&object, self.object(node))?;
        self.remove_object(node)?;
        self.assets.add_user(node, &object);
        self.nodes[node.0].object = Some(Box::new(object));
        self.changes.mark(Change::Object, node.slot());
        Ok(())
    }

    /// Changes some fields of a node's object.
    pub fn edit_object(&mut self, node: NodeId, edit: impl FnOnce(&mut Object)) -> Result<(), SceneError> {
        let mut object = self.node(node)?.object.as_deref().ok_or(SceneError::NoObject(node))?.clone();
        edit(&mut object);
        self.set_object(node, object)
    }

    /// Takes the object off `node`, which stays.
    pub fn remove_object(&mut self, node: NodeId) -> Result<Option<Object>, SceneError> {
        let object = self.node_mut(node)?.object.take();
        if let Some(object) = &object {
            self.assets.remove_user(node, object);
            self.changes.mark(Change::Object, node.slot());
        }
        Ok(object.map(|object| *object))
    }

    /// Gives `node` a light, in place of any that it had. Scope lists, shadow settings and a pattern are kept.
    pub fn set_light(&mut self, node: NodeId, light: Light) -> Result<(), SceneError> {
        light.check()?;
        match &mut self.node_mut(node)?.light {
            Some(old) => **old = light,
            empty => *empty = Some(Box::new(light)),
        }
        self.changes.mark(Change::Light, node.slot());
        Ok(())
    }

    /// Changes some fields of a node's light, its kind included.
    pub fn edit_light(&mut self, node: NodeId, edit: impl FnOnce(&mut Light)) -> Result<(), SceneError> {
        let mut light = *self.require_light(node)?;
        edit(&mut light);
        self.set_light(node, light)
    }

    /// Takes the light off `node`, with its scope lists, shadow settings, parameters and pattern. The node stays.
    pub fn remove_light(&mut self, node: NodeId) -> Result<Option<Light>, SceneError> {
        if self.node(node)?.light.is_none() {
            return Ok(None);
        }
        self.clear_scope(node)?;
        let entry = &mut self.nodes[node.0];
        if let Some(details) = &mut entry.details {
            (details.shadow, details.parameters, details.pattern) = Default::default();
        }
        Ok(entry.light.take().map(|light| *light))
    }

    /// Sets how a light's shadows are drawn, when [`Light::cast_shadows`] is on.
    pub fn set_shadow_settings(&mut self, light: NodeId, settings: ShadowSettings) -> Result<(), SceneError> {
        settings.check()?;
        self.require_light(light)?;
        self.details_mut(light)?.shadow = Some(settings);
        self.changes.mark(Change::Light, light.slot());
        Ok(())
    }

    /// Sets up to 256 values that shaders read with `light_parameter`. Lucerna gives them no meaning.
    pub fn set_light_parameters(&mut self, light: NodeId, parameters: &[Vec4]) -> Result<(), SceneError> {
        require(parameters.len() <= MAX_PARAMETERS, "the number of a light's parameters", "at most 256")?;
        require_bounded(bytemuck::cast_slice(parameters), "a light's parameter")?;
        self.require_light(light)?;
        self.details_mut(light)?.parameters = parameters.to_vec();
        self.changes.mark(Change::Light, light.slot());
        Ok(())
    }

    /// Sets the defaults, also for what exists already. Costs a walk over all nodes.
    pub fn set_defaults(&mut self, defaults: SceneDefaults) -> Result<(), SceneError> {
        require(defaults.shadow_far_distance > 0.0, "shadow_far_distance", "more than 0")?;
        self.defaults = defaults;
        for node in self.nodes().collect::<Vec<_>>() {
            self.mark_components(node.slot());
        }
        Ok(())
    }

    /// What objects and lights use where they set no value of their own.
    pub fn defaults(&self) -> &SceneDefaults {
        &self.defaults
    }

    /// The node's object, if it has one.
    pub fn object(&self, node: NodeId) -> Option<&Object> {
        self.node(node).ok()?.object.as_deref()
    }

    /// The node's light, if it has one.
    pub fn light(&self, node: NodeId) -> Option<&Light> {
        self.node(node).ok()?.light.as_deref()
    }

    /// Every object, shown or not. Costs a walk over all nodes.
    pub fn objects(&self) -> impl Iterator<Item = (NodeId, &Object)> {
        self.nodes.iter().filter_map(|(index, node)| Some((NodeId(index), node.object.as_deref()?)))
    }

    /// Every light, shown or not. Costs a walk over all nodes.
    pub fn lights(&self) -> impl Iterator<Item = (NodeId, &Light)> {
        self.nodes.iter().filter_map(|(index, node)| Some((NodeId(index), node.light.as_deref()?)))
    }

    /// The light's shadow settings; the defaults unless some were set.
    pub fn shadow_settings(&self, light: NodeId) -> &ShadowSettings {
        static DEFAULT: ShadowSettings = ShadowSettings::DEFAULT;
        self.details(light).and_then(|details| details.shadow.as_ref()).unwrap_or(&DEFAULT)
    }

    /// The light's own shadow far distance, or else the scene's.
    pub fn shadow_far_distance(&self, light: NodeId) -> f32 {
        self.shadow_settings(light).far_distance.unwrap_or(self.defaults.shadow_far_distance)
    }

    /// What [`set_light_parameters`](Self::set_light_parameters) set.
    pub fn light_parameters(&self, light: NodeId) -> &[Vec4] {
        self.details(light).map_or(&[], |details| &details.parameters)
    }

    /// The bounds of a node's object in the node's own space; empty if it has none. A pose's may be wider than needed.
    pub fn local_bounds(&self, node: NodeId) -> Aabb {
        self.bounds_in_pose(node, self.pose(node).as_ref())
    }

    /// [`local_bounds`](Self::local_bounds), with room for what vertex code can move.
    pub(crate) fn drawn_bounds(&self, node: NodeId) -> Aabb {
        let parts = self.object(node).into_iter().flat_map(Object::all_parts);
        let reaches = parts.filter_map(|part| Some(self.material(part.material)?.shaping_code()?.reach));
        self.local_bounds(node).grown(reaches.fold(0.0, f32::max))
    }

    /// The world bounds of a node's object; empty if it has none.
    pub fn object_bounds(&self, node: NodeId) -> Aabb {
        self.world_transform(node).map_or(Aabb::EMPTY, |world| self.local_bounds(node).transformed(&world))
    }

    /// The world bounds of all shown objects. Costs a walk over all nodes.
    pub fn bounds(&self) -> Aabb {
        let shown = self.objects().filter(|&(node, _)| self.is_shown(node));
        shown.map(|(node, _)| self.object_bounds(node)).fold(Aabb::EMPTY, Aabb::union)
    }

    /// Whether [`set_light`](Self::set_light) would take them.
    #[cfg(feature = "capi")]
    pub(crate) fn check_light(&self, node: NodeId, light: &Light) -> Result<(), SceneError> {
        light.check().and(self.node(node).map(drop))
    }

    pub(crate) fn require_light(&self, node: NodeId) -> Result<&Light, SceneError> {
        self.node(node)?.light.as_deref().ok_or(SceneError::NoLight(node))
    }

    /// Parts that `old` already had may have lost their assets since, which must not block other edits.
    pub(crate) fn check_object(&self, object: &Object, old: Option<&Object>) -> Result<(), SceneError> {
        object.check()?;
        let mut old_parts = old.into_iter().flat_map(Object::all_parts);
        for part in object.all_parts() {
            let old = old_parts.next();
            if old.is_none_or(|old| old.mesh != part.mesh) {
                self.mesh(part.mesh).ok_or(SceneError::StaleMesh(part.mesh))?;
            }
            if old.is_none_or(|old| old.material != part.material) {
                self.material(part.material).ok_or(SceneError::StaleMaterial(part.material))?;
            }
        }
        Ok(())
    }
}
