// Counts what passes each test of a view's culling, a job in each thread. Only views that are counted run it.
#version 460
#include "census.glsl"
#include "regions.glsl"

layout(local_size_x = GROUP_SIZE) in;
layout(push_constant) uniform constants_block { uint job_count; uint had_late_phase; };

READS(BIND_CULL_RECORDS, CullRecord, records);
READS(BIND_JOBS, Job, jobs);
READS(BIND_JOB_MASKS, uvec2, job_masks);

void main() {
    if (THREAD_INDEX >= job_count) return;
    Job job = jobs[THREAD_INDEX];
    uint late = had_late_phase != 0u ? job_masks[THREAD_INDEX].x : 0u;
    // In the order of the census.
    uvec4 instances = uvec4(0u), triangles = uvec4(0u);
    for (uint lane = 0u; lane < job.count; lane++) {
        CullRecord record = records[job.chunk * CHUNK_SIZE + lane];
        bool in_frustum = is_in_region(record, job.region);
        uvec4 passed = uvec4(true, in_frustum, in_frustum && is_within_limits(record), late >> lane & 1u);
        instances += passed;
        triangles += passed * (record.index_count / 3u);
    }
    for (uint stage = 0u; stage < 4u; stage++) {
        atomicAdd(census.instances[stage], instances[stage]);
        ADD_WIDE(census.triangles[stage], triangles[stage]);
    }
}
