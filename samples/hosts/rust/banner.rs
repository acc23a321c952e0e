//! The engine's own pass: a banner in Lucerna's HDR image, tested against its depth.

use anyhow::Result;
use lucerna::Frame;
use lucerna::ash::{self, khr, vk};
use lucerna::glam::Mat4;

use crate::engine::Engine;

pub struct Banner<'a> {
    device: &'a ash::Device,
    push: khr::push_descriptor::Device,
    set: vk::DescriptorSetLayout,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
}

unsafe fn module(device: &ash::Device, source: &str, kind: shaderc::ShaderKind) -> Result<vk::ShaderModule> {
    let mut options = shaderc::CompileOptions::new()?;
    options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_2 as u32);
    options.set_include_callback(|name, _, _, _| {
        let content = lucerna::glsl_include(name).ok_or("no such include")?.into();
        Ok(shaderc::ResolvedInclude { resolved_name: name.into(), content })
    });
    let code = shaderc::Compiler::new()?.compile_into_spirv(source, kind, "banner", "main", Some(&options))?;
    Ok(device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(code.as_binary()), None)?)
}

impl<'a> Banner<'a> {
    pub unsafe fn new(engine: &'a Engine) -> Result<Self> {
        let device = &engine.device;
        let set = vk::DescriptorSetLayoutCreateInfo::default()
            .flags(vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR)
            .bindings(lucerna::host_bindings());
        let sets = [device.create_descriptor_set_layout(&set, None)?];
        let constants = [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::VERTEX).size(64)];
        let layout = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&constants);
        let layout = device.create_pipeline_layout(&layout, None)?;

        let stages = [
            (
                vk::ShaderStageFlags::VERTEX,
                module(device, include_str!("../banner.vert"), shaderc::ShaderKind::Vertex)?,
            ),
            (
                vk::ShaderStageFlags::FRAGMENT,
                module(device, include_str!("../banner.frag"), shaderc::ShaderKind::Fragment)?,
            ),
        ]
        .map(|(stage, module)| vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"));
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let strip = vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_STRIP);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_compare_op(vk::CompareOp::GREATER);
        let writes = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&writes);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&[vk::Format::R16G16B16A16_SFLOAT])
            .depth_attachment_format(vk::Format::D32_SFLOAT);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&strip)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout)
            .push_next(&mut formats);
        let built = device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
        stages.iter().for_each(|stage| device.destroy_shader_module(stage.module, None));
        let push = khr::push_descriptor::Device::new(&engine.instance, device);
        Ok(Self { device, push, set: sets[0], layout, pipeline: built.map_err(|(_, error)| error)?[0] })
    }

    pub unsafe fn draw(&self, commands: vk::CommandBuffer, frame: &Frame, clip_from_banner: Mat4) {
        let (point, writes) = (vk::PipelineBindPoint::GRAPHICS, frame.descriptor_writes().collect::<Vec<_>>());
        self.device.cmd_bind_pipeline(commands, point, self.pipeline);
        self.push.cmd_push_descriptor_set(commands, point, self.layout, 0, &writes);
        let constants = bytemuck::bytes_of(&clip_from_banner);
        self.device.cmd_push_constants(commands, self.layout, vk::ShaderStageFlags::VERTEX, 0, constants);
        self.device.cmd_draw(commands, 4, 1, 0, 0);
    }
}

impl Drop for Banner<'_> {
    fn drop(&mut self) {
        // SAFETY: every frame that drew it has been waited for.
        unsafe {
            self.device.destroy_pipeline(self.pipeline, None);
            self.device.destroy_pipeline_layout(self.layout, None);
            self.device.destroy_descriptor_set_layout(self.set, None);
        }
    }
}
