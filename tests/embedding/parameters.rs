//! A light's custom parameters reach a host's shader.

use anyhow::Context;
use lucerna::glam::{DVec3, Vec3, Vec4, vec4};
use lucerna::scene::{Light, NodeId, Scene, Transform};

use crate::host::Host;
use crate::pipelines::Kit;
use crate::support::{Outcome, look};

const SHADER: &str = "layout(push_constant) uniform constants { uint index, extra; };
void main() {
    results[gl_WorkGroupID.x] = light_parameter(index == NONE ? extra : lights[index].extra, gl_WorkGroupID.x);
}";

/// The first three parameters of a light, as the shader reads them.
fn read_parameters(host: &mut Host, scene: &Scene, light: NodeId) -> Outcome<Vec<Vec4>> {
    let (mut kit, commands) = (Kit::new(&host.vulkan)?, host.commands);
    let pipeline = kit.compute(SHADER)?;
    host.frame(scene, |mut frame| {
        frame.begin_view(&mut look([1, 1], DVec3::Z, DVec3::ZERO))?;
        let location = frame.light_location(light).context("the light is shown")?;
        kit.dispatch(commands, &frame, pipeline, &[location.index.unwrap_or(u32::MAX), location.extra], [3, 1]);
        Ok(frame.finish())
    })?;
    kit.results(3)
}

#[test]
fn of_local_and_global_lights_with_scopes_and_after_edits() -> Outcome {
    let (mut host, mut scene) = (Host::new()?, Scene::new());
    let room = scene.add_node(None, Transform::IDENTITY)?;
    let [first, second] = [vec4(1.0, -2.0, 3.5, 1e9), vec4(0.25, 0.0, -7.0, 8.0)];
    for light in [Light::point(Vec3::ONE, 1.0, 5.0), Light::directional(Vec3::ONE, 1.0)] {
        let node = scene.add_light(None, Transform::IDENTITY, light)?;
        assert_eq!(read_parameters(&mut host, &scene, node)?, [Vec4::ZERO; 3]);
        scene.set_light_parameters(node, &[first, second])?;
        assert_eq!(read_parameters(&mut host, &scene, node)?, [first, second, Vec4::ZERO]);
        scene.add_to_scope(node, room)?;
        scene.set_light_parameters(node, &[second])?;
        assert_eq!(read_parameters(&mut host, &scene, node)?, [second, Vec4::ZERO, Vec4::ZERO]);
    }
    Ok(())
}
