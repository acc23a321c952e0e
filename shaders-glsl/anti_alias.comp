// Blends a pixel with what the view's earlier frames had of its surface, as far as that still holds.
//
// Colours alone cannot tell a texture's detail from a ghost, so two more things are kept. Depth and the surface's own
// motion show when the past is another surface. Colour over base colour is smooth under any texture, and shows when the
// light, or what is blended over it, has changed.
#version 460
#include "exposure.glsl"
#include "gbuffer.glsl"
#include "motion.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform constants_block { uint is_metered, blended_moves; };

layout(binding = BIND_HDR) uniform sampler2D hdr_image;
layout(binding = BIND_DEPTH) uniform sampler2D depth_image;
layout(binding = BIND_GBUFFER) uniform usampler2D gbuffer_image;
layout(binding = BIND_MOTION) uniform sampler2D motion_image;
layout(binding = BIND_PAST_IMAGES) uniform sampler2D past_colors;
// With the number of frames that the pixel holds.
layout(binding = BIND_PAST_IMAGES + 1u) uniform sampler2D past_lights;
// The depth, and the motion less the camera's.
layout(binding = BIND_PAST_IMAGES + 2u) uniform usampler2D past_surfaces;
layout(binding = BIND_NEXT_IMAGES) uniform restrict writeonly image2D next_colors;
layout(binding = BIND_NEXT_IMAGES + 1u) uniform restrict writeonly image2D next_lights;
layout(binding = BIND_NEXT_IMAGES + 2u) uniform restrict writeonly uimage2D next_surfaces;

const float HALF_MAX = 65504.0;
// Each frame between pixels blurs the past a little, so a moving one holds fewer.
const float FRAMES_IN_MOTION = 4.0;

struct Sample {
    vec3 color;
    vec3 light;
    float depth;
    // How much of it is blended surfaces.
    float cover;
};

Sample sample_at(vec2 pixel) {
    vec2 uv = uv_of_pixel(pixel);
    vec4 stored = textureLod(hdr_image, uv, 0.0);
    vec3 color = clamp(stored.rgb, 0.0, HALF_MAX);
    float depth = textureLod(depth_image, uv, 0.0).r;
    // Even black has a sheen.
    vec3 base = depth > 0.0 ? gbuffer_color(textureLod(gbuffer_image, uv, 0.0)) + 0.02 : vec3(1.0);
    return Sample(color, min(color / base, HALF_MAX), depth, 1.0 - stored.a);
}

vec2 past_uv(vec2 place) {
    return clamp(place, vec2(0.5), motion.past_size - 0.5) * view.texel;
}

// How far below white a display shows a value. Blending these keeps one bright sample from filling its pixel.
vec3 headroom(vec3 value) {
    return mix(1.0 - value, ROOM * ROOM / (max(value, KNEE) + ROOM - KNEE), greaterThan(value, vec3(KNEE)));
}

vec3 from_headroom(vec3 room) {
    return mix(1.0 - room, ROOM * ROOM / max(room, 1e-30) + KNEE - ROOM, lessThan(room, vec3(ROOM)));
}

// The past's `headroom` at `scale` times its value, by Catmull-Rom's filter without its corners. The four texels in the
// middle are read one by one, or a bright one would spread further with each frame.
vec3 past_headroom(vec2 place, vec3 scale) {
    place = clamp(place, vec2(0.5), motion.past_size - 0.5);
    vec2 base = floor(place - 0.5) + 0.5, t = place - base, rest = 1.0 - t;
    vec2 before = -0.5 * t * rest * rest, after = -0.5 * t * t * rest, inner = 1.0 - before - after;
    vec2 share = t * (0.5 + t * (2.0 - 1.5 * t)) / inner, middle = base + share;
    vec2 places[8] = {
        base, {base.x + 1.0, base.y}, {base.x, base.y + 1.0}, base + 1.0,
        {base.x - 1.0, middle.y}, {base.x + 2.0, middle.y}, {middle.x, base.y - 1.0}, {middle.x, base.y + 2.0}};
    vec2 first = inner * (1.0 - share), second = inner * share;
    float weights[8] = {
        first.x * first.y, second.x * first.y, first.x * second.y, second.x * second.y,
        before.x * inner.y, after.x * inner.y, inner.x * before.y, inner.x * after.y};
    vec4 sum = vec4(0.0);
    [[unroll]] for (uint i = 0u; i < 8u; i++) {
        sum += vec4(headroom(textureLod(past_colors, past_uv(places[i]), 0.0).rgb * scale), 1.0) * weights[i];
    }
    return sum.rgb / sum.w;
}

