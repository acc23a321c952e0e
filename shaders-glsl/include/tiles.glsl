// The four levels of screen tiles, and their light lists. Level 0 is the finest.
#ifndef TILES_GLSL
#define TILES_GLSL

#include "common.glsl"

// How the 32 children of a tile of this level lie; level 0's are pixels. Keep in step with `tile_size` in Rust.
uvec2 child_grid_log2(uint level) {
    return (level & 1u) == 0u ? uvec2(3, 2) : uvec2(2, 3);
}

uvec2 tile_size_log2(uint level) {
    return uvec2(5u * (level / 2u)) + ((level & 1u) == 0u ? uvec2(3, 2) : uvec2(5));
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
    return TileList(0u, 32u * view.root_blocks, view.root_blocks, view.root_blocks);
}

// The list narrowed to one child: `masks` are then that child's words.
TileList child_list(TileList list, uint child) {
    return TileList(list.indices, list.masks + child * list.mask_stride, list.blocks, 0u);
}

// Floats order like their bits, whose top part counts eighths of an octave.
uint octave_step(float depth) {
    return floatBitsToUint(max(depth, 1e-20)) >> 20;
}

uint octaves_between(float nearest, float farthest) {
    uint first = octave_step(nearest), span = bit_span(0u, min(octave_step(farthest) - first, 31u));
    return span << (first & 31u) | span >> 1 >> (31u - (first & 31u));
}

// Which of a fine tile's 32 steps holds a depth. The result may lie outside 0 to 31.
float depth_step(float depth, float nearest, float steps_per_unit) {
    return (depth - nearest) * steps_per_unit;
}

float steps_per_unit(float nearest, float farthest) {
    return 31.99 / max(farthest - nearest, 1e-20);
}

#endif
