// The engine's own pass: a banner in Lucerna's HDR image, tested against its depth.
#pragma once

#include "banner_frag.h"
#include "banner_vert.h"
#include "engine.hpp"
#include "maths.hpp"

class Banner {
public:
    Banner(const Engine &engine, const Matrix &clip_from_banner) : engine(engine), clip_from_banner(clip_from_banner) {
        VkDescriptorSetLayoutBinding bindings[32];
        size_t count;
        check(luc_host_bindings(bindings, std::size(bindings), &count));
        VkDescriptorSetLayoutCreateInfo set_info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr,
                                                 VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
                                                 uint32_t(count), bindings};
        check(vkCreateDescriptorSetLayout(engine.device, &set_info, nullptr, &set));
        VkPushConstantRange constants{VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(Matrix)};
        VkPipelineLayoutCreateInfo info{
            VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set, 1, &constants};
        check(vkCreatePipelineLayout(engine.device, &info, nullptr, &layout));
        make_pipeline();
    }

    Banner(const Banner &) = delete;

    ~Banner() {
        vkDestroyPipeline(engine.device, pipeline, nullptr);
        vkDestroyPipelineLayout(engine.device, layout, nullptr);
        vkDestroyDescriptorSetLayout(engine.device, set, nullptr);
    }

    // For luc_frame_draw_over.
    static void draw(void *user, const VkWriteDescriptorSet *writes, uint32_t count) noexcept {
        const Banner &banner = *static_cast<Banner *>(user);
        VkInstance instance = banner.engine.instance;
        VkCommandBuffer commands = banner.engine.commands;
        // Lucerna's depth is reversed. A viewport from 1 to 0 turns ours around, and our matrices stay as they are.
        VkViewport viewport{0, 0, Engine::width, Engine::height, 1, 0};
        vkCmdSetViewport(commands, 0, 1, &viewport);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, banner.pipeline);
        INSTANCE_FUNCTION(vkCmdPushDescriptorSetKHR)(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, banner.layout, 0, count,
                                                     writes);
        vkCmdPushConstants(commands, banner.layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(Matrix),
                           &banner.clip_from_banner);
        vkCmdDraw(commands, 4, 1, 0, 0);
    }

private:
    const Engine &engine;
    Matrix clip_from_banner;
    VkDescriptorSetLayout set;
    VkPipelineLayout layout;
    VkPipeline pipeline;

    VkPipelineShaderStageCreateInfo stage(VkShaderStageFlagBits kind, const uint32_t *code, size_t bytes) {
        VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, bytes, code};
        VkShaderModule module;
        check(vkCreateShaderModule(engine.device, &info, nullptr, &module));
        return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, kind, module, "main"};
    }

    void make_pipeline() {
        VkPipelineShaderStageCreateInfo stages[] = {
            stage(VK_SHADER_STAGE_VERTEX_BIT, banner_vert, sizeof banner_vert),
            stage(VK_SHADER_STAGE_FRAGMENT_BIT, banner_frag, sizeof banner_frag)};
        VkPipelineVertexInputStateCreateInfo input{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
        VkPipelineInputAssemblyStateCreateInfo strip{.sType =
                                                         VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                     .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP};
        VkPipelineViewportStateCreateInfo viewport{
            .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
        VkPipelineRasterizationStateCreateInfo raster{
            .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
        VkPipelineMultisampleStateCreateInfo samples{.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                     .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
        VkPipelineDepthStencilStateCreateInfo depth{.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                                                    .depthTestEnable = VK_TRUE,
                                                    .depthCompareOp = VK_COMPARE_OP_GREATER};
        VkPipelineColorBlendAttachmentState writes{.colorWriteMask = 0xF};
        VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                  .attachmentCount = 1,
                                                  .pAttachments = &writes};
        VkDynamicState states[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
        VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, 2,
                                                 states};
        VkFormat hdr = VK_FORMAT_R16G16B16A16_SFLOAT;
        VkPipelineRenderingCreateInfo formats{
            VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, nullptr, 0, 1, &hdr, VK_FORMAT_D32_SFLOAT};
        VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .pNext = &formats,
                                          .stageCount = 2,
                                          .pStages = stages,
                                          .pVertexInputState = &input,
                                          .pInputAssemblyState = &strip,
                                          .pViewportState = &viewport,
                                          .pRasterizationState = &raster,
                                          .pMultisampleState = &samples,
                                          .pDepthStencilState = &depth,
                                          .pColorBlendState = &blend,
                                          .pDynamicState = &dynamic,
                                          .layout = layout};
        VkResult built = vkCreateGraphicsPipelines(engine.device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline);
        for (auto &stage : stages) vkDestroyShaderModule(engine.device, stage.module, nullptr);
        check(built);
    }
};
