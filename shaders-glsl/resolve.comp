// Lights the G-buffer, a fine tile in each group. All threads walk the same list, so light loads are scalar.
// variants: WITH_SCOPES WITH_LOCAL_SHADOWS WITH_RECTS WITH_IMAGES WITH_ENVIRONMENT
#version 460
#extension GL_KHR_shader_subgroup_vote : require
#include "shade.glsl"

layout(local_size_x = TILE_WIDTH * TILE_HEIGHT) in;
layout(push_constant) uniform constants_block { uint round_index; };

layout(binding = BIND_GBUFFER) uniform usampler2D gbuffer_image;
layout(binding = BIND_DEPTH) uniform sampler2D depth_image;
layout(binding = BIND_EMISSION) uniform sampler2D emission_image;
layout(binding = BIND_HDR) uniform sampler2D earlier_rounds;
layout(binding = BIND_HDR_OUT) uniform restrict writeonly image2D hdr_image;
READS(BIND_TILE_DEPTHS, TileDepth, tile_depths);

vec3 emission_at(vec2 pixel) {
    return textureLod(emission_image, uv_of_pixel(pixel), 0.0).rgb;
}

// The part of a run of entries that this round takes.
uvec2 in_round(uvec2 run) {
    return min(run.x + uvec2(round_index, round_index + 1u) * view.lights_per_round, run.y);
}

void main() {
    uint band = gl_WorkGroupID.y / BAND_ROWS * BAND_INTERLEAVE + gl_WorkGroupID.z;
    uvec2 tile = uvec2(gl_WorkGroupID.x, band * BAND_ROWS + gl_WorkGroupID.y % BAND_ROWS);
    if (tile.y >= view.tiles[0].y) return;
    FineList list = lights_of(tile);
    uvec2 simple = in_round(list.simple), general = in_round(list.general);
    if (round_index != 0u && simple.x == simple.y && general.x == general.y) return;

    // Threads past the edge repeat its pixel, and the background lights nothing: control flow stays uniform.
    uvec2 own = child_tile(0u, tile, gl_LocalInvocationID.x);
    vec2 at = vec2(ivec2(min(own, view.size - 1u)));
    float depth = textureLod(depth_image, uv_of_pixel(at), 0.0).r;
    float least_depth = view.has_tile_depths != 0u ? tile_depths[tile_index(0u, tile)].nearest : -HUGE;
    uvec4 stored = textureLod(gbuffer_image, uv_of_pixel(at), 0.0);
    vec3 color = vec3(0.0);
    if (subgroupAny(depth > 0.0)) {
        Pixel pixel;
        Colors colors;
        // Where nothing was drawn the G-buffer is undefined, and must not index a table.
        load_pixel(at, position_of_pixel(at, depth > 0.0 ? depth : 0.5), depth > 0.0 ? stored : uvec4(0u), 1.0, pixel, colors);
        if (depth <= 0.0) pixel.light_mask = 0u;
        color = shade(pixel, colors, simple, general, round_index == 0u, least_depth) * view.exposure;
    }
    if (any(greaterThanEqual(own, view.size))) return;
    if (depth <= 0.0) color = vec3(0.0);
    if (ENVIRONMENT) {
        [[dont_flatten]] if (depth <= 0.0 && round_index == 0u) color = sky(at) * view.exposure;
    }
    if (round_index != 0u) color += textureLod(earlier_rounds, uv_of_pixel(at), 0.0).rgb;
    // Negative light may still be made up for in a later round.
    float least = simple.y < list.simple.y || general.y < list.general.y ? -view.hdr_max : 0.0;
    imageStore(hdr_image, ivec2(own), vec4(storable(color, least), 1.0));
}
