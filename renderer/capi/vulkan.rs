//! Vulkan's types under their C names. The header takes them from `vulkan_core.h`.
#![allow(non_camel_case_types)]

use ash::vk;

pub type PFN_vkGetInstanceProcAddr = Option<vk::PFN_vkGetInstanceProcAddr>;
pub type VkBuffer = vk::Buffer;
pub type VkCommandBuffer = vk::CommandBuffer;
pub type VkDescriptorSetLayoutBinding = vk::DescriptorSetLayoutBinding<'static>;
pub type VkDevice = vk::Device;
pub type VkDeviceCreateInfo = vk::DeviceCreateInfo<'static>;
pub type VkDeviceMemory = vk::DeviceMemory;
pub type VkFormat = vk::Format;
pub type VkFrontFace = vk::FrontFace;
pub type VkImage = vk::Image;
pub type VkImageLayout = vk::ImageLayout;
pub type VkImageView = vk::ImageView;
pub type VkInstance = vk::Instance;
pub type VkPhysicalDevice = vk::PhysicalDevice;
pub type VkPhysicalDeviceFeatures = vk::PhysicalDeviceFeatures;
pub type VkPhysicalDeviceVulkan12Features = vk::PhysicalDeviceVulkan12Features<'static>;
pub type VkPhysicalDeviceVulkan13Features = vk::PhysicalDeviceVulkan13Features<'static>;
pub type VkPipelineCache = vk::PipelineCache;
pub type VkResult = vk::Result;
pub type VkWriteDescriptorSet = vk::WriteDescriptorSet<'static>;
