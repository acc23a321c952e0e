//! A host's own buffers, images and command buffers, and renderers made to order.

use lucerna::host::{Headless, Vulkan, VulkanOptions};

use crate::prelude::*;

/// A device that no other test has used, so that dropping it reports leaks.
pub fn own_device() -> Outcome<(Arc<Vulkan>, VulkanOptions)> {
    let options = VulkanOptions { validation: true, ..VulkanOptions::default() };
    Ok((Vulkan::new(&options)?, options))
}

/// Gives a headless host a renderer that was made from an edited description of its device.
pub fn remake(headless: &mut Headless, edit: impl FnOnce(&mut HostDevice)) -> Result<(), Error> {
    let vulkan = headless.vulkan().clone();
    let mut host = vulkan.host_device();
    edit(&mut host);
    // SAFETY: the headless host drops its renderer before its device.
    *headless.renderer_mut() = unsafe { Renderer::new(&host, RendererSettings::default()) }?;
    Ok(())
}

/// Adds a box that a morph target stretches and a joint lifts, and returns the joint.
pub fn waving(scene: &mut Scene) -> Outcome<NodeId> {
    let shape = cuboid(Vec3::ONE);
    let stretch =
        MorphTarget { positions: shape.positions.iter().map(|&at| at * Vec3::X).collect(), ..Default::default() };
    let follows = vec![Influences { joints: [0; 4], weights: Vec4::X }; shape.positions.len()];
    let mesh =
        scene.add_mesh(Mesh::rigged(shape, &RigData { influences: [follows, Vec::new()], targets: vec![stretch] })?);
    let object = Object::new(mesh, scene.add_material(matte(Vec3::Y))?);
    let node = scene.add_object(None, Transform::IDENTITY, object)?;
    let joint = scene.add_node(None, Transform::at(2.5, 1.0, 2.5))?;
    scene.set_morph_weights(node, &[0.7])?;
    scene.set_skin(node, Some(Arc::new(Skin { joints: vec![(joint, Transform::IDENTITY)], space: None })))?;
    Ok(joint)
}

pub fn bytes_for(renderer: &Renderer, purpose: &str) -> u64 {
    renderer.memory().iter().filter(|used| used.purpose == purpose).map(|used| used.bytes).sum()
}

/// Makes objects on a device, and destroys them when it is dropped.
pub struct Workshop {
    vulkan: Arc<Vulkan>,
    pool: vk::CommandPool,
    buffers: Vec<vk::Buffer>,
    images: Vec<(vk::Image, vk::ImageView)>,
    memories: Vec<vk::DeviceMemory>,
}

const WHOLE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

pub fn whole_copy([width, height]: [u32; 2]) -> vk::BufferImageCopy {
    let layers = vk::ImageSubresourceLayers::default().aspect_mask(WHOLE.aspect_mask).layer_count(1);
    vk::BufferImageCopy::default().image_subresource(layers).image_extent(vk::Extent3D { width, height, depth: 1 })
}

impl Workshop {
    pub fn new(vulkan: &Arc<Vulkan>) -> Outcome<Self> {
        let host = vulkan.host_device();
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(host.queue_family);
        // SAFETY: the device has that family.
        let pool = unsafe { host.device.create_command_pool(&info, None) }?;
        Ok(Self { vulkan: vulkan.clone(), pool, buffers: Vec::new(), images: Vec::new(), memories: Vec::new() })
    }

    /// A buffer that holds `bytes`, and where it is mapped.
    pub fn buffer(&mut self, bytes: &[u8]) -> Outcome<(vk::Buffer, *mut u8)> {
        use vk::{BufferUsageFlags as Usage, MemoryPropertyFlags as Flags};
        let vulkan = self.vulkan.clone();
        let device = vulkan.host_device().device;
        let info = vk::BufferCreateInfo::default().size(bytes.len().next_multiple_of(4) as u64);
        // SAFETY: the memory fits the buffer, and the bytes fit that.
        unsafe {
            let usage = Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
            let buffer = device.create_buffer(&info.usage(usage), None)?;
            self.buffers.push(buffer);
            let needs = device.get_buffer_memory_requirements(buffer);
            let memory = self.allocate(needs, Flags::HOST_VISIBLE | Flags::HOST_COHERENT)?;
            device.bind_buffer_memory(buffer, memory, 0)?;
            let mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast::<u8>();
            mapped.copy_from(bytes.as_ptr(), bytes.len());
            Ok((buffer, mapped))
        }
    }

