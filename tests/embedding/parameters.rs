//! A light's custom parameters reach a host's shader.

use anyhow::Context;
use lucerna::ash::{self, vk};
use lucerna::glam::{Vec3, Vec4, vec4};
use lucerna::scene::{Light, NodeId, Scene, Transform};

use crate::host::Host;
use crate::support::Outcome;

const RESULT_BINDING: u32 = 100;
const SHADER: &str = r#"#version 460
#include "lights.glsl"
layout(push_constant) uniform constants { uint index, extra; };
WRITES(100, vec4, result);
void main() {
    result[gl_WorkGroupID.x] = light_parameter(index == NONE ? extra : lights[index].extra, gl_WorkGroupID.x);
}"#;

fn compile() -> Outcome<Vec<u32>> {
    let mut options = shaderc::CompileOptions::new()?;
    options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_2 as u32);
    options.set_include_callback(|name, _, _, _| {
        let content = lucerna::glsl_include(name).ok_or("no such file")?.into();
        Ok(shaderc::ResolvedInclude { resolved_name: name.into(), content })
    });
    let (compiler, kind) = (shaderc::Compiler::new()?, shaderc::ShaderKind::Compute);
    Ok(compiler.compile_into_spirv(SHADER, kind, "host.comp", "main", Some(&options))?.as_binary().to_vec())
}

/// The first three parameters of a light, as the shader reads them.
fn read_parameters(host: &mut Host, scene: &Scene, light: NodeId) -> Outcome<[Vec4; 3]> {
    let (vulkan, commands, code) = (host.vulkan.clone(), host.commands, compile()?);
    let (lent, compute) = (vulkan.host_device(), vk::ShaderStageFlags::COMPUTE);
    let (device, push) = (lent.device, ash::khr::push_descriptor::Device::new(lent.instance, lent.device));
    let (kind, bind_point) = (vk::DescriptorType::STORAGE_BUFFER, vk::PipelineBindPoint::COMPUTE);
    // SAFETY: each object is made as the specification asks, and destroyed once the frame has finished.
    unsafe {
        let info = vk::BufferCreateInfo::default().size(48).usage(vk::BufferUsageFlags::STORAGE_BUFFER);
        let buffer = device.create_buffer(&info, None)?;
        let needs = device.get_buffer_memory_requirements(buffer);
        let types = lent.instance.get_physical_device_memory_properties(lent.physical_device).memory_types;
        let mappable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let fits =
            |&i: &u32| needs.memory_type_bits & 1 << i != 0 && types[i as usize].property_flags.contains(mappable);
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
        let memory = device.allocate_memory(&info.memory_type_index((0..32).find(fits).context("memory")?), None)?;
        device.bind_buffer_memory(buffer, memory, 0)?;
        let module = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)?;
        let (mut set, mut layout, mut pipeline) = Default::default();

        host.frame(scene, |frame| {
            let result = (RESULT_BINDING, vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE });
            let buffers: Vec<_> = frame.light_buffers().chain([result]).collect();
            let location = frame.light_location(light).context("the light is shown")?;
            let finished = frame.finish();

            let binding = vk::DescriptorSetLayoutBinding::default().descriptor_type(kind).descriptor_count(1);
            let bindings: Vec<_> =
                buffers.iter().map(|&(number, _)| binding.binding(number).stage_flags(compute)).collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let pushed = vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR;
            set = device.create_descriptor_set_layout(&info.flags(pushed), None)?;
            let (sets, constants) = ([set], [vk::PushConstantRange::default().stage_flags(compute).size(8)]);
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&constants);
            layout = device.create_pipeline_layout(&info, None)?;
            let stage = vk::PipelineShaderStageCreateInfo::default().stage(compute).module(module).name(c"main");
            let info = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout)];
            pipeline = device.create_compute_pipelines(Default::default(), &info, None).map_err(|(_, error)| error)?[0];

            let write = vk::WriteDescriptorSet::default().descriptor_type(kind);
            let writes =
                buffers.iter().map(|(number, info)| write.dst_binding(*number).buffer_info(std::slice::from_ref(info)));
            push.cmd_push_descriptor_set(commands, bind_point, layout, 0, &writes.collect::<Vec<_>>());
            let constants = [location.index.unwrap_or(u32::MAX), location.extra];
            device.cmd_push_constants(commands, layout, compute, 0, bytemuck::bytes_of(&constants));
            device.cmd_bind_pipeline(commands, bind_point, pipeline);
            device.cmd_dispatch(commands, 3, 1, 1);
            let to_host = [vk::MemoryBarrier2::default()
                .src_stage_mask(vk::PipelineStageFlags2::COMPUTE_SHADER)
                .src_access_mask(vk::AccessFlags2::SHADER_WRITE)
                .dst_stage_mask(vk::PipelineStageFlags2::HOST)
                .dst_access_mask(vk::AccessFlags2::HOST_READ)];
            device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().memory_barriers(&to_host));
            Ok(finished)
        })?;

        let values = device.map_memory(memory, 0, 48, Default::default())?.cast::<[Vec4; 3]>().read_unaligned();
        device.destroy_pipeline(pipeline, None);
        device.destroy_pipeline_layout(layout, None);
        device.destroy_descriptor_set_layout(set, None);
        device.destroy_shader_module(module, None);
        device.destroy_buffer(buffer, None);
        device.free_memory(memory, None);
        Ok(values)
    }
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
