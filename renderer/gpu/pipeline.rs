//! Builds pipelines. Their descriptors are pushed, with the layout that their shaders declare.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;

use super::device::Garbage;
use super::{Device, Pipeline};
use crate::Error;
use crate::shaders::spirv::{self, Descriptor};
use crate::shaders::{Modules, Shader};

/// What every device has room for.
pub(super) const PUSH_CONSTANT_BYTES: usize = 128;

/// A vertex buffer's stride and rate, and the location, format and offset of each attribute that a shader may read.
#[derive(Clone, Copy)]
pub(crate) struct VertexStream<'a> {
    pub stride: usize,
    pub rate: vk::VertexInputRate,
    pub attributes: &'a [(u32, vk::Format, usize)],
}

/// How a fragment's colour meets the one that is there.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Blend {
    Replace,
    Greatest,
    Sum,
    /// The first output, plus the second times what is there.
    Filtered,
}

impl Blend {
    fn state(self) -> vk::PipelineColorBlendAttachmentState {
        let (operation, kept) = match self {
            Self::Filtered => (vk::BlendOp::ADD, vk::BlendFactor::SRC1_COLOR),
            Self::Sum => (vk::BlendOp::ADD, vk::BlendFactor::ONE),
            Self::Replace | Self::Greatest => (vk::BlendOp::MAX, vk::BlendFactor::ONE),
        };
        vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(self != Self::Replace)
            .color_blend_op(operation)
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(kept)
            .dst_alpha_blend_factor(kept)
            .color_write_mask(vk::ColorComponentFlags::RGBA)
    }
}

/// A graphics pipeline. Viewport, scissor, culling and winding are dynamic, and depth is reversed.
#[derive(Clone, Copy)]
pub(crate) struct Raster<'a> {
    pub vertex: &'a Shader,
    pub fragment: Option<&'a Shader>,
    pub streams: &'a [VertexStream<'a>],
    pub topology: vk::PrimitiveTopology,
    pub colors: &'a [vk::Format],
    pub blend: Blend,
    pub depth: vk::Format,
    pub writes_depth: bool,
    pub clamp_depth: bool,
    /// Whether it takes `Commands::set_depth_bias`.
    pub biases_depth: bool,
}

impl<'a> Raster<'a> {
    /// Triangles, with no inputs or attachments yet.
    pub fn new(vertex: &'a Shader, fragment: Option<&'a Shader>) -> Self {
        let (topology, depth) = (vk::PrimitiveTopology::TRIANGLE_LIST, vk::Format::UNDEFINED);
        Self {
            vertex,
            fragment,
            streams: &[],
            topology,
            colors: &[],
            blend: Blend::Replace,
            depth,
            writes_depth: true,
            clamp_depth: false,
            biases_depth: false,
        }
    }
}

