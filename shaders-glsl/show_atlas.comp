// Draws parts of the shadow atlas into a view's picture, a patch in each group and a column of it in each thread.
#version 460
#include "compute.glsl"
#include "shadow_atlas.glsl"

layout(local_size_x = GROUP_SIZE) in;
layout(push_constant) uniform constants_block { uint patch_count; };

READS(BIND_ATLAS_PATCHES, AtlasPatch, patches);
layout(binding = BIND_HDR_OUT) uniform restrict writeonly image2D hdr_image;

void main() {
    if (GROUP_INDEX >= patch_count) return;
    AtlasPatch part = patches[GROUP_INDEX];
    uvec2 pixel = part.first + uvec2(gl_LocalInvocationIndex, 0u);
    for (; all(lessThan(pixel, part.end)); pixel.y++) {
        ivec2 texel = ivec2((2u * (pixel - part.layer_corner) + 1u) * view.shadow_cells * SHADOW_CELL / (2u * part.layer_side));
        float stored = texelFetch(shadow_atlas, ivec3(texel, part.layer), 0).r;
        float grey = (part.grey.x + part.grey.y * stored) / (part.grey.z + part.grey.w * stored);
        imageStore(hdr_image, ivec2(pixel), vec4(vec3(clamp(grey, 0.0, 1.0)), 1.0));
    }
}
