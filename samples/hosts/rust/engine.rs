//! What an engine has before Lucerna comes: a device, a command buffer, and an image to show.

use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use lucerna::ash::{self, ext, vk};
use lucerna::gpu::Requirements;

pub const FORMAT: vk::Format = vk::Format::R8G8B8A8_SRGB;

static LAYER_SPOKE: AtomicBool = AtomicBool::new(false);

unsafe extern "system" fn hear(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    _: *mut c_void,
) -> vk::Bool32 {
    eprintln!("{}", (*data).message_as_c_str().unwrap_or_default().to_string_lossy());
    LAYER_SPOKE.store(true, Ordering::Relaxed);
    vk::FALSE
}

pub struct Engine {
    pub entry: ash::Entry,
    pub instance: ash::Instance,
    pub physical_device: vk::PhysicalDevice,
    pub device: ash::Device,
    pub family: u32,
    pub commands: vk::CommandBuffer,
    pub image: vk::Image,
    pub image_view: vk::ImageView,
    extent: vk::Extent3D,
    messenger: vk::DebugUtilsMessengerEXT,
    pool: vk::CommandPool,
    readback: vk::Buffer,
    /// The image's, and the readback buffer's.
    memory: [vk::DeviceMemory; 2],
}

impl Engine {
    pub unsafe fn new([width, height]: [u32; 2]) -> Result<Self> {
        let entry = ash::Entry::load()?;
        let application = vk::ApplicationInfo::default().api_version(Requirements::API_VERSION);
        let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
        let extensions = [ext::debug_utils::NAME.as_ptr(), ext::validation_features::NAME.as_ptr()];
        let mut checks = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        let info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_layer_names(&layers)
            .enabled_extension_names(&extensions)
            .push_next(&mut checks);
        let instance = entry.create_instance(&info, None).context("no instance with the validation layer")?;
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(
                vk::DebugUtilsMessageSeverityFlagsEXT::WARNING | vk::DebugUtilsMessageSeverityFlagsEXT::ERROR,
            )
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(hear));
        let messenger = ext::debug_utils::Instance::new(&entry, &instance).create_debug_utils_messenger(&info, None)?;

        // Lucerna says what it needs before there is a device.
        let suits = |&device: &vk::PhysicalDevice| Requirements::missing(&instance, device).is_empty();
        let physical_device =
            instance.enumerate_physical_devices()?.into_iter().find(suits).context("no device suits")?;
        let families = instance.get_physical_device_queue_family_properties(physical_device);
        let family = families.iter().position(|family| family.queue_flags.contains(Requirements::QUEUE_FLAGS));
        let family = family.context("no queue suits")? as u32;
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let extensions: Vec<_> = Requirements::EXTENSIONS.iter().map(|name| name.as_ptr()).collect();
        let mut needs = Requirements::default();
        // The engine's own features go in the same structs.
        needs.features.pipeline_statistics_query =
            instance.get_physical_device_features(physical_device).pipeline_statistics_query;
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&needs.features)
            .push_next(&mut needs.features_12)
            .push_next(&mut needs.features_13);
        let device = instance.create_device(physical_device, &info, None)?;

        let pool =
            device.create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None)?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = device.allocate_command_buffers(&info)?[0];

        let types = instance.get_physical_device_memory_properties(physical_device).memory_types;
        let allocate = |needs: vk::MemoryRequirements, flags| -> Result<vk::DeviceMemory> {
            let fits =
                |&i: &u32| needs.memory_type_bits >> i & 1 != 0 && types[i as usize].property_flags.contains(flags);
            let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
            Ok(device.allocate_memory(&info.memory_type_index((0..32).find(fits).context("no memory suits")?), None)?)
        };
        let extent = vk::Extent3D { width, height, depth: 1 };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(extent)
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC);
        let image = device.create_image(&info, None)?;
        let info = vk::BufferCreateInfo::default().size(4 * u64::from(width * height));
        let readback = device.create_buffer(&info.usage(vk::BufferUsageFlags::TRANSFER_DST), None)?;
        let mappable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let memory = [
            allocate(device.get_image_memory_requirements(image), vk::MemoryPropertyFlags::DEVICE_LOCAL)?,
            allocate(device.get_buffer_memory_requirements(readback), mappable)?,
        ];
        device.bind_image_memory(image, memory[0], 0)?;
        device.bind_buffer_memory(readback, memory[1], 0)?;
        let whole =
            vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR).level_count(1).layer_count(1);
        let info = vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D).format(FORMAT);
        let image_view = device.create_image_view(&info.subresource_range(whole), None)?;
        Ok(Self {
            entry,
            instance,
            physical_device,
            device,
            family,
            image,
            image_view,
            extent,
            messenger,
            pool,
            commands,
            readback,
            memory,
        })
    }

    pub unsafe fn begin(&self) -> Result<vk::CommandBuffer> {
        self.device.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty())?;
        self.device.begin_command_buffer(self.commands, &vk::CommandBufferBeginInfo::default())?;
        Ok(self.commands)
    }

    /// Copies the image out where a game would present it.
    pub unsafe fn submit_and_wait(&self) -> Result<()> {
        let Self { device, commands, .. } = self;
        let color = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let whole = vk::BufferImageCopy::default().image_subresource(color).image_extent(self.extent);
        device.cmd_copy_image_to_buffer(
            *commands,
            self.image,
            vk::ImageLayout::TRANSFER_SRC_OPTIMAL,
            self.readback,
            &[whole],
        );
        let for_cpu = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::COPY)
            .src_access_mask(vk::AccessFlags2::TRANSFER_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::HOST_READ)];
        device.cmd_pipeline_barrier2(*commands, &vk::DependencyInfo::default().memory_barriers(&for_cpu));
        device.end_command_buffer(*commands)?;
        let queue = device.get_device_queue(self.family, 0);
        device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&[*commands])], vk::Fence::null())?;
        Ok(device.queue_wait_idle(queue)?)
    }

    /// The last frame, at four bytes a pixel.
    pub unsafe fn pixels(&self) -> Result<Vec<u8>> {
        let mapped = self.device.map_memory(self.memory[1], 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?;
        let rgba =
            std::slice::from_raw_parts(mapped.cast(), 4 * (self.extent.width * self.extent.height) as usize).to_vec();
        self.device.unmap_memory(self.memory[1]);
        Ok(rgba)
    }

    /// Destroys everything, and fails if the validation layer has said anything.
    pub unsafe fn finish(self) -> Result<()> {
        let Self { device, instance, .. } = &self;
        device.destroy_image_view(self.image_view, None);
        device.destroy_image(self.image, None);
        device.destroy_buffer(self.readback, None);
        self.memory.iter().for_each(|&memory| device.free_memory(memory, None));
        device.destroy_command_pool(self.pool, None);
        device.destroy_device(None);
        ext::debug_utils::Instance::new(&self.entry, instance).destroy_debug_utils_messenger(self.messenger, None);
        instance.destroy_instance(None);
        ensure!(!LAYER_SPOKE.load(Ordering::Relaxed), "the validation layer found a fault");
        Ok(())
    }
}
