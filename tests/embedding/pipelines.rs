//! A host's own pipelines, which include `lucerna.glsl` and can write results for the test to read.

use std::sync::Arc;

use anyhow::Context;
use lucerna::ash::{self, vk};
use lucerna::glam::{Vec3, Vec4};
use lucerna::host::Vulkan;
use lucerna::{Frame, Resource};

use crate::support::{Outcome, Picture};

const RESULTS: usize = 1 << 16;
const PRELUDE: &str = r#"#version 460
#extension GL_EXT_samplerless_texture_functions : require
#include "lucerna.glsl"
WRITES(100, vec4, results);
layout(binding = 101) uniform texture2D hdr;
"#;
const COPY_HDR: &str = "void main() { results[gl_WorkGroupID.y * view.size.x + gl_WorkGroupID.x] = texelFetch(hdr, ivec2(gl_WorkGroupID), 0); }";

/// The state of a graphics pipeline, which has no vertex buffers and culls nothing.
pub struct Raster<'a> {
    pub vertex: &'a str,
    pub fragment: Option<(&'a str, vk::Format)>,
    pub writes_depth: bool,
    pub clamps_depth: bool,
}

pub struct Kit {
    vulkan: Arc<Vulkan>,
    push: ash::khr::push_descriptor::Device,
    set: vk::DescriptorSetLayout,
    layout: vk::PipelineLayout,
    buffer: vk::Buffer,
    memory: vk::DeviceMemory,
    modules: Vec<vk::ShaderModule>,
    pipelines: Vec<vk::Pipeline>,
}

