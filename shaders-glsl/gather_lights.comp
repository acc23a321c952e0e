// Copies the lights that reach one tile from its parent's list into a list of its own, a tile in each group.
// variants: WIDE
#version 460
#include "compute.glsl"
#include "tiles.glsl"

// Large tiles are few and their lists long, so they get more threads.
#ifdef WIDE
layout(local_size_x = 256) in;
#else
layout(local_size_x = 16) in;
#endif
layout(push_constant) uniform constants_block { uint level; };

#include "scan.glsl"

WRITES(BIND_TILE_LISTS, TileList, tile_lists);
WRITES(BIND_LIST_POOL, uint, pool);
// For each block: its tile's X and Y, and how many lights it holds and which of the tile's blocks it is.
WRITES(BIND_BLOCK_OWNERS, uvec2, block_owners);

shared uint blocks_before;

void main() {
    uvec2 tile = gl_WorkGroupID.xy;
    TileList source = child_list(root_list(), tile.y * view.tiles[level].x + tile.x);
    if (level < TILE_LEVELS - 1u) source = child_list(tile_lists[parent_list_index(level, tile)], child_index(level, tile));

    uvec2 run = thread_run(blocks_of(source.count));
    uint count = 0u, total;
    for (uint block = run.x; block < run.y; block++) count += bitCount(pool[source.masks + block]);
    uint before = exclusive_sum(count, total), blocks = blocks_of(total);
    if (gl_LocalInvocationIndex == 0u) blocks_before = atomicAdd(totals.blocks_wanted[level], blocks);
    barrier();

    uint end = blocks_before + blocks, first = first_block_of(level) + blocks_before;
    uint start = view.pool_start + first * BLOCK_WORDS;
    // Without room, the children all walk this tile's share of its parent's list: slower, never wrong.
    bool fits = blocks == 0u || first + blocks <= view.pool_blocks;
    TileList list = fits ? TileList(start, start + 32u * blocks, total, blocks) : source;
    if (gl_LocalInvocationIndex == 0u) {
        tile_lists[list_index(level, tile)] = list;
        if (fits && blocks != 0u) {
            atomicMax(list_tests[level].count, end);
            atomicMax(list_tests[level].groups.x, min(end, GROUPS_PER_ROW));
            atomicMax(list_tests[level].groups.y, (end + GROUPS_PER_ROW - 1u) / GROUPS_PER_ROW);
            atomicMax(list_tests[level].groups.z, 1u);
        }
    }
    if (!fits || total == 0u) return;

    for (uint block = gl_LocalInvocationIndex; block < blocks; block += gl_WorkGroupSize.x) {
        block_owners[first + block] = uvec2(tile.x | tile.y << 16, block << 6 | min(total - 32u * block, 32u));
    }
    if (total + gl_LocalInvocationIndex < in_whole_turns(total)) pool[start + total + gl_LocalInvocationIndex] = 0u;
    // One loop for words and bits, so that threads with sparse words do not wait for those with full ones.
    uint next = start + before, block = run.x, bits = 0u;
    if (count != 0u) do {
        if (bits == 0u) bits = pool[source.masks + block++];
        if (bits != 0u) pool[next++] = pool[source.indices + 32u * (block - 1u) + findLSB(bits)];
        bits &= bits - 1u;
    } while (next < start + before + count);
}