    /// An image that holds `bytes`, in the general layout.
    pub fn image(&mut self, size: [u32; 2], format: vk::Format, bytes: &[u8]) -> Outcome<(vk::Image, vk::ImageView)> {
        use vk::ImageUsageFlags as Usage;
        let (vulkan, region, (staged, _)) = (self.vulkan.clone(), whole_copy(size), self.buffer(bytes)?);
        let (device, extent) = (vulkan.host_device().device, region.image_extent);
        let info = vk::ImageCreateInfo { format, extent, mip_levels: 1, array_layers: 1, ..Default::default() };
        let info = info.image_type(vk::ImageType::TYPE_2D).samples(vk::SampleCountFlags::TYPE_1);
        // SAFETY: the memory fits the image, and the copy is behind a barrier.
        unsafe {
            let usage = Usage::SAMPLED | Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
            let image = device.create_image(&info.usage(usage), None)?;
            let memory = self.allocate(device.get_image_memory_requirements(image), Default::default())?;
            device.bind_image_memory(image, memory, 0)?;
            let info = vk::ImageViewCreateInfo { image, format, subresource_range: WHOLE, ..Default::default() };
            let view = device.create_image_view(&info.view_type(vk::ImageViewType::TYPE_2D), None)?;
            self.images.push((image, view));
            self.run(|commands| {
                let transition = |old_layout, new_layout| {
                    let barrier = [vk::ImageMemoryBarrier2 { image, old_layout, new_layout, ..Default::default() }
                        .subresource_range(WHOLE)
                        .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
                        .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
                        .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
                        .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
                    device.cmd_pipeline_barrier2(
                        commands,
                        &vk::DependencyInfo::default().image_memory_barriers(&barrier),
                    );
                };
                let for_copy = vk::ImageLayout::TRANSFER_DST_OPTIMAL;
                transition(vk::ImageLayout::UNDEFINED, for_copy);
                device.cmd_copy_buffer_to_image(commands, staged, image, for_copy, &[region]);
                transition(for_copy, vk::ImageLayout::GENERAL);
                Ok(())
            })?;
            Ok((image, view))
        }
    }

    /// Submits what `record` puts in a new command buffer, and waits for it.
    pub fn run<T>(&self, record: impl FnOnce(vk::CommandBuffer) -> Outcome<T>) -> Outcome<T> {
        let device = self.vulkan.host_device().device;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(self.pool).command_buffer_count(1);
        let to_host = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::HOST_READ)];
        // SAFETY: the command buffer is new, and the queue is locked.
        unsafe {
            let commands = device.allocate_command_buffers(&info)?;
            device.begin_command_buffer(commands[0], &Default::default())?;
            let outcome = record(commands[0])?;
            device.cmd_pipeline_barrier2(commands[0], &vk::DependencyInfo::default().memory_barriers(&to_host));
            device.end_command_buffer(commands[0])?;
            let queue = self.vulkan.queue();
            device.queue_submit(*queue, &[vk::SubmitInfo::default().command_buffers(&commands)], vk::Fence::null())?;
            device.queue_wait_idle(*queue)?;
            Ok(outcome)
        }
    }

    fn allocate(&mut self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> Outcome<vk::DeviceMemory> {
        let host = self.vulkan.host_device();
        // SAFETY: the type is one of the device's.
        let memory = unsafe {
            let types = host.instance.get_physical_device_memory_properties(host.physical_device).memory_types;
            let fits =
                |&i: &u32| needs.memory_type_bits >> i & 1 == 1 && types[i as usize].property_flags.contains(flags);
            let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
            host.device.allocate_memory(&info.memory_type_index((0..32).find(fits).unwrap()), None)?
        };
        self.memories.push(memory);
        Ok(memory)
    }
}

impl Drop for Workshop {
    fn drop(&mut self) {
        let device = self.vulkan.host_device().device;
        // SAFETY: all are this device's, and its queue is idle.
        unsafe {
            _ = device.queue_wait_idle(*self.vulkan.queue());
            device.destroy_command_pool(self.pool, None);
            self.buffers.iter().for_each(|&buffer| device.destroy_buffer(buffer, None));
            for &(image, view) in &self.images {
                device.destroy_image_view(view, None);
                device.destroy_image(image, None);
            }
            self.memories.iter().for_each(|&memory| device.free_memory(memory, None));
        }
    }
}
