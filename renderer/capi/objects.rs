//! What nodes draw: parts, levels of detail, and the views that mirrors, portals and screens show.

use smallvec::SmallVec;

use super::camera::LucLens;
use super::lights::LucRules;
use super::nodes::edit_each;
use super::pointers::*;
use super::status::{LucStatus, Outcome, guard};
use super::values::{LucBool, LucBounds, LucMaterialId, LucMeshId, LucNode, LucScene};
use crate::scene::{DetailLevel, Object, Part, SecondaryKind, SecondaryView};

/// One mesh drawn with one material.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct LucPart {
    /// The triangles.
    pub mesh: LucMeshId,
    /// Their look.
    pub material: LucMaterialId,
}

/// What an object draws in place of its own parts while it is small on screen.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucDetailLevel {
    /// The meshes and their materials.
    pub parts: *const LucPart,
    /// How many there are.
    pub part_count: u32,
    /// It takes over once the diameter of the object's bounding sphere covers fewer pixels than this.
    pub below_pixels: f32,
}

/// Which view an object shows in place of its materials' emission. It costs a view of its part of the screen.
pub type LucSecondaryKind = u32;
/// None.
pub const LUC_SECONDARY_NONE: LucSecondaryKind = 0;
/// The reflection in the object's plane.
pub const LUC_SECONDARY_MIRROR: LucSecondaryKind = 1;
/// What lies behind the object's plane, as through water.
pub const LUC_SECONDARY_REFRACTION: LucSecondaryKind = 2;
/// That of a camera which stands to `secondary_node` as the viewer stands to the object's node.
pub const LUC_SECONDARY_PORTAL: LucSecondaryKind = 3;
/// That of a camera on `secondary_node`, laid on the mesh's first UV set.
pub const LUC_SECONDARY_WIDGET: LucSecondaryKind = 4;

/// What a node draws.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct LucObject {
    /// The struct's size in bytes.
    pub size: usize,
    /// The meshes and their materials. Default: none.
    pub parts: *const LucPart,
    /// How many there are.
    pub part_count: usize,
    /// Ever coarser stand-ins, with falling sizes. Default: none.
    pub detail_levels: *const LucDetailLevel,
    /// How many there are.
    pub detail_level_count: usize,
    /// A light reaches the object only if their masks share a bit. Default: all bits.
    pub light_mask: u32,
    /// Whether it casts shadows and blocks probes. Default: true.
    pub cast_shadows: LucBool,
    /// Whether shadows fall on it. Default: true.
    pub receive_shadows: LucBool,
    /// The render queue, 0 to 105. Where surfaces coincide, the higher queue shows. Default: 50.
    pub queue: u16,
    /// Orders objects within a queue in the same way. Default: 100.
    pub priority: u16,
    /// Who sees it.
    pub rules: LucRules,
    /// Default: none.
    pub secondary: LucSecondaryKind,
    /// Multiplies the secondary view's radiance. Default: white.
    pub secondary_tint: [f32; 3],
    /// A portal's exit, or a widget's camera. Once it is removed, the surface shows black.
    pub secondary_node: LucNode,
    /// How a widget's camera projects.
    pub widget_lens: LucLens,
    /// The most pixels of a widget's picture, across and down. Default: 512 by 512.
    pub widget_size: [u32; 2],
    /// Whether the host draws it, through `luc_renderer_set_host_draws`. Its parts then stand in for its bounds and
    /// for queries. Default: false.
    pub drawn_by_host: LucBool,
    /// Ignored.
    pub padding: u32,
}

impl Default for LucObject {
    fn default() -> Self {
        let object = Object::from_parts([]);
        Self {
            size: size_of::<Self>(),
            light_mask: object.light_mask,
            cast_shadows: object.cast_shadows.into(),
            receive_shadows: object.receive_shadows.into(),
            queue: object.queue.into(),
            priority: object.priority,
            secondary_tint: [1.0; 3],
            widget_lens: LucLens::default(),
            widget_size: [512; 2],
            ..zeroed()
        }
    }
}

versioned!(LucObject);

unsafe fn parts(parts: *const LucPart, count: usize) -> Outcome<SmallVec<[Part; 1]>> {
    let part = |part: &LucPart| Part { mesh: part.mesh.id(), material: part.material.id() };
    Ok(slice(parts, count, "parts")?.iter().map(part).collect())
}

impl LucObject {
    unsafe fn object(&self) -> Outcome<Object> {
        let mut object = Object::from_parts(parts(self.parts, self.part_count)?);
        for level in slice(self.detail_levels, self.detail_level_count, "detail_levels")? {
            let parts = parts(level.parts, level.part_count as usize)?;
            object.detail_levels.push(DetailLevel { below_pixels: level.below_pixels, parts });
        }
        (object.cast_shadows, object.receive_shadows) = (self.cast_shadows != 0, self.receive_shadows != 0);
        (object.queue, object.priority) = (self.queue.try_into().unwrap_or(u8::MAX), self.priority);
        (object.visibility_flags, object.query_flags) = (self.rules.visibility_flags(), self.rules.query_flags());
        (object.light_mask, object.limits) = (self.light_mask, self.rules.limits());
        object.drawn_by_host = self.drawn_by_host != 0;

        let node = self.secondary_node.id();
        let kinds = [
            None,
            Some(SecondaryKind::Mirror),
            Some(SecondaryKind::Refraction),
            Some(SecondaryKind::Portal { exit: node }),
            Some(SecondaryKind::Widget { camera: node, projection: self.widget_lens.into(), size: self.widget_size }),
        ];
        object.secondary = choose(self.secondary, &kinds, "kind of secondary view")?
            .map(|kind| Box::new(SecondaryView { kind, tint: self.secondary_tint.into() }));
        Ok(object)
    }
}

/// Sets a struct of `size` bytes to the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_object_init(object: *mut LucObject, size: usize) -> LucStatus {
    guard(|| init(object, size, Default::default()))
}

/// Gives each of `count` nodes the same object, in place of any that it had. A failure changes none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_nodes_set_object(
    scene: LucScene,
    nodes: *const LucNode,
    object: *const LucObject,
    count: usize,
) -> LucStatus {
    guard(|| {
        let (nodes, object) = (slice(nodes, count, "nodes")?, read_versioned(object, "object")?.object()?);
        scene.edit(|scene| {
            // A removed mesh passes on a node that has it already, and so the nodes may disagree.
            nodes.iter().try_for_each(|node| scene.check_object(&object, scene.object(node.id())))?;
            edit_each(scene, nodes, |scene, node| scene.set_object(node, object.clone()))
        })
    })
}

/// Takes any object off a node, which stays.
#[unsafe(no_mangle)]
pub extern "C" fn luc_node_remove_object(scene: LucScene, node: LucNode) -> LucStatus {
    guard(|| scene.edit(|scene| scene.remove_object(node.id()).map(drop)))
}

/// The world bounds of a node's object; empty if it has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn luc_node_get_bounds(scene: LucScene, node: LucNode, bounds: *mut LucBounds) -> LucStatus {
    guard(|| {
        scene.read(|scene| {
            scene.world_transform(node.id())?;
            Out::new(bounds, "bounds")?.put(scene.object_bounds(node.id()).into())
        })
    })
}
