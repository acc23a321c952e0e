// What an engine has before Lucerna comes: a device, a command buffer, and an image to show.
#pragma once

#include <lucerna.h>

#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

inline void check(VkResult result) {
    if (result != VK_SUCCESS) throw std::runtime_error("Vulkan failed with " + std::to_string(result));
}

inline void check(LucStatus status) {
    if (status != LUC_STATUS_OK) throw std::runtime_error(luc_error_message());
}

// Runs one of the calls that give a count and then a list.
template <class Item, class Call, class... Arguments> std::vector<Item> list(Call call, Arguments... arguments) {
    uint32_t count = 0;
    call(arguments..., &count, nullptr);
    std::vector<Item> items(count);
    call(arguments..., &count, items.data());
    return items;
}

#define INSTANCE_FUNCTION(name) reinterpret_cast<PFN_##name>(vkGetInstanceProcAddr(instance, #name))

class Engine {
public:
    static constexpr uint32_t width = 320, height = 180;
    static constexpr VkFormat format = VK_FORMAT_R8G8B8A8_SRGB;
    static inline bool layer_spoke = false;

    VkInstance instance;
    VkPhysicalDevice physical_device = VK_NULL_HANDLE;
    VkDevice device;
    uint32_t family = 0;
    VkCommandBuffer commands;
    VkImage image;
    VkImageView image_view;

    Engine() {
        make_instance();
        make_device();
        make_image();
        VkCommandPoolCreateInfo pool_info{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = family};
        check(vkCreateCommandPool(device, &pool_info, nullptr, &pool));
        VkCommandBufferAllocateInfo info{
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1};
        check(vkAllocateCommandBuffers(device, &info, &commands));
    }

    Engine(const Engine &) = delete;

    ~Engine() {
        vkDestroyImageView(device, image_view, nullptr);
        vkDestroyImage(device, image, nullptr);
        vkDestroyBuffer(device, readback, nullptr);
        vkFreeMemory(device, image_memory, nullptr);
        vkFreeMemory(device, readback_memory, nullptr);
        vkDestroyCommandPool(device, pool, nullptr);
        vkDestroyDevice(device, nullptr);
        INSTANCE_FUNCTION(vkDestroyDebugUtilsMessengerEXT)(instance, messenger, nullptr);
        vkDestroyInstance(instance, nullptr);
    }

    void begin() {
        check(vkResetCommandPool(device, pool, 0));
        VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
        check(vkBeginCommandBuffer(commands, &info));
    }

    // Copies the image out where a game would present it.
    void submit_and_wait() {
        VkBufferImageCopy whole{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                .imageExtent = {width, height, 1}};
        vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, readback, 1, &whole);
        VkMemoryBarrier for_cpu{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_TRANSFER_WRITE_BIT,
                                VK_ACCESS_HOST_READ_BIT};
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &for_cpu, 0,
                             nullptr, 0, nullptr);
        check(vkEndCommandBuffer(commands));
        VkQueue queue;
        vkGetDeviceQueue(device, family, 0, &queue);
        VkSubmitInfo submit{
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
        check(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
        check(vkQueueWaitIdle(queue));
    }

    // The last frame, as a PPM file.
    std::string picture() {
        void *mapped;
        check(vkMapMemory(device, readback_memory, 0, VK_WHOLE_SIZE, 0, &mapped));
        std::string file = "P6 " + std::to_string(width) + " " + std::to_string(height) + " 255\n";
        for (uint32_t i = 0; i < width * height; i++) file.append(static_cast<char *>(mapped) + 4 * i, 3);
        vkUnmapMemory(device, readback_memory);
        return file;
    }

private:
    VkDebugUtilsMessengerEXT messenger;
    VkCommandPool pool;
    VkBuffer readback;
    VkDeviceMemory image_memory, readback_memory;

    static VKAPI_ATTR VkBool32 VKAPI_CALL hear(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                                               const VkDebugUtilsMessengerCallbackDataEXT *data, void *) {
        std::fprintf(stderr, "%s\n", data->pMessage);
        layer_spoke = true;
        return VK_FALSE;
    }

    void make_instance() {
        VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
        const char *layer = "VK_LAYER_KHRONOS_validation";
        const char *extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
        auto synchronization = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
        VkValidationFeaturesEXT checks{VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1, &synchronization};
        VkInstanceCreateInfo info{
            VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, &checks, 0, &application, 1, &layer, 2, extensions};
        check(vkCreateInstance(&info, nullptr, &instance));
        VkDebugUtilsMessengerCreateInfoEXT listener{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                                                    .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                                                                       VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                                    .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
                                                    .pfnUserCallback = hear};
        check(INSTANCE_FUNCTION(vkCreateDebugUtilsMessengerEXT)(instance, &listener, nullptr, &messenger));
    }

    // Lucerna says what it needs before there is a device.
    void make_device() {
        for (auto offered : list<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance)) {
            if (physical_device) break;
            if (luc_check_physical_device(vkGetInstanceProcAddr, instance, offered) == LUC_STATUS_OK)
                physical_device = offered;
        }
        if (!physical_device) throw std::runtime_error(std::string("no device suits: ") + luc_error_message());
        auto families = list<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, physical_device);
        const VkQueueFlags both = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
        while ((families.at(family).queueFlags & both) != both) family++;

        size_t count;
        check(luc_needs(nullptr, 0, &count));
        std::vector<LucNeed> needs(count);
        check(luc_needs(needs.data(), needs.size(), &count));
        std::vector<const char *> extensions;
        for (auto need : needs) {
            if (need.kind == LUC_NEED_EXTENSION && need.least) extensions.push_back(need.name);
        }
        VkPhysicalDeviceFeatures features{};
        VkPhysicalDeviceVulkan13Features features_13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
        VkPhysicalDeviceVulkan12Features features_12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                     &features_13};
        check(luc_enable_features(&features, &features_12, &features_13));

        const float priority = 1;
        VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family, 1, &priority};
        VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &features_12,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = uint32_t(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data(),
                                .pEnabledFeatures = &features};
        check(vkCreateDevice(physical_device, &info, nullptr, &device));
    }

    VkDeviceMemory allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags flags) {
        VkPhysicalDeviceMemoryProperties offered;
        vkGetPhysicalDeviceMemoryProperties(physical_device, &offered);
        for (uint32_t type = 0; type < offered.memoryTypeCount; type++) {
            if (!(needs.memoryTypeBits >> type & 1) || (offered.memoryTypes[type].propertyFlags & flags) != flags)
                continue;
            VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type};
            VkDeviceMemory memory;
            check(vkAllocateMemory(device, &info, nullptr, &memory));
            return memory;
        }
        throw std::runtime_error("no memory suits");
    }

    void make_image() {
        VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = format,
                               .extent = {width, height, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
        check(vkCreateImage(device, &info, nullptr, &image));
        VkMemoryRequirements needs;
        vkGetImageMemoryRequirements(device, image, &needs);
        image_memory = allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
        check(vkBindImageMemory(device, image, image_memory, 0));
        VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                   .image = image,
                                   .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                   .format = format,
                                   .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
        check(vkCreateImageView(device, &view, nullptr, &image_view));

        VkBufferCreateInfo buffer{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = 4 * width * height,
                                  .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
        check(vkCreateBuffer(device, &buffer, nullptr, &readback));
        vkGetBufferMemoryRequirements(device, readback, &needs);
        readback_memory = allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
        check(vkBindBufferMemory(device, readback, readback_memory, 0));
    }
};
