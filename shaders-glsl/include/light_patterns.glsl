// Cookies and profiles. They are runs of words, so any number of any size need no descriptor. Keep in step with
// `LightPattern::at`.
#ifndef LIGHT_PATTERNS_GLSL
#define LIGHT_PATTERNS_GLSL

#include "lights.glsl"

// Where an equirectangular image shows a direction, given as its parts to the right, upward and ahead.
vec2 panorama_uv(vec3 direction) {
    // The angle of a zero vector is undefined.
    direction.z += 1e-18;
    return vec2(0.5 + atan(direction.x, direction.z) * (0.5 / PI), atan(length(direction.xz), direction.y) * (1.0 / PI));
}

vec2 pattern_size(uint pattern) {
    return uintBitsToFloat(uvec2(words[pattern + PATTERN_WIDTH], words[pattern + PATTERN_HEIGHT]));
}

// The four words around a place in a pattern, and their weights.
struct Taps {
    uvec4 values;
    vec4 weights;
};

// `place` is whole at a value. An axis that repeats may pass its ends by less than its length.
Taps pattern_taps(uint pattern, vec2 place, bvec2 repeats) {
    vec2 size = pattern_size(pattern), corner = floor(place), share = place - corner;
    vec4 at = vec4(corner, corner + 1.0);
    at = mix(at, at + size.xyxy * (vec4(lessThan(at, vec4(0.0))) - step(size.xyxy, at)), repeats.xyxy);
    // Clamped as integers, so that not even a NaN reads outside.
    uvec4 whole = uvec4(clamp(ivec4(at), ivec4(0), ivec4(size.xyxy) - 1));
    uvec4 index = pattern + PATTERN_VALUES + whole.yyww * uint(size.x) + whole.xzxz;
    vec4 sides = vec4(1.0 - share, share);
    return Taps(uvec4(words[index.x], words[index.y], words[index.z], words[index.w]), sides.xzxz * sides.yyww);
}

// `uv` is from 0 to 1. Texels hold square roots, in 11, 11 and 10 bits.
vec3 cookie_color(uint cookie, vec2 uv, bvec2 repeats) {
    Taps taps = pattern_taps(cookie, uv * pattern_size(cookie) - 0.5, repeats);
    vec4 red = vec4(ivec4(taps.values & 0x7FFu)), green = vec4(ivec4(taps.values >> 11 & 0x7FFu)), blue = vec4(ivec4(taps.values >> 22));
    const vec3 WHITE = vec3(2047.0, 2047.0, 1023.0);
    return taps.weights * mat3x4(red * red, green * green, blue * blue) * (1.0 / (WHITE * WHITE));
}

// `local` is along the light's right, up and ahead.
float profile_factor(uint profile, vec3 local) {
    vec2 size = pattern_size(profile);
    vec2 range = uintBitsToFloat(uvec2(words[profile + PATTERN_FIRST_ANGLE], words[profile + PATTERN_LAST_ANGLE]));
    vec2 angles = panorama_uv(local.yzx);
    float share = (180.0 * angles.y - range.x) / (range.y - range.x);
    Taps taps = pattern_taps(profile, vec2(share * (size.x - 1.0), (angles.x - 0.5) * size.y), bvec2(false, true));
    return abs(share - 0.5) <= 0.5001 ? dot(uintBitsToFloat(taps.values), taps.weights) : 0.0;
}

// What multiplies the colours of the local light `index`, which has LIGHT_PATTERNED, at `offset` from it.
vec3 light_pattern(uint index, vec3 offset) {
    vec3 forward = light_axes[index].forward, right = light_axes[index].right, factor = vec3(1.0);
    vec3 local = offset * mat3(right, cross(right, forward) * light_axes[index].up_sign, forward);
    uint cookie = words[lights[index].extra + EXTRA_COOKIE], profile = words[lights[index].extra + EXTRA_PROFILE];
    [[dont_flatten]] if (cookie != 0u) {
        float cosine = lights[index].shape.x;
        bool is_slide = (lights[index].flags & LIGHT_SPOT) != 0u && cosine > 0.0;
        vec2 uv;
        [[dont_flatten]] if (is_slide) {
            float scale = 0.5 * cosine / max(sqrt(max((1.0 - cosine) * (1.0 + cosine), 0.0)) * local.z, 1e-18);
            uv = clamp(0.5 + vec2(local.x, -local.y) * scale, 0.0, 1.0);
        } else {
            uv = panorama_uv(local);
        }
        factor = cookie_color(cookie, uv, bvec2(!is_slide, false));
    }
    [[dont_flatten]] if (profile != 0u) factor *= profile_factor(profile, local);
    return factor;
}

// The same for a directional light, at a place relative to the camera.
vec3 sun_pattern(GlobalLight light, vec3 position) {
    vec2 uv = vec2(plane_at(light.cookie_planes[0], position), plane_at(light.cookie_planes[1], position));
    return cookie_color(words[light.extra + EXTRA_COOKIE], fract(uv), bvec2(true));
}

#endif
