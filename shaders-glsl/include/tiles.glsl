// The four levels of screen tiles, and their light lists. Level 0 is the finest.
#ifndef TILES_GLSL
#define TILES_GLSL

#include "common.glsl"

uvec2 tile_size_log2(uint level) {
    uint width = TILE_WIDTHS_LOG2 >> 4u * level & 15u;
    return uvec2(width, 5u * level + 5u - width);
}

// How the 32 children of a tile of this level lie; level 0's are pixels.
uvec2 child_grid_log2(uint level) {
    uint columns = TILE_WIDTHS_LOG2 - (TILE_WIDTHS_LOG2 << 4) >> 4u * level & 15u;
    return uvec2(columns, 5u - columns);
}

uint tile_index(uint level, uvec2 tile) {
    return view.tiles[level].z + tile.y * view.tiles[level].x + tile.x;
}

uvec2 child_tile(uint level, uvec2 tile, uint child) {
    uvec2 grid = child_grid_log2(level);
    return (tile << grid) + uvec2(child & ((1u << grid.x) - 1u), child >> grid.x);
}

// Fine tiles have no children, so the list table leaves them out.
uint list_index(uint level, uvec2 tile) {
    return tile_index(level, tile) - view.tiles[1].z;
}

// Which child of its parent a tile of this level is.
uint child_index(uint level, uvec2 tile) {
    uvec2 grid = child_grid_log2(level + 1u), within = tile & ((uvec2(1) << grid) - 1u);
    return within.y << grid.x | within.x;
}

uint parent_list_index(uint level, uvec2 tile) {
    return list_index(level + 1u, tile >> child_grid_log2(level + 1u));
}

// The list of every light, with words for each of the largest tiles.
TileList root_list() {
    return TileList(0u, 32u * view.root_blocks, view.light_count, view.root_blocks);
}

// The list narrowed to one child: `masks` are then that child's words.
TileList child_list(TileList list, uint child) {
    return TileList(list.indices, list.masks + child * list.mask_stride, list.count, 0u);
}

uint entry_index(uint entry) {
    return entry & ((1u << ENTRY_INDEX_BITS) - 1u);
}

bool entry_has(uint entry, uint flags) {
    return (entry & flags << ENTRY_INDEX_BITS) != 0u;
}

uint in_whole_turns(uint entries) {
    return (entries + LIGHTS_PER_TURN - 1u) / LIGHTS_PER_TURN * LIGHTS_PER_TURN;
}

uint blocks_of(uint entries) {
    return (entries + 31u) / 32u;
}

vec3 position_at(vec2 pixel, float depth) {
    vec2 clip = clip_from_pixel(pixel) * (view.w_from_depth.x + view.w_from_depth.y * depth);
    return (view.relative_from_ray * vec4(clip, depth, 1.0)).xyz;
}

// Floats order like their bits, whose top part counts eighths of an octave.
uint octave_step(float depth) {
    return floatBitsToUint(max(depth, 1e-20)) >> 20;
}

uint octaves_between(float nearest, float farthest) {
    return wrapped_bit_span(octave_step(nearest), min(octave_step(farthest) - octave_step(nearest), 31u));
}

// Which of a fine tile's 32 steps is nearest to a depth.
uint depth_step(float depth, float nearest, float steps_per_unit) {
    return nearest_whole(clamp((depth - nearest) * steps_per_unit, 0.0, 31.0));
}

float steps_per_unit(float nearest, float farthest) {
    return 31.0 / max(farthest - nearest, 1e-20);
}

#endif
