// The scene's lights. A host's own shaders can include this too.
#ifndef LIGHTS_GLSL
#define LIGHTS_GLSL

#include "common.glsl"

READS(BIND_LIGHTS, LightRecord, lights);
READS(BIND_LIGHT_POSITIONS, LightPosition, light_positions);
READS(BIND_LIGHT_AXES, LightAxes, light_axes);
READS(BIND_WORDS, uint, words);

uint light_parameter_count(uint extra) {
    return words[extra + EXTRA_PARAMETER_COUNT];
}

// One of the values of `Scene::set_light_parameters`, or zero past the last. `extra` is the light's field of that name.
vec4 light_parameter(uint extra, uint index) {
    if (index >= light_parameter_count(extra)) return vec4(0.0);
    uint at = extra + EXTRA_SCOPE_ENTRIES + words[extra + EXTRA_SCOPE_COUNT] + 4u * index;
    return uintBitsToFloat(uvec4(words[at], words[at + 1u], words[at + 2u], words[at + 3u]));
}

// A, at a distance within the light's range.
float attenuate(vec4 coefficients, float distance, float distance_squared) {
    float divisor = coefficients.x + coefficients.y * distance + coefficients.z * distance_squared;
    divisor = divisor < 0.0 ? min(divisor, -1e-4) : max(divisor, 1e-4);
    float share = distance_squared * coefficients.w;
    return max(1.0 - share * share, 0.0) / divisor;
}

// S. A point light is a cone that holds every direction, so it needs no branch of its own.
float spot_factor(vec4 cone, uint flags, float rho) {
    float fade = clamp((rho - cone.x) * cone.y, 0.0, 1.0);
    float factor = cone.z == 2.0 ? fade * fade : fade;
    [[dont_flatten]] if ((flags & LIGHT_ANY_FALLOFF) != 0u) {
        [[dont_flatten]] if (fade > 0.0) factor = pow(fade, cone.z);
    }
    return factor;
}

// The listed nodes above an object, nearest first. The first few stay in registers.
struct ScopeChain {
    uvec4 nearest;
    uint first;
    uint count;
};

ScopeChain load_scope_chain(uint first, uint count) {
    uvec4 nearest = uvec4(count != 0u ? words[first] : NONE, NONE, NONE, NONE);
    [[dont_flatten]] if (count > 1u) {
        [[unroll]] for (uint i = 1u; i < 4u; i++) nearest[i] = i < count ? words[first + i] : NONE;
    }
    return ScopeChain(nearest, first, count);
}

bool is_in_scope(ScopeChain chain, uint flags, uint extra) {
    uint entries = extra + EXTRA_SCOPE_ENTRIES, count = words[extra + EXTRA_SCOPE_COUNT];
    bool lit = (flags & LIGHT_CONFINED) == 0u;
    if (count != 0u) {
        for (uint i = 0u; i < chain.count; i++) {
            uint node = words[chain.first + i], at = entries;
            for (uint left = count; left > 1u; left -= left / 2u) {
                at += words[at + left / 2u] >> 1 <= node ? left / 2u : 0u;
            }
            if (words[at] >> 1 == node) {
                lit = (words[at] & 1u) != 0u;
                break;
            }
        }
    }
    return lit;
}

#endif
