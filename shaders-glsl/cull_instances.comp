// Tests one chunk of instances against one region in each group, and leaves a bit for each one to draw.
#version 460
#include "compute.glsl"
#include "receivers.glsl"
#include "regions.glsl"

layout(local_size_x = CHUNK_SIZE) in;
layout(push_constant) uniform constants_block { CullConstants constants; };

READS(BIND_CULL_RECORDS, CullRecord, records);
READS(BIND_JOBS, Job, jobs);
READS(BIND_PYRAMID, float, pyramid);
// For each job: which instances to draw, and which have the same triangles as the one before.
WRITES(BIND_JOB_MASKS, uvec2, job_masks);
WRITES(BIND_HISTORY, uint, history);

shared uint visible_bits, joined_bits;

bool is_over_receivers(uint cascade, uvec2 among, vec3 center, vec3 extent) {
    vec2 reach = vec2(dot(abs(cascades[cascade].texel_x.xyz), extent), dot(abs(cascades[cascade].texel_y.xyz), extent));
    Squares squares = squares_around(cascade, center, reach);
    bool found = false;
    for (uint row = 0u; row < squares.row_count && !found; row++) {
        uint word = receiver_word(cascade, squares, row);
        found = (receivers[word] & squares.columns & among.x) != 0u && (among.y & 1u << word % 32u) != 0u;
    }
    return found;
}

// Whether the box lies behind everything that the early phase drew over it.
bool is_occluded(vec3 center, vec3 extent) {
    vec3 low = vec3(HUGE), high = vec3(-HUGE);
    bool in_front = true;
    [[unroll]] for (uint i = 0u; i < 8u; i++) {
        vec3 corner = center + extent * (2.0 * vec3(i & 1u, i >> 1 & 1u, i >> 2) - 1.0);
        vec4 clip = view.clip_from_relative * vec4(corner, 1.0);
        in_front = in_front && clip.w > 1e-20;
        low = min(low, clip.xyz / clip.w);
        high = max(high, clip.xyz / clip.w);
    }
    if (!in_front) return false;

    vec2 last_pixel = vec2(view.size - 1u);
    uvec2 first = nearest_whole(clamp(pixel_from_clip(low.xy) - 0.5, vec2(0.0), last_pixel)) / PYRAMID_CELL;
    uvec2 last = nearest_whole(clamp(pixel_from_clip(high.xy) + 0.5, vec2(0.0), last_pixel)) / PYRAMID_CELL;
    uvec4 level = view.pyramid[0];
    [[unroll]] for (uint i = 1u; i < PYRAMID_LEVELS; i++) {
        if ((last.x - first.x + 1u) * (last.y - first.y + 1u) > 64u) {
            first /= 4u;
            last /= 4u;
            level = view.pyramid[i];
        }
    }
    // The margin keeps a flat object from hiding behind its own depth.
    float nearest = high.z * 1.0001 + 1e-30;
    bool occluded = true;
    for (uvec2 cell = first; occluded && cell.y <= last.y;) {
        occluded = nearest < pyramid[level.z + cell.y * level.x + cell.x];
        cell = cell.x < last.x ? uvec2(cell.x + 1u, cell.y) : uvec2(first.x, cell.y + 1u);
    }
    return occluded;
}

bool is_drawn_early(Job job, vec3 center, vec3 extent, uint bit) {
    if (constants.occlusion == 0u || job.order != ORDER_ANY) return constants.occlusion == 0u || job.order == ORDER_EARLY;
    if (constants.occlusion == 1u) return (history[job.chunk] & bit) != 0u;
    return length(extent) > 0.05 * float(view.size.y) * pixel_size_at(length(center));
}

void main() {
    if (GROUP_INDEX >= constants.job_count) return;
    Job job = jobs[GROUP_INDEX];
    uint lane = gl_LocalInvocationIndex, slot = job.chunk * CHUNK_SIZE + lane, bit = 1u << lane;
    if (lane == 0u) visible_bits = joined_bits = 0u;
    barrier();

    if (lane < job.count) {
        CullRecord record = records[slot];
        vec3 center = relative_to_camera(record.center_high, record.center_low);
        bool visible = is_in_region(record, job.region);
        visible = visible && is_within_limits(record);
        if (visible && constants.phase == PHASE_EARLY) visible = is_drawn_early(job, center, record.extent, bit);
        if (visible && constants.phase == PHASE_LATE) visible = !is_occluded(center, record.extent);
        uint cascade = regions[job.region].cascade;
        if (visible && cascade != NONE) visible = is_over_receivers(cascade, regions[job.region].squares, center, record.extent);
        if (visible) {
            atomicOr(visible_bits, bit);
            bool is_like_last = lane > 0u && records[slot - 1u].first_index == record.first_index;
            if (is_like_last && records[slot - 1u].vertex_offset == record.vertex_offset) atomicOr(joined_bits, bit);
        }
    }
    barrier();

    if (lane == 0u) {
        uint drawn = visible_bits;
        if (constants.phase == PHASE_LATE) {
            history[job.chunk] = drawn;
            drawn &= ~job_masks[GROUP_INDEX].x;
        }
        job_masks[GROUP_INDEX] = uvec2(drawn, joined_bits & drawn & drawn << 1);
    }
}