impl Kit {
    pub fn new(vulkan: &Arc<Vulkan>) -> Outcome<Self> {
        let (lent, all) = (vulkan.host_device(), vk::ShaderStageFlags::ALL);
        let own = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(all);
        let mut bindings = lucerna::host_bindings().to_vec();
        bindings.push(own.binding(100).descriptor_type(vk::DescriptorType::STORAGE_BUFFER));
        bindings.push(own.binding(101).descriptor_type(vk::DescriptorType::SAMPLED_IMAGE));
        // SAFETY: each object is made as the specification asks.
        let mut kit = unsafe {
            let info = vk::BufferCreateInfo::default().size(16 * RESULTS as u64);
            let buffer = lent.device.create_buffer(&info.usage(vk::BufferUsageFlags::STORAGE_BUFFER), None)?;
            let needs = lent.device.get_buffer_memory_requirements(buffer);
            let types = lent.instance.get_physical_device_memory_properties(lent.physical_device).memory_types;
            let mappable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            let fits =
                |&i: &u32| needs.memory_type_bits & 1 << i != 0 && types[i as usize].property_flags.contains(mappable);
            let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
            let memory =
                lent.device.allocate_memory(&info.memory_type_index((0..32).find(fits).context("memory")?), None)?;
            lent.device.bind_buffer_memory(buffer, memory, 0)?;
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let set = lent.device.create_descriptor_set_layout(
                &info.flags(vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR),
                None,
            )?;
            let (sets, constants) = ([set], [vk::PushConstantRange::default().stage_flags(all).size(128)]);
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&constants);
            let layout = lent.device.create_pipeline_layout(&info, None)?;
            let push = ash::khr::push_descriptor::Device::new(lent.instance, lent.device);
            Self {
                vulkan: vulkan.clone(),
                push,
                set,
                layout,
                buffer,
                memory,
                modules: Vec::new(),
                pipelines: Vec::new(),
            }
        };
        kit.compute(COPY_HDR)?;
        Ok(kit)
    }

    fn device(&self) -> &ash::Device {
        self.vulkan.host_device().device
    }

    fn stage(
        &mut self,
        stage: vk::ShaderStageFlags,
        source: &str,
    ) -> Outcome<vk::PipelineShaderStageCreateInfo<'static>> {
        let mut options = shaderc::CompileOptions::new()?;
        options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_2 as u32);
        // It drops the bindings that a shader does not use.
        options.set_optimization_level(shaderc::OptimizationLevel::Performance);
        options.set_include_callback(|name, _, _, _| {
            let content = lucerna::glsl_include(name).ok_or("no such file")?.into();
            Ok(shaderc::ResolvedInclude { resolved_name: name.into(), content })
        });
        let kind = match stage {
            vk::ShaderStageFlags::VERTEX => shaderc::ShaderKind::Vertex,
            vk::ShaderStageFlags::FRAGMENT => shaderc::ShaderKind::Fragment,
            _ => shaderc::ShaderKind::Compute,
        };
        let text = format!("{PRELUDE}{source}");
        let code = shaderc::Compiler::new()?.compile_into_spirv(&text, kind, "host", "main", Some(&options))?;
        // SAFETY: shaderc made the code.
        let module = unsafe {
            self.device().create_shader_module(&vk::ShaderModuleCreateInfo::default().code(code.as_binary()), None)
        }?;
        self.modules.push(module);
        Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
    }

    pub fn compute(&mut self, source: &str) -> Outcome<vk::Pipeline> {
        let stage = self.stage(vk::ShaderStageFlags::COMPUTE, source)?;
        let info = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout)];
        // SAFETY: the layout has the shader's bindings.
        let made = unsafe { self.device().create_compute_pipelines(Default::default(), &info, None) };
        self.pipelines.extend(made.map_err(|(_, error)| error)?);
        Ok(self.pipelines[self.pipelines.len() - 1])
    }

    pub fn graphics(&mut self, raster: &Raster) -> Outcome<vk::Pipeline> {
        let mut stages = vec![self.stage(vk::ShaderStageFlags::VERTEX, raster.vertex)?];
        stages
            .extend(raster.fragment.map(|(source, _)| self.stage(vk::ShaderStageFlags::FRAGMENT, source)).transpose()?);
        let colors: Vec<_> = raster.fragment.iter().map(|&(_, format)| format).collect();
        let blends = vec![
            vk::PipelineColorBlendAttachmentState::default()
                .color_write_mask(vk::ColorComponentFlags::RGBA);
            colors.len()
        ];
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_STRIP);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let rasterization =
            vk::PipelineRasterizationStateCreateInfo::default().depth_clamp_enable(raster.clamps_depth).line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(raster.writes_depth)
            .depth_compare_op(vk::CompareOp::GREATER_OR_EQUAL);
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let dynamic = [vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR, vk::DynamicState::FRONT_FACE];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&colors)
            .depth_attachment_format(vk::Format::D32_SFLOAT);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(self.layout)
            .push_next(&mut formats);
        // SAFETY: the layout has the shaders' bindings, and each state outlives the call.
        let made = unsafe { self.device().create_graphics_pipelines(Default::default(), &[info], None) };
        self.pipelines.extend(made.map_err(|(_, error)| error)?);
        Ok(self.pipelines[self.pipelines.len() - 1])
    }

    /// Gives later shaders the frame's resources, and the results.
    pub fn bind(&self, commands: vk::CommandBuffer, point: vk::PipelineBindPoint, frame: &Frame) {
        let results = [vk::DescriptorBufferInfo { buffer: self.buffer, offset: 0, range: vk::WHOLE_SIZE }];
        let hdr = frame.image(Resource::Hdr).filter(|_| point == vk::PipelineBindPoint::COMPUTE);
        let hdr = hdr.map(|hdr| [vk::DescriptorImageInfo::default().image_view(hdr.view).image_layout(hdr.layout)]);
        let own = |binding, kind| vk::WriteDescriptorSet::default().dst_binding(binding).descriptor_type(kind);
        let mut writes: Vec<_> = frame.descriptor_writes().collect();
        writes.push(own(100, vk::DescriptorType::STORAGE_BUFFER).buffer_info(&results));
        writes.extend(hdr.as_ref().map(|hdr| own(101, vk::DescriptorType::SAMPLED_IMAGE).image_info(hdr)));
        // SAFETY: the writes follow the layout.
        unsafe { self.push.cmd_push_descriptor_set(commands, point, self.layout, 0, &writes) };
    }

    pub fn dispatch(
        &self,
        commands: vk::CommandBuffer,
        frame: &Frame,
        pipeline: vk::Pipeline,
        constants: &[u32],
        [x, y]: [u32; 2],
    ) {
        self.bind(commands, vk::PipelineBindPoint::COMPUTE, frame);
        self.start(commands, vk::PipelineBindPoint::COMPUTE, pipeline, constants);
        // SAFETY: a compute pipeline is bound. The frame's end makes its writes visible to the CPU.
        unsafe { self.device().cmd_dispatch(commands, x, y, 1) };
    }

    /// Draws four vertices as a strip.
    pub fn draw_quad(
        &self,
        commands: vk::CommandBuffer,
        pipeline: vk::Pipeline,
        constants: &[u32],
        front: vk::FrontFace,
    ) {
        self.start(commands, vk::PipelineBindPoint::GRAPHICS, pipeline, constants);
        // SAFETY: it is in a render pass that suits the pipeline.
        unsafe {
            self.device().cmd_set_front_face(commands, front);
            self.device().cmd_draw(commands, 4, 1, 0, 0);
        }
    }

    fn start(
        &self,
        commands: vk::CommandBuffer,
        point: vk::PipelineBindPoint,
        pipeline: vk::Pipeline,
        constants: &[u32],
    ) {
        // SAFETY: the pipeline has this layout.
        unsafe {
            self.device().cmd_bind_pipeline(commands, point, pipeline);
            self.device().cmd_push_constants(
                commands,
                self.layout,
                vk::ShaderStageFlags::ALL,
                0,
                bytemuck::cast_slice(constants),
            );
        }
    }

    /// Copies the view's HDR image to the results.
    pub fn copy_hdr(&self, commands: vk::CommandBuffer, frame: &Frame, size: [u32; 2]) {
        self.dispatch(commands, frame, self.pipelines[0], &[0], size);
    }

    /// The first results of a frame that has finished.
    pub fn results(&self, count: u32) -> Outcome<Vec<Vec4>> {
        assert!(count as usize <= RESULTS);
        // SAFETY: the memory is mappable, aligned and that large.
        unsafe {
            let mapped = self.device().map_memory(self.memory, 0, vk::WHOLE_SIZE, Default::default())?;
            let values = std::slice::from_raw_parts(mapped.cast(), count as usize).to_vec();
            self.device().unmap_memory(self.memory);
            Ok(values)
        }
    }

    pub fn picture(&self, size: [u32; 2]) -> Outcome<Picture> {
        let pixels: Vec<Vec3> = self.results(size[0] * size[1])?.into_iter().map(Vec4::truncate).collect();
        Ok(Picture { size, pixels })
    }
}

impl Drop for Kit {
    fn drop(&mut self) {
        let device = self.device();
        // SAFETY: no frame is in flight.
        unsafe {
            self.pipelines.iter().for_each(|&pipeline| device.destroy_pipeline(pipeline, None));
            self.modules.iter().for_each(|&module| device.destroy_shader_module(module, None));
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_set_layout(self.set, None);
            device.destroy_buffer(self.buffer, None);
            device.free_memory(self.memory, None);
        }
    }
}
