// What compute passes share.
#ifndef COMPUTE_GLSL
#define COMPUTE_GLSL

#include "common.glsl"

// This group's number in a dispatch that wraps into rows.
#define GROUP_INDEX (gl_WorkGroupID.y * GROUPS_PER_ROW + gl_WorkGroupID.x)
#define THREAD_INDEX (GROUP_INDEX * GROUP_SIZE + gl_LocalInvocationIndex)

layout(std430, binding = BIND_COUNTERS) restrict buffer counters_block {
    Totals totals;
    Dispatch list_tests[TILE_LEVELS];
    Dispatch resolve_rounds[MAX_ROUNDS];
};

// Light lists are made from the largest tiles down, and each level's blocks follow those of the levels above.
uint first_block_of(uint level) {
    uint first = 0u;
    [[unroll]] for (uint above = 2u; above < TILE_LEVELS; above++) {
        if (above > level) first += totals.blocks_wanted[above];
    }
    return first;
}

#endif
