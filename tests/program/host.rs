//! The choice of device, and that validation really reports.
#![allow(unsafe_code, reason = "only a misuse of Vulkan makes the validation layer speak")]

use lucerna::View;
use lucerna::ash::vk::{self, PhysicalDeviceType as Kind};
use lucerna::host::{DeviceInfo, Headless, HostError, Vulkan, VulkanOptions};
use lucerna::scene::{Camera, Projection, Scene, Transform};

fn validated() -> VulkanOptions {
    VulkanOptions { validation: true, ..Default::default() }
}

#[test]
fn the_best_suitable_device_is_chosen_unless_one_is_named() {
    let offers = [
        ("llvmpipe", Kind::CPU, None),
        ("Old Card 710", Kind::DISCRETE_GPU, Some("depthClamp")),
        ("Thin Chip", Kind::INTEGRATED_GPU, None),
        ("Big Card 4090", Kind::DISCRETE_GPU, None),
    ];
    let describe = |(index, (name, kind, lacks)): (usize, (&str, Kind, Option<&str>))| {
        let missing = lacks.into_iter().map(String::from).collect();
        DeviceInfo { index, name: name.into(), driver: String::new(), kind, version: [1, 3, 0], missing }
    };
    let devices: Vec<_> = offers.into_iter().enumerate().map(describe).collect();
    let choose = |count: usize, wanted| DeviceInfo::choose(&devices[..count], wanted).map(|device| device.index);
    assert_eq!([4, 3, 2].map(|count| choose(count, None).unwrap()), [3, 2, 0]);
    assert_eq!(["0", "LLVM", "card", "4090"].map(|wanted| choose(4, Some(wanted)).unwrap()), [0, 0, 3, 3]);
    assert!(matches!(choose(4, Some("4")), Err(HostError::NoSuchDevice { .. })));
    assert!(choose(4, Some("1")).unwrap_err().to_string().contains("Old Card 710 lacks depthClamp"));
}

#[test]
fn validation_reports_a_missing_barrier_and_a_leak() {
    let options = validated();
    let vulkan = Vulkan::new(&options).unwrap();
    let host = vulkan.host_device();
    // SAFETY: the handles are this device's, and the commands are never submitted.
    unsafe {
        let device = host.device;
        let info = vk::BufferCreateInfo::default().size(64).usage(vk::BufferUsageFlags::TRANSFER_DST);
        let buffer = device.create_buffer(&info, None).unwrap();
        let needs = device.get_buffer_memory_requirements(buffer);
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
        let memory = device.allocate_memory(&info.memory_type_index(needs.memory_type_bits.trailing_zeros()), None);
        device.bind_buffer_memory(buffer, memory.unwrap(), 0).unwrap();
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(host.queue_family);
        let pool = device.create_command_pool(&info, None).unwrap();
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = device.allocate_command_buffers(&info).unwrap()[0];
        device.begin_command_buffer(commands, &Default::default()).unwrap();
        device.cmd_fill_buffer(commands, buffer, 0, 64, 1);
        assert_eq!(vulkan.take_messages(), [""; 0]);
        device.cmd_fill_buffer(commands, buffer, 0, 64, 2);
        device.destroy_command_pool(pool, None);
        device.free_memory(memory.unwrap(), None);
    }
    assert!(vulkan.take_messages().concat().replace('-', "_").contains("WRITE_AFTER_WRITE"));
    drop(vulkan);
    assert!(options.messages.take().concat().contains("has not been destroyed"));
}

#[test]
fn the_headless_host_survives_any_size_with_frames_in_flight() {
    let (options, scene) = (validated(), Scene::new());
    let mut view = View::new([8, 8], Camera::new(Transform::IDENTITY, Projection::degrees(60.0)));
    let mut headless = Headless::new(Vulkan::new(&options).unwrap(), Default::default()).unwrap();
    for size in [[17, 15], [0, 0], [1, 1], [40, 0], [17, 15]] {
        for _ in 0..4 {
            headless.submit(&scene, &mut view).unwrap();
        }
        view.size = size;
        let picture = headless.pixels(&scene, &mut view).unwrap();
        assert!(picture.pixels == vec![[0, 0, 0, 255]; (size[0] * size[1]) as usize], "{size:?}");
    }
    view.size = [1 << 20, 1];
    assert!(matches!(headless.render(&scene, &mut view), Err(HostError::TooLarge { .. })));
    view.size = [4, 4];
    headless.submit(&scene, &mut view).unwrap();
    drop(view);
    drop(headless);
    assert_eq!(options.messages.take(), [""; 0]);
}
