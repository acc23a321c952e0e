// Meters a view from a histogram of a grid of its pixels, and moves its exposure that way. It is one group.
#version 460
#include "common.glsl"

const uint THREADS = 128u;
layout(local_size_x = THREADS) in;
layout(push_constant) uniform constants_block { MeterConstants constants; };

#include "scan.glsl"

layout(binding = BIND_HDR) uniform sampler2D hdr_image;
layout(binding = BIND_DEPTH) uniform sampler2D depth_image;
layout(binding = BIND_EXPOSURE) uniform restrict writeonly image2D exposure_image;
layout(std430, binding = BIND_METERED) restrict buffer metered_block { Metered metered; };

// Radiance from 2^-40 to 2^40, whatever exposure it was stored at.
const float LEAST_STOP = -40.0, BINS_PER_STOP = 16.0;
const uint BINS = 1280u;

shared uint bins[BINS];
shared uint black_surfaces;
// In stops.
shared float median, highlight;

void count_samples() {
    vec2 spacing = vec2(view.size) / vec2(constants.grid);
    float offset = -LEAST_STOP - log2(max(view.exposure, 1e-30));
    for (uint i = gl_LocalInvocationIndex; i < constants.grid.x * constants.grid.y; i += THREADS) {
        vec2 uv = uv_of_pixel(floor((vec2(i % constants.grid.x, i / constants.grid.x) + 0.5) * spacing));
        vec3 color = textureLod(hdr_image, uv, 0.0).rgb;
        float peak = max(max(color.r, color.g), color.b);
        if (peak > 0.0) {
            atomicAdd(bins[uint(clamp((log2(peak) + offset) * BINS_PER_STOP, 0.0, float(BINS - 1u)))], 1u);
        } else if (textureLod(depth_image, uv, 0.0).r > 0.0) {
            atomicOr(black_surfaces, 1u);
        }
    }
}

// Gives the number of samples that are not black.
uint find_percentiles() {
    uvec2 run = thread_run(BINS);
    uint count = 0u, total;
    for (uint bin = run.x; bin < run.y; bin++) count += bins[bin];
    uint below = exclusive_sum(count, total);
    for (uint bin = run.x; bin < run.y; below += bins[bin++]) {
        float stops = (float(bin) + 0.5) / BINS_PER_STOP + LEAST_STOP;
        if (total / 2u - below < bins[bin]) median = stops;
        if (total * 97u / 100u - below < bins[bin]) highlight = stops;
    }
    return total;
}

void main() {
    for (uint bin = gl_LocalInvocationIndex; bin < BINS; bin += THREADS) bins[bin] = 0u;
    if (gl_LocalInvocationIndex == 0u) black_surfaces = 0u;
    barrier();
    count_samples();
    barrier();
    bool is_lit = find_percentiles() != 0u;
    barrier();
    if (gl_LocalInvocationIndex != 0u) return;

    Metered past = Metered(view.exposure, 0u);
    if (constants.has_past != 0u) past = metered;
    float stops = log2(max(past.exposure, 1e-30));
    // Surfaces may be black only because the exposure was too low for the image to hold them.
    float wanted = black_surfaces != 0u ? max(stops, 0.0) : stops;
    if (is_lit) {
        // Percentiles ignore lamps and glints, and the limit keeps a pool of light from burning out when most of the
        // picture is its dim surroundings.
        wanted = min(0.5 * (log2(0.18) - median + log2(0.9) - highlight), log2(1.5) - highlight) + constants.compensation;
    }
    stops = mix(stops, wanted, past.is_settled != 0u ? constants.step : 1.0);
    bool is_in_range = is_lit && exp2(highlight) * view.exposure < 0.9 * view.hdr_max;
    float exposure = clamp(exp2(stops), constants.range.x, constants.range.y);
    metered = Metered(exposure, past.is_settled | uint(is_in_range));
    imageStore(exposure_image, ivec2(0), vec4(exposure));
}
