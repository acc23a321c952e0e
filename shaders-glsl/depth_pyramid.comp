// Writes one level of the pyramid of farthest depths, a cell in each thread.
#version 460
#include "compute.glsl"

layout(local_size_x = GROUP_SIZE) in;
layout(push_constant) uniform constants_block { uint level; };

layout(binding = BIND_DEPTH) uniform sampler2D depth_image;
WRITES(BIND_PYRAMID, float, pyramid);

void main() {
    uvec4 cells = view.pyramid[level];
    uvec2 cell = uvec2(THREAD_INDEX % cells.x, THREAD_INDEX / cells.x);
    if (cell.y >= cells.y) return;
    float farthest = 1.0;
    if (level == 0u) {
        [[unroll]] for (uint i = 0u; i < 16u; i++) {
            vec2 corner = vec2(ivec2(cell * PYRAMID_CELL + 2u * uvec2(i & 3u, i >> 2) + 1u));
            vec4 depths = textureGather(depth_image, uv_of_corner(corner));
            farthest = min(farthest, min(min(depths.x, depths.y), min(depths.z, depths.w)));
        }
    } else {
        uvec4 finer = view.pyramid[level - 1u];
        for (uint i = 0u; i < 16u; i++) {
            uvec2 child = min(4u * cell + uvec2(i & 3u, i >> 2), finer.xy - 1u);
            farthest = min(farthest, pyramid[finer.z + child.y * finer.x + child.x]);
        }
    }
    pyramid[cells.z + THREAD_INDEX] = farthest;
}
