// Poses a vertex in each thread, and writes it as the three vertex streams hold it.
#version 460
#include "compute.glsl"
#include "deform.glsl"

layout(local_size_x = GROUP_SIZE) in;
layout(push_constant) uniform constants_block { DeformConstants constants; };

READS(BIND_DEFORM_JOBS, DeformJob, jobs);
// All the positions, then all the surface attributes, then all the details.
WRITES(BIND_DEFORMED, uint, streams);

uint job_of(uint group) {
    uint low = 0u, high = constants.job_count;
    while (high - low > 1u) {
        uint middle = (low + high) / 2u;
        if (jobs[middle].first_group <= group) low = middle; else high = middle;
    }
    return low;
}

uvec2 pack_direction(vec3 direction, float w) {
    direction = normalize_or(direction, vec3(0.0));
    return uvec2(packSnorm2x16(direction.xy), packSnorm2x16(vec2(direction.z, w)));
}

void main() {
    DeformJob job = jobs[job_of(GROUP_INDEX)];
    uint within = THREAD_INDEX - job.first_group * GROUP_SIZE, vertex = job.first_vertex + within;
    if (within >= job.count) return;
    Deformed it = deform(job.rig, job.pose, vertex);
    [[dont_flatten]] if (job.is_flat != 0u) {
        uint first = vertex / 3u * 3u;
        vec3 next = deform(job.rig, job.pose, first + (vertex + 1u) % 3u).position - it.position;
        vec3 last = deform(job.rig, job.pose, first + (vertex + 2u) % 3u).position - it.position;
        it.normal = cross(normalize_or(next, vec3(0.0)), normalize_or(last, vec3(0.0)));
    }
    RigVertex rest = rig_vertices[job.rig.first_vertex + vertex];
    uvec4 surface = uvec4(pack_direction(it.normal, 0.0), rest.surface.zw);
    uvec2 tangent = pack_direction(it.tangent, unpackSnorm2x16(rest.detail[1]).y);
    uint room = constants.group_count * GROUP_SIZE;
    [[unroll]] for (uint i = 0u; i < 3u; i++) streams[3u * THREAD_INDEX + i] = floatBitsToUint(it.position[i]);
    [[unroll]] for (uint i = 0u; i < 4u; i++) streams[3u * room + 4u * THREAD_INDEX + i] = surface[i];
    [[unroll]] for (uint i = 0u; i < 6u; i++) streams[7u * room + 6u * THREAD_INDEX + i] = i < 2u ? tangent[i & 1u] : rest.detail[i];
}