// From 0 to 1: how surely the past is the surface that is here now. `still` is the nearest pixel's `camera_motion`.
float is_same_surface(uvec2 past, vec2 own_motion, vec3 still, float nearest, float farthest) {
    float speed = length(own_motion), depth = uintBitsToFloat(past.x);
    float slack = 0.02 * still.z + 0.5 * (nearest - farthest), least = farthest * min(still.z / max(nearest, 1e-30), 1.0);
    // A surface that moves has changed its depth by an unknown amount.
    if (speed < 0.05 + 0.002 * length(still.xy) && (depth > still.z + slack || depth < least - slack)) return 0.0;
    return clamp(2.0 - distance(own_motion, unpackHalf2x16(past.y)) / (0.4 + 0.15 * speed), 0.0, 1.0);
}

void main() {
    if (any(greaterThanEqual(gl_GlobalInvocationID.xy, view.size))) return;
    ivec2 own = ivec2(gl_GlobalInvocationID.xy);
    vec2 pixel = vec2(own), nearest_pixel = pixel;
    Sample here = sample_at(pixel), low = here, high = here;
    [[unroll]] for (int i = 0; i < 9; i++) {
        if (i == 4) continue;
        vec2 at = clamp(pixel + vec2(i % 3 - 1, i / 3 - 1), vec2(0.0), vec2(view.size - 1u));
        Sample near = sample_at(at);
        if (near.depth > high.depth) nearest_pixel = at;
        low = Sample(min(low.color, near.color), min(low.light, near.light), min(low.depth, near.depth), 0.0);
        high = Sample(max(high.color, near.color), max(high.light, near.light), max(high.depth, near.depth), max(high.cover, near.cover));
    }

    // An edge moves with the surface in front.
    vec2 moved = textureLod(motion_image, uv_of_pixel(nearest_pixel), 0.0).xy;
    vec3 still = camera_motion(nearest_pixel, high.depth);
    vec2 own_motion = moved - still.xy, place = (pixel + 0.5 + moved) * (motion.past_size / vec2(view.size));
    vec3 color = here.color, light = here.light;
    float frames = 1.0;
    [[dont_flatten]] if (motion.has_past_picture != 0u && place == clamp(place, vec2(0.0), motion.past_size)) {
        float gain = metered_gain(is_metered);
        vec4 past = textureLod(past_lights, past_uv(place), 0.0);
        vec3 past_light = past.rgb * motion.exposure_ratio, allowed_light = clamp(past_light, low.light, high.light);
        // The past is lit anew, which keeps its detail. The less that can be trusted, the fewer frames it counts for.
        vec3 relit = (allowed_light * gain + 1e-3) / (past_light * gain + 1e-3), kept = min(relit, 1.0 / relit);
        vec3 past_room = past_headroom(place, motion.exposure_ratio * gain * relit);
        past_room = clamp(past_room, headroom(high.color * gain), headroom(low.color * gain));
        float trust = pow(min(min(kept.r, kept.g), kept.b), 8.0);
        trust *= is_same_surface(textureLod(past_surfaces, past_uv(place), 0.0).xy, own_motion, still, high.depth, low.depth);
        vec2 between = abs(fract(place) - 0.5);
        frames = min(past.a * trust + 1.0, mix(float(ACCUMULATED_FRAMES), FRAMES_IN_MOTION, min(4.0 * (between.x + between.y), 1.0)));
        // Blended surfaces have no motion vectors.
        if (blended_moves != 0u) frames = min(frames, 1.0 / clamp(1.5 * high.cover, 0.01, 1.0));
        color = from_headroom(mix(past_room, headroom(color * gain), 1.0 / frames)) / gain;
        light = mix(allowed_light, light, 1.0 / frames);
    }
    imageStore(next_colors, own, vec4(clamp(color, 0.0, HALF_MAX), 1.0));
    imageStore(next_lights, own, vec4(light, frames));
    imageStore(next_surfaces, own, uvec4(floatBitsToUint(here.depth), packHalf2x16(own_motion), 0u, 0u));
}
