// What every shader starts from: the shared layout, ways to declare buffers, and the view.
#ifndef COMMON_GLSL
#define COMMON_GLSL

#extension GL_EXT_control_flow_attributes : require

#include "layout.glsl"

#define READS(slot, Type, name) layout(std430, binding = slot) restrict readonly buffer name##_block { Type name[]; }
#define WRITES(slot, Type, name) layout(std430, binding = slot) restrict buffer name##_block { Type name[]; }

const float PI = 3.14159265359;
// Stands in for infinity where that would give a NaN.
const float HUGE = 1e30;

layout(std140, binding = BIND_VIEW) uniform view_block { ViewUniforms view; };

// Subtracts the large parts first, which is exact where it matters: near the origin.
vec3 relative_to(vec3 high, vec3 low, vec3 origin_high, vec3 origin_low) {
    precise vec3 relative = (high - origin_high) + (low - origin_low);
    return relative;
}

vec3 relative_to_camera(vec3 high, vec3 low) {
    return relative_to(high, low, view.camera_high, view.camera_low);
}

// Some compilers leave `dot` as three products and two sums.
float fused_dot(vec3 a, vec3 b) {
    return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z));
}

float plane_at(vec4 plane, vec3 point) {
    return fma(plane.x, point.x, fma(plane.y, point.y, fma(plane.z, point.z, plane.w)));
}

// `normalize`, with one division.
vec3 unit(vec3 v) {
    return v * inversesqrt(fused_dot(v, v));
}

vec3 normalize_or(vec3 v, vec3 fallback) {
    float squared = fused_dot(v, v);
    return squared > 1e-36 && squared < 1e38 ? v * inversesqrt(squared) : fallback;
}

// Rounds a value from -0.5 to 2^22. The sum pushes the fraction out of the mantissa, at less cost than a conversion.
uint nearest_whole(float value) {
    precise float shifted = value + 12582912.0;
    return floatBitsToUint(shifted) & 0x3FFFFFu;
}

uvec2 nearest_whole(vec2 value) {
    return uvec2(nearest_whole(value.x), nearest_whole(value.y));
}

// The centre of a pixel in clip space.
vec2 clip_from_pixel(vec2 pixel) {
    return (2.0 * pixel + 1.0 - vec2(view.size)) * (1.0 / vec2(view.size));
}

vec2 uv_of_pixel(vec2 pixel) {
    return (pixel + 0.5) * view.texel;
}

// For gathering the four pixels around a corner. Past the view's edge, it gives pixels of the edge.
vec2 uv_of_corner(vec2 corner) {
    return min(corner * view.texel, view.last_gather);
}

vec2 pixel_from_clip(vec2 clip) {
    return (0.5 * clip + 0.5) * vec2(view.size) - 0.5;
}

float pixel_size_at(float distance) {
    return view.pixel_size.x + view.pixel_size.y * distance;
}

// `limits` are as in `CullRecord`. Keep in step with `Eye::margin`.
bool is_within_limits(vec3 center, float radius, vec3 limits) {
    if (view.bake != BAKE_NONE) return limits.z == 0.0;
    float distance = length(center), pixel = pixel_size_at(distance);
    // Levels of detail overlap a little, so that rounding never leaves an object without one.
    bool is_too_large = limits.z != 0.0 && 2.0 * radius > 1.00001 * limits.z * pixel;
    return (limits.x == 0.0 || distance <= limits.x + radius) && 2.0 * radius >= limits.y * pixel && !is_too_large;
}

// The bits from `first` to `last`, both included.
uint bit_span(uint first, uint last) {
    return (0xFFFFFFFFu << first) & (0xFFFFFFFFu >> (31u - last));
}

// Bit `first` and the `more` bits above it, wrapped around. `more` is at most 31.
uint wrapped_bit_span(uint first, uint more) {
    uint span = bit_span(0u, more);
    return span << (first & 31u) | span >> 1 >> (31u - (first & 31u));
}

#endif
