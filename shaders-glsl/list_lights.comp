// Writes the lights of each fine tile as one run of the pool, a tile in each thread.
#version 460
#include "compute.glsl"
#include "tiles.glsl"

layout(local_size_x = 32) in;
layout(push_constant) uniform constants_block { uint finest_level; };

READS(BIND_TILE_LISTS, TileList, tile_lists);
WRITES(BIND_FINE_LISTS, FineList, fine_lists);
WRITES(BIND_LIST_POOL, uint, pool);

// Both loops walk a whole list and pick out their own: slower, but the same sums.
FineList unsplit(TileList list) {
    return FineList(list.indices + uvec2(0u, list.count), list.indices + uvec2(0u, list.count));
}

// The list of a larger tile, which all its fine tiles share.
FineList shared_list(uvec2 tile) {
    TileList list = tile_lists[list_index(finest_level, tile >> tile_size_log2(finest_level) - tile_size_log2(0u))];
    // One that found no room may be the list of every light, whose gaps would mislead the search.
    if (list.mask_stride == 0u) return unsplit(list);
    uint first = list.indices, last = list.indices + list.count;
    while (first < last) {
        uint middle = first + (last - first) / 2u;
        if (entry_has(pool[middle], LIGHT_SIMPLE)) first = middle + 1u; else last = middle;
    }
    return FineList(uvec2(list.indices, first), uvec2(first, list.indices + list.count));
}

// A tile takes its parent's list without room, and where making its own would take more turns than a software device allows.
FineList own_list(TileList source) {
    FineList list = unsplit(source);
    if (source.count != 0u && source.count <= 32u * view.lights_per_round) {
        uint count = 0u, counted = 0u;
        do count += bitCount(pool[source.masks + counted]); while (++counted < blocks_of(source.count));
        // The cap keeps the sum over all tiles from wrapping.
        uint longest_own = min(8u * view.lights_per_round, 0xFFFFFFFFu / (view.tiles[0].x * view.tiles[0].y) - LIGHTS_PER_TURN);
        uint words = count <= longest_own ? in_whole_turns(count) : 0u;
        uint start = view.pool_start + view.pool_blocks * BLOCK_WORDS, before = atomicAdd(totals.fine_words_wanted, words);
        if (count <= longest_own && before <= view.pool_end - start && words <= view.pool_end - start - before) {
            uint next = start + before, end = next + count, simple_end = next, block = 0u, bits = 0u;
            [[unroll]] for (uint i = 0u; i < LIGHTS_PER_TURN - 1u; i++) {
                if (count + i < words) pool[end + i] = 0u;
            }
            // One loop for words and bits, so that threads with sparse words do not wait for those with full ones.
            if (count != 0u) do {
                if (bits == 0u) bits = pool[source.masks + block++];
                uint entries = source.indices + 32u * (block - 1u);
                [[unroll]] for (uint i = 0u; i < 3u; i++) {
                    if (bits != 0u) {
                        uint entry = pool[entries + findLSB(bits)];
                        pool[next++] = entry;
                        simple_end += uint(entry_has(entry, LIGHT_SIMPLE));
                    }
                    bits &= bits - 1u;
                }
            } while (next < end);
            list = FineList(uvec2(start + before, simple_end), uvec2(simple_end, end));
        }
    }
    return list;
}

void main() {
    uvec2 parent = gl_WorkGroupID.xy, tile = child_tile(1u, parent, gl_LocalInvocationIndex);
    if (any(greaterThanEqual(tile, view.tiles[0].xy))) return;
    FineList list;
    [[dont_flatten]] if (finest_level == 0u) {
        list = own_list(child_list(tile_lists[list_index(1u, parent)], gl_LocalInvocationIndex));
    } else {
        list = shared_list(tile);
    }
    fine_lists[tile_index(0u, tile)] = list;

    uint longest = max(list.simple.y - list.simple.x, list.general.y - list.general.x);
    if (longest <= view.lights_per_round) return;
    for (uint round = 1u; round * view.lights_per_round < longest; round++) {
        [[unroll]] for (uint i = 0u; i < 3u; i++) atomicMax(resolve_rounds[round].groups[i], view.resolve_groups[i]);
    }
}
