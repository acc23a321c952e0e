// Finds the depths at which a fine tile has blended surfaces, or air that the host lights, a tile in each thread.
#version 460
#include "blended_range.glsl"
#include "compute.glsl"
#include "gbuffer.glsl"
#include "tiles.glsl"

layout(local_size_x = GROUP_SIZE) in;
layout(push_constant) uniform constants_block { float air_depth; };

layout(binding = BIND_DEPTH) uniform sampler2D depth_image;
layout(binding = BIND_BLENDED_RANGE) uniform sampler2D range_image;
WRITES(BIND_TILE_DEPTHS, TileDepth, tile_depths);

float view_depth(vec2 pixel, float stored) {
    return plane_at(view.depth_plane, position_of_pixel(pixel, max(stored, FARTHEST_DEPTH)));
}

// Its nearest depth exceeds its farthest if it has nothing to light.
vec2 span_of(uvec2 tile, uint child) {
    vec2 pixel = vec2(ivec2(min(child_tile(0u, tile, child), view.size - 1u))), span = vec2(HUGE, -HUGE);
    vec2 range = textureLod(range_image, uv_of_pixel(pixel), 0.0).rg;
    [[dont_flatten]] if (range.x > 0.0) {
        range = unpack_range(range);
        span = vec2(view_depth(pixel, range.x), view_depth(pixel, range.y));
    }
    [[dont_flatten]] if (air_depth > 0.0) {
        float opaque = view_depth(pixel, 0.9999 * textureLod(depth_image, uv_of_pixel(pixel), 0.0).r);
        span = vec2(view_depth(pixel, 1.0), max(span.y, min(air_depth, opaque)));
    }
    return span;
}

void main() {
    uvec2 tile = uvec2(THREAD_INDEX % view.tiles[0].x, THREAD_INDEX / view.tiles[0].x);
    if (tile.y >= view.tiles[0].y) return;
    TileDepth found = TileDepth(HUGE, -HUGE, 0u, 0u);
    for (uint i = 0u; i < TILE_WIDTH * TILE_HEIGHT; i++) {
        vec2 span = span_of(tile, i);
        found.nearest = min(found.nearest, span.x);
        found.farthest = max(found.farthest, span.y);
    }
    float scale = steps_per_unit(found.nearest, found.farthest);
    for (uint i = 0u; i < TILE_WIDTH * TILE_HEIGHT && found.nearest <= found.farthest; i++) {
        vec2 span = span_of(tile, i);
        if (span.x <= span.y) {
            found.steps |= bit_span(depth_step(span.x, found.nearest, scale), depth_step(span.y, found.nearest, scale));
            found.octaves |= octaves_between(span.x, span.y);
        }
    }
    tile_depths[THREAD_INDEX] = found;
}
