//! What a host's own shaders need to read the scene's lights.

use ash::vk;

use crate::Frame;
use crate::scene::NodeId;

/// The source of `lights.glsl`, or of a file that it includes, for a shader compiler's include callback.
pub fn glsl_include(name: &str) -> Option<&'static str> {
    Some(match name {
        "lights.glsl" => include_str!("../shaders-glsl/include/lights.glsl"),
        "common.glsl" => include_str!("../shaders-glsl/include/common.glsl"),
        "layout.glsl" => include_str!(concat!(env!("OUT_DIR"), "/layout.glsl")),
        _ => return None,
    })
}

/// Where shaders find one light. It can change whenever the light is edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LightLocation {
    /// Its index in `lights`, `light_positions` and `light_axes`. A directional or ambient light has none.
    pub index: Option<u32>,
    /// What `light_parameter` takes.
    pub extra: u32,
}

impl Frame<'_> {
    /// The storage buffers that `lights.glsl` declares in set 0, each with its binding.
    ///
    /// Commands that follow [`finish`](Self::finish) in this frame's submission can read them with no barrier.
    pub fn light_buffers(&self) -> impl Iterator<Item = (u32, vk::DescriptorBufferInfo)> + use<> {
        self.renderer.resident.light_buffers().into_iter().map(|(binding, slice)| (binding, slice.descriptor()))
    }

    /// Where a node's light is in those buffers, if it has one and is shown.
    pub fn light_location(&self, node: NodeId) -> Option<LightLocation> {
        let lights = Some(&self.renderer.resident.lights).filter(|_| self.scene.contains(node))?;
        let index = lights.index(node.slot());
        let record = index.map(|index| lights.records.get(index));
        Some(LightLocation {
            index,
            extra: record.or(lights.globals.get(&node.slot()).map(|global| &global.record))?.extra,
        })
    }
}
