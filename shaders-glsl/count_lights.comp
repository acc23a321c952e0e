// Adds up the fine tiles' lists, a tile in each thread. Only views that are counted run it.
#version 460
#include "census.glsl"
#include "tile_length.glsl"

layout(local_size_x = GROUP_SIZE) in;
layout(push_constant) uniform constants_block { uint round_index; uint by_light; };

layout(binding = BIND_DEPTH) uniform sampler2D depth_image;

void main() {
    uvec2 tile = uvec2(THREAD_INDEX % view.tiles[0].x, THREAD_INDEX / view.tiles[0].x);
    if (tile.y >= view.tiles[0].y) return;
    FineList list = lights_of(tile);
    uvec2 run = min(list.simple.x + uvec2(round_index, round_index + 1u) * view.lights_per_round, list.general.y);
    if (round_index != 0u && run.x == run.y) return;

    uint pixels = 0u, drawn = 0u;
    for (uint i = 0u; i < TILE_WIDTH * TILE_HEIGHT; i++) {
        uvec2 pixel = child_tile(0u, tile, i);
        if (any(greaterThanEqual(pixel, view.size))) continue;
        pixels++;
        drawn += uint(texelFetch(depth_image, ivec2(pixel), 0).r > 0.0);
    }
    if (round_index == 0u) {
        uint count = lights_listed(list);
        atomicAdd(census.tiles_by_lights[min(uint(findMSB(count) + 1), HISTOGRAM_BINS - 1u)], 1u);
        atomicMax(census.most_lights, count);
        atomicAdd(census.pixels_drawn, drawn);
        ADD_WIDE(census.listed_in_tiles, count);
        ADD_WIDE(census.listed_in_pixels, count * pixels);
        ADD_WIDE(census.evaluations, count * drawn);
    }
    if (by_light == 0u || drawn == 0u) return;
    for (uint at = run.x; at < run.y; at++) {
        if (pool[at] != 0u) atomicAdd(light_evaluations[view_lights[entry_index(pool[at])].index], drawn);
    }
}
