// Finds which depths and planes the pixels of each tile of one level have, a tile in each thread.
#version 460
#include "compute.glsl"
#include "gbuffer.glsl"
#include "tiles.glsl"

layout(local_size_x = GROUP_SIZE) in;
layout(push_constant) uniform constants_block { uint level; };

layout(binding = BIND_DEPTH) uniform sampler2D depth_image;
layout(binding = BIND_GBUFFER) uniform usampler2D gbuffer_image;
WRITES(BIND_TILE_DEPTHS, TileDepth, tile_depths);
WRITES(BIND_TILE_PLANES, TilePlanes, tile_planes);

uvec2 quad_corner(uint quad) {
    return 2u * uvec2(quad % (TILE_WIDTH / 2u), quad / (TILE_WIDTH / 2u));
}

// Pixel `i` of a tile, which counts through its quads. Those past the view's edge repeat it.
vec2 pixel_of(vec2 corner, uint i) {
    return min(corner + vec2(quad_corner(i / 4u) + uvec2(i & 1u, i >> 1 & 1u)), vec2(view.size - 1u));
}

vec2 quad_of(vec2 corner, uint quad) {
    return uv_of_corner(corner + vec2(quad_corner(quad) + 1u));
}

TilePlanes find_planes(vec2 corner, float depths[32], TileDepth found) {
    vec3 anchor = position_at(corner, 0.5 * (found.nearest + found.farthest)), low = vec3(1.0), high = vec3(-1.0);
    float height = -HUGE;
    [[unroll]] for (uint quad = 0u; quad < 8u; quad++) {
        uvec4 stored = textureGather(gbuffer_image, quad_of(corner, quad), 1).wzxy;
        [[unroll]] for (uint i = 4u * quad; i < 4u * quad + 4u; i++) {
            vec3 normal = unpack_octahedral(stored[i & 3u], NORMAL_BITS);
            if (depths[i] < HUGE) {
                low = min(low, normal);
                high = max(high, normal);
                height = max(height, dot(normal, anchor - position_at(pixel_of(corner, i), depths[i])));
            }
        }
    }
    return TilePlanes(anchor, height + 2e-5 * length(anchor), 0.5 * (low + high), 0u, 0.5 * (high - low) + 1e-6, 0u);
}

TileDepth from_pixels(uvec2 tile) {
    vec4 numerator = view.depth_plane * view.relative_from_clip, divisor = transpose(view.relative_from_clip)[3];
    vec2 corner = vec2(ivec2(tile * uvec2(TILE_WIDTH, TILE_HEIGHT)));
    TileDepth found = TileDepth(HUGE, -HUGE, 0u, 0u);
    float depths[32];
    [[unroll]] for (uint quad = 0u; quad < 8u; quad++) {
        vec4 stored = textureGather(depth_image, quad_of(corner, quad)).wzxy;
        [[unroll]] for (uint i = 4u * quad; i < 4u * quad + 4u; i++) {
            vec4 clip = vec4(clip_from_pixel(pixel_of(corner, i)), stored[i & 3u], 1.0);
            depths[i] = clip.z > 0.0 ? dot(numerator, clip) / dot(divisor, clip) : HUGE;
            found.nearest = min(found.nearest, depths[i]);
            found.farthest = max(found.farthest, depths[i] < HUGE ? depths[i] : -HUGE);
        }
    }
    float scale = steps_per_unit(found.nearest, found.farthest);
    [[unroll]] for (uint i = 0u; i < 32u; i++) {
        uint drawn = uint(depths[i] < HUGE);
        found.steps |= drawn << depth_step(depths[i], found.nearest, scale);
        found.octaves |= drawn << (octave_step(depths[i]) & 31u);
    }
    [[dont_flatten]] if (view.has_planes != 0u) tile_planes[tile_index(0u, tile)] = find_planes(corner, depths, found);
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
