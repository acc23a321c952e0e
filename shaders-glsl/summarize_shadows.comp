// Bounds the texels that a filter can read from within one cell of a shadow map, a cell in each thread.
#version 460
#include "compute.glsl"
#include "shadow_atlas.glsl"

layout(local_size_x = GROUP_SIZE) in;
layout(push_constant) uniform constants_block { uint job_count; };

READS(BIND_SUMMARY_JOBS, SummaryJob, jobs);
WRITES(BIND_SHADOW_SUMMARIES, ShadowSummary, summaries);

// The filter reads two texels past the cell on each side.
const int QUADS_ACROSS = int(SHADOW_CELL) / 2 + 2;

vec4 quad_at(vec4 tile, vec2 first, vec2 quad) {
    return gather_texels(tile, gather_point(tile, first + 2.0 * quad));
}

vec2 slope_of(vec4 quad) {
    return quad.yz - quad.x;
}

void main() {
    if (GROUP_INDEX >= job_count) return;
    SummaryJob job = jobs[GROUP_INDEX];
    float number = float(job.skipped) + float(int(gl_LocalInvocationIndex)), row = floor((number + 0.5) / float(job.size.x));
    if (row >= float(job.size.y)) return;
    vec4 tile = vec4(ivec4(job.tile));
    vec2 cell = vec2(ivec2(job.first)) + vec2(number - row * float(job.size.x), row), first = cell * float(SHADOW_CELL) - 2.0;

    // Any slope gives true bounds. The gentler of two gives tight ones, also where one lies across an edge.
    vec2 a = slope_of(quad_at(tile, first, vec2(1.0))), b = slope_of(quad_at(tile, first, vec2(QUADS_ACROSS - 2)));
    vec2 slope = clamp(clamp(a, min(b, 0.0), max(b, 0.0)), -1.0, 1.0);
    vec4 low = vec4(HUGE), high = vec4(-HUGE);
    [[unroll]] for (int y = 0; y < QUADS_ACROSS; y++) {
        [[unroll]] for (int x = 0; x < QUADS_ACROSS; x++) {
            vec2 from_middle = vec2(2 * x - QUADS_ACROSS, 2 * y - QUADS_ACROSS) + 1.0;
            vec4 above = quad_at(tile, first, vec2(x, y)) - dot(slope, from_middle);
            low = min(low, above);
            high = max(high, above);
        }
    }
    vec4 within_quad = slope.x * vec4(-0.5, 0.5, -0.5, 0.5) + slope.y * vec4(-0.5, -0.5, 0.5, 0.5);
    low -= within_quad;
    high -= within_quad;
    vec2 bounds = vec2(min(min(low.x, low.y), min(low.z, low.w)), max(max(high.x, high.y), max(high.z, high.w)));
    float rounding = 4e-7 * (max(abs(bounds.x), abs(bounds.y)) + 8.0 * (abs(slope.x) + abs(slope.y)));
    summaries[summary_index(tile, cell)] = ShadowSummary(slope, bounds.x - rounding, bounds.y + rounding);
}