type Stages<'a> = &'a [vk::PipelineShaderStageCreateInfo<'a>];
type Created = Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;
/// The slice has the locations of the first stage's inputs.
type Create = dyn Fn(&Device, Stages, vk::PipelineLayout, &[u32]) -> Created + Send + Sync;

/// How to build a pipeline, from its built-in modules or from others in their places.
pub(super) struct Recipe {
    name: String,
    bind_point: vk::PipelineBindPoint,
    shaders: Vec<(vk::ShaderStageFlags, Shader)>,
    create: Box<Create>,
}

pub(super) struct Built {
    device: Arc<Device>,
    pub raw: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    set_layout: vk::DescriptorSetLayout,
    pub bind_point: vk::PipelineBindPoint,
    pub stages: vk::ShaderStageFlags,
    pub bindings: Vec<vk::DescriptorSetLayoutBinding<'static>>,
}

impl Pipeline {
    pub fn compute(device: &Arc<Device>, name: &str, shader: &Shader) -> Result<Self, Error> {
        let create: Box<Create> = Box::new(|device, stages, layout, _| {
            let info = vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(layout);
            // SAFETY: the layout has every binding of the shader.
            unsafe { device.raw.create_compute_pipelines(device.pipeline_cache, &[info], None) }
        });
        let shaders = vec![(vk::ShaderStageFlags::COMPUTE, *shader)];
        Self::new(device, Recipe { name: name.into(), bind_point: vk::PipelineBindPoint::COMPUTE, shaders, create })
    }

    pub fn raster(device: &Arc<Device>, name: &str, raster: Raster) -> Result<Self, Error> {
        let Raster { blend, writes_depth, .. } = raster;
        let (mut buffers, mut attributes) = (Vec::new(), Vec::new());
        for (stream, binding) in raster.streams.iter().zip(0..) {
            buffers.push(vk::VertexInputBindingDescription {
                binding,
                stride: stream.stride as u32,
                input_rate: stream.rate,
            });
            attributes.extend(stream.attributes.iter().map(|&(location, format, offset)| {
                vk::VertexInputAttributeDescription { location, binding, format, offset: offset as u32 }
            }));
        }
        let mut shaders = vec![(vk::ShaderStageFlags::VERTEX, *raster.vertex)];
        shaders.extend(raster.fragment.map(|&shader| (vk::ShaderStageFlags::FRAGMENT, shader)));
        let colors = raster.colors.to_vec();
        let create: Box<Create> = Box::new(move |device, stages, layout, inputs| {
            let attributes: Vec<_> = attributes.iter().copied().filter(|it| inputs.contains(&it.location)).collect();
            let is_read =
                |buffer: &vk::VertexInputBindingDescription| attributes.iter().any(|it| it.binding == buffer.binding);
            let buffers: Vec<_> = buffers.iter().copied().filter(is_read).collect();
            let input = vk::PipelineVertexInputStateCreateInfo::default()
                .vertex_binding_descriptions(&buffers)
                .vertex_attribute_descriptions(&attributes);
            let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(raster.topology);
            let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
            let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
                .depth_clamp_enable(raster.clamp_depth)
                .depth_bias_enable(raster.biases_depth)
                .line_width(1.0);
            let samples =
                vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
            let has_depth = raster.depth != vk::Format::UNDEFINED;
            let depth = vk::PipelineDepthStencilStateCreateInfo::default()
                .depth_test_enable(has_depth)
                .depth_write_enable(has_depth && writes_depth)
                .depth_compare_op(vk::CompareOp::GREATER_OR_EQUAL);
            let blends = vec![blend.state(); colors.len()];
            let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
            let dynamic = [
                vk::DynamicState::VIEWPORT,
                vk::DynamicState::SCISSOR,
                vk::DynamicState::CULL_MODE,
                vk::DynamicState::FRONT_FACE,
                vk::DynamicState::DEPTH_BIAS,
            ];
            let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
            let mut formats = vk::PipelineRenderingCreateInfo::default()
                .color_attachment_formats(&colors)
                .depth_attachment_format(raster.depth);

            let info = vk::GraphicsPipelineCreateInfo::default()
                .stages(stages)
                .vertex_input_state(&input)
                .input_assembly_state(&assembly)
                .viewport_state(&viewport)
                .rasterization_state(&rasterization)
                .multisample_state(&samples)
                .depth_stencil_state(&depth)
                .color_blend_state(&blend)
                .dynamic_state(&dynamic)
                .layout(layout)
                .push_next(&mut formats);
            // SAFETY: the layout has every binding of the shaders, and each state outlives the call.
            unsafe { device.raw.create_graphics_pipelines(device.pipeline_cache, &[info], None) }
        });
        Self::new(device, Recipe { name: name.into(), bind_point: vk::PipelineBindPoint::GRAPHICS, shaders, create })
    }
}

impl Recipe {
    pub fn is_replaced_by(&self, modules: &Modules) -> bool {
        self.shaders.iter().any(|(_, shader)| modules.get(shader).is_some())
    }

    /// Each stage's code.
    pub fn spirv<'a>(&self, modules: Option<&'a Modules>) -> impl Iterator<Item = &'a [u32]> {
        self.shaders.iter().map(move |(_, shader)| modules.and_then(|it| it.get(shader)).unwrap_or(shader.spirv))
    }

    pub fn build(&self, device: &Arc<Device>, modules: Option<&Modules>) -> Result<Arc<Built>, Error> {
        let Self { name, bind_point, .. } = self;
        puffin::profile_scope!("build pipeline", name);
        let shaders: Vec<_> = self.shaders.iter().map(|&(stage, _)| stage).zip(self.spirv(modules)).collect();
        let interfaces: Vec<_> = shaders.iter().map(|(_, words)| spirv::interface(words)).collect();
        let mut bindings: Vec<vk::DescriptorSetLayoutBinding> = Vec::new();
        for (&(stage, _), interface) in shaders.iter().zip(&interfaces) {
            for &(number, kind) in &interface.bindings {
                match bindings.iter_mut().find(|binding| binding.binding == number) {
                    Some(binding) => binding.stage_flags |= stage,
                    None => bindings.push(
                        vk::DescriptorSetLayoutBinding::default()
                            .binding(number)
                            .descriptor_type(descriptor_type(
                                kind.expect("a built-in shader's descriptors can be pushed"),
                            ))
                            .descriptor_count(1)
                            .stage_flags(stage),
                    ),
                }
            }
        }
        let stages = shaders.iter().fold(vk::ShaderStageFlags::empty(), |all, &(stage, _)| all | stage);
        let (raw, layout, set_layout) = Default::default();
        let mut pipeline =
            Built { device: device.clone(), raw, layout, set_layout, bind_point: *bind_point, stages, bindings };
        // SAFETY: shaderc checked the SPIR-V, and a module is not needed once its pipeline exists.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default()
                .flags(vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR);
            pipeline.set_layout = device.raw.create_descriptor_set_layout(&info.bindings(&pipeline.bindings), None)?;
            let (sets, constants) = (
                [pipeline.set_layout],
                [vk::PushConstantRange::default().stage_flags(stages).size(PUSH_CONSTANT_BYTES as u32)],
            );
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&constants);
            pipeline.layout = device.raw.create_pipeline_layout(&info, None)?;

            let mut infos = Vec::new();
            let modules_made = shaders.iter().try_for_each(|&(stage, words)| {
                let module =
                    device.raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None)?;
                device.name(module, name);
                infos.push(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"));
                Ok(())
            });
            let create =
                |()| (self.create)(device, &infos, pipeline.layout, &interfaces[0].inputs).map_err(|(_, error)| error);
            let created = modules_made.and_then(create);
            infos.iter().for_each(|info| device.raw.destroy_shader_module(info.module, None));
            pipeline.raw = created?[0];
        }
        device.name(pipeline.raw, name);
        device.name(pipeline.layout, name);
        device.name(pipeline.set_layout, name);
        device.pipelines_built.fetch_add(1, Ordering::Relaxed);
        Ok(Arc::new(pipeline))
    }
}

pub(crate) fn descriptor_type(kind: Descriptor) -> vk::DescriptorType {
    match kind {
        Descriptor::UniformBuffer => vk::DescriptorType::UNIFORM_BUFFER,
        Descriptor::StorageBuffer => vk::DescriptorType::STORAGE_BUFFER,
        Descriptor::SampledImage => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
        Descriptor::StorageImage => vk::DescriptorType::STORAGE_IMAGE,
    }
}

impl Drop for Built {
    fn drop(&mut self) {
        self.device.discard(Garbage::Pipeline(self.raw));
        self.device.discard(Garbage::PipelineLayout(self.layout));
        self.device.discard(Garbage::SetLayout(self.set_layout));
    }
}
