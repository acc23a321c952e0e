// Turns the bits of one list's jobs into indirect draws in each group, in order. Neighbours that share triangles share a draw.
#version 460
#include "compute.glsl"

layout(local_size_x = GROUP_SIZE) in;
layout(push_constant) uniform constants_block { CullConstants constants; };

#include "scan.glsl"

READS(BIND_CULL_RECORDS, CullRecord, records);
READS(BIND_JOBS, Job, jobs);
READS(BIND_JOB_MASKS, uvec2, job_masks);
READS(BIND_DRAW_LISTS, DrawList, lists);
WRITES(BIND_DRAWS, Draw, draws);
WRITES(BIND_DRAW_COUNTS, uint, draw_counts);

void main() {
    if (GROUP_INDEX >= constants.list_count) return;
    DrawList list = lists[GROUP_INDEX];
    uvec2 run = list.first_job + thread_run(list.job_count);
    uint count = 0u, total, instances = 0u, triangles = 0u;
    for (uint job = run.x; job < run.y; job++) count += bitCount(job_masks[job].x & ~job_masks[job].y);
    uint next = list.first_draw + exclusive_sum(count, total);
    if (gl_LocalInvocationIndex == 0u) draw_counts[GROUP_INDEX] = total;

    for (uint job = run.x; job < run.y; job++) {
        uvec2 masks = job_masks[job];
        for (uint starts = masks.x & ~masks.y; starts != 0u; starts &= starts - 1u) {
            uint lane = findLSB(starts), slot = jobs[job].chunk * CHUNK_SIZE + lane;
            uint joined = 1u + findLSB(~(masks.y >> lane >> 1)), indices = records[slot].index_count;
            draws[next++] = Draw(indices, joined, records[slot].first_index, records[slot].vertex_offset, slot);
            instances += joined;
            triangles += joined * (indices / 3u);
        }
    }
    if (view.count != 0u && instances != 0u) {
        if (constants.phase == PHASE_SHADOW) {
            atomicAdd(totals.shadow_triangles_drawn, triangles);
        } else {
            atomicAdd(totals.instances_drawn, instances);
            atomicAdd(totals.triangles_drawn, triangles);
        }
    }
}
