// Finds which depths the pixels of each tile of one level have, a tile in each thread.
#version 460
#include "compute.glsl"
#include "tiles.glsl"

layout(local_size_x = GROUP_SIZE) in;
layout(push_constant) uniform constants_block { uint level; };

layout(binding = BIND_DEPTH) uniform sampler2D depth_image;
WRITES(BIND_TILE_DEPTHS, TileDepth, tile_depths);

TileDepth from_pixels(uvec2 tile) {
    vec4 numerator = view.depth_plane * view.relative_from_clip, divisor = transpose(view.relative_from_clip)[3];
    TileDepth found = TileDepth(HUGE, -HUGE, 0u, 0u);
    float depths[32];
    [[unroll]] for (uint quad = 0u; quad < 8u; quad++) {
        vec2 pixel = vec2(ivec2(tile * uvec2(TILE_WIDTH, TILE_HEIGHT) + 2u * uvec2(quad & 3u, quad >> 2)));
        vec4 stored = textureGather(depth_image, (pixel + 1.0) / vec2(view.size)).wzxy;
        [[unroll]] for (uint i = 0u; i < 4u; i++) {
            vec4 clip = vec4(clip_from_pixel(min(pixel + vec2(i & 1u, i >> 1), vec2(view.size - 1u))), stored[i], 1.0);
            float depth = stored[i] > 0.0 ? dot(numerator, clip) / dot(divisor, clip) : HUGE;
            depths[4u * quad + i] = depth;
            found.nearest = min(found.nearest, depth);
            found.farthest = max(found.farthest, depth < HUGE ? depth : -HUGE);
        }
    }
    float scale = steps_per_unit(found.nearest, found.farthest);
    [[unroll]] for (uint i = 0u; i < 32u; i++) {
        uint drawn = uint(depths[i] < HUGE);
        found.steps |= drawn << int(clamp(depth_step(depths[i], found.nearest, scale), 0.0, 31.0));
        found.octaves |= drawn << (octave_step(depths[i]) & 31u);
    }
    return found;
}

TileDepth from_children(uvec2 tile) {
    TileDepth found = TileDepth(HUGE, -HUGE, 0u, 0u);
    for (uint i = 0u; i < 32u; i++) {
        uvec2 child = min(child_tile(level, tile, i), view.tiles[level - 1u].xy - 1u);
        TileDepth part = tile_depths[tile_index(level - 1u, child)];
        found = TileDepth(min(found.nearest, part.nearest), max(found.farthest, part.farthest), 0u, found.octaves | part.octaves);
    }
    return found;
}

void main() {
    uvec4 tiles = view.tiles[level];
    uvec2 tile = uvec2(THREAD_INDEX % tiles.x, THREAD_INDEX / tiles.x);
    if (tile.y >= tiles.y) return;
    if (level == 0u) {
        tile_depths[tiles.z + THREAD_INDEX] = from_pixels(tile);
    } else {
        tile_depths[tiles.z + THREAD_INDEX] = from_children(tile);
    }
}
