//! The host draws its own geometry into the G-buffer and the shadow maps.

use std::cell::Cell;

use lucerna::ash::vk;
use lucerna::glam::{Quat, Vec3, vec3};
use lucerna::scene::{Light, Object, SecondaryKind, Transform};
use lucerna::{HostDraw, HostPass};

use crate::host::Host;
use crate::pipelines::{Kit, Raster};
use crate::stages::yard;
use crate::support::shapes::{ground, quad};
use crate::support::*;

const CONSTANTS: &str = "layout(push_constant) uniform constants { mat4 clip_from_local; vec3 normal; uint surface; };";
/// The same square as `ground(2.0, 2.0)`.
const VERTEX: &str = "void main() {
    gl_Position = clip_from_local * vec4(2 * (gl_VertexIndex >> 1) - 1, 0.0, 2 * (gl_VertexIndex & 1) - 1, 1.0);
}";
const FRAGMENT: &str = "layout(location = 0) out uvec4 stored;
void main() {
    if (!gl_FrontFacing) discard;
    stored = pack_gbuffer(Fragment(vec3(0.2, 0.9, 0.4), normal, normal, 0.0, 1.0, 1.0, surface));
}";

#[test]
fn it_is_lit_shadowed_mirrored_and_cached_like_any_object() -> Outcome {
    let ((mut stage, mut view), mut host) = (yard()?, Host::new()?);
    view.size = [160, 112];
    let model =
        Object { drawn_by_host: true, light_mask: 1, ..stage.model(ground(2.0, 2.0), matte(vec3(0.2, 0.9, 0.4)))? };
    let tilted = Transform::at(0.5, 1.6, -0.5).rotated(Quat::from_rotation_z(0.3));
    let node = stage.add_object(None, tilted, model.clone())?;
    stage.add_object(None, Transform::at(0.0, -50.0, 500.0), Object { cast_shadows: false, ..model })?;
    stage.lamp(Light { light_mask: 2, ..Light::point(Vec3::X, 3.0, 4.0) }, Transform::at(0.5, 3.0, 0.0))?;
    let mirror = stage.model(quad(6.0, 3.0), matte(Vec3::ZERO))?;
    let mirror = Object { secondary: SecondaryKind::Mirror.into(), cast_shadows: false, ..mirror };
    stage.add_object(None, Transform::at(0.0, 1.5, -2.2), mirror)?;

    let (mut kit, commands) = (Kit::new(&host.vulkan)?, host.commands);
    let (vertex, fragment) = (&format!("{CONSTANTS}{VERTEX}"), &format!("{CONSTANTS}{FRAGMENT}"));
    let caster = |clamps_depth| Raster { vertex, fragment: None, writes_depth: true, clamps_depth };
    let casters = [kit.graphics(&caster(false))?, kit.graphics(&caster(true))?];
    let surface =
        kit.graphics(&Raster { fragment: Some((fragment, vk::Format::R32G32B32A32_UINT)), ..caster(false) })?;
    let shadow_draws = Cell::new(0);
    let draw = |draw: &HostDraw| {
        assert_eq!(draw.node, node);
        let normal = draw.relative_from_local.transform_vector3(Vec3::Y).to_array();
        let floats = draw.clip_from_local.to_cols_array().into_iter().chain(normal);
        let constants: Vec<u32> = floats.map(f32::to_bits).chain([draw.surface]).collect();
        let pipeline = match draw.pass {
            HostPass::GBuffer => surface,
            HostPass::Shadow { clamp_depth } => casters[usize::from(clamp_depth)],
        };
        shadow_draws.update(|count| count + u32::from(pipeline != surface));
        kit.draw_quad(draw.commands, pipeline, &constants, draw.front_face);
    };

    let flipped = Transform::at(1.0, 1.2, -0.6).scaled(vec3(-1.0, 1.0, 1.0));
    for (case, place, redraws) in [("new", tilted, true), ("still", tilted, false), ("moved", flipped, true)] {
        stage.set_transform(node, place)?;
        host.frame(&stage, |frame| {
            let mut frame = frame.with_host_draws(&draw);
            frame.render(&mut view)?;
            kit.copy_hdr(commands, &frame, view.size);
            Ok(frame.finish())
        })?;
        Reference::new(&stage, &view).assert_matches(case, &kit.picture(view.size)?).assert_shadowed(200);
        assert_eq!(shadow_draws.take() > 0, redraws, "{case}");
    }
    Ok(())
}
