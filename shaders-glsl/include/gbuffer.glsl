// The G-buffer: 16 bytes a pixel. The top two bits of each word together hold the occlusion.
//
//   x  square root of the base colour, 10:10:10
//   y  shading normal, octahedral 15:15
//   z  the triangle's own normal, octahedral 10:10, and roughness, 10
//   w  surface index, 20, and metallic, 10
#ifndef GBUFFER_GLSL
#define GBUFFER_GLSL

#include "common.glsl"

const uint NORMAL_BITS = 15u;

// Octahedral codes use an odd number of values, so that the axes come back exactly.
uint pack_direction(vec3 v, uint bits) {
    vec2 p = v.xy * (1.0 / max(abs(v.x) + abs(v.y) + abs(v.z), 1e-30));
    if (v.z < 0.0) p = (1.0 - abs(p.yx)) * vec2(p.x < 0.0 ? -1.0 : 1.0, p.y < 0.0 ? -1.0 : 1.0);
    float half_range = float((1u << (bits - 1u)) - 1u);
    uvec2 code = nearest_whole(clamp(p, -1.0, 1.0) * half_range + half_range);
    return code.x | code.y << bits;
}

// The direction as a point of the octahedron, whose length is from 0.58 to 1.
vec3 unpack_octahedral(uint word, uint bits) {
    ivec2 code = ivec2(uvec2(word, word >> bits) & ((1u << bits) - 1u));
    vec2 p = vec2(code) * (1.0 / float((1u << (bits - 1u)) - 1u)) - 1.0;
    float z = 1.0 - abs(p.x) - abs(p.y), fold = max(-z, 0.0);
    return vec3(p.x < 0.0 ? p.x + fold : p.x - fold, p.y < 0.0 ? p.y + fold : p.y - fold, z);
}

uint pack_10(float unit) {
    return nearest_whole(clamp(unit, 0.0, 1.0) * 1023.0);
}

float unpack_10(uint word, uint shift) {
    return float(int(word >> shift & 1023u)) * (1.0 / 1023.0);
}

struct Fragment {
    vec3 color;
    // Neither normal needs to be of unit length.
    vec3 normal;
    vec3 face_normal;
    float metallic;
    float roughness;
    float occlusion;
    uint surface;
};

uvec4 pack_gbuffer(Fragment f) {
    vec3 root = sqrt(f.color);
    uvec4 words = uvec4(
        pack_10(root.r) | pack_10(root.g) << 10 | pack_10(root.b) << 20,
        pack_direction(f.normal, NORMAL_BITS),
        pack_direction(f.face_normal, 10u) | pack_10(f.roughness) << 20,
        f.surface | pack_10(f.metallic) << SURFACE_INDEX_BITS);
    uint occlusion = nearest_whole(sqrt(clamp(f.occlusion, 0.0, 1.0)) * 255.0);
    return words | (uvec4(occlusion) >> uvec4(0, 2, 4, 6)) << 30;
}

// Relative to the camera, from the value in the depth image.
vec3 position_of_pixel(vec2 pixel, float depth) {
    vec4 homogeneous = view.relative_from_clip * vec4(clip_from_pixel(pixel), depth, 1.0);
    return homogeneous.xyz * (1.0 / homogeneous.w);
}

vec3 gbuffer_color(uvec4 words) {
    vec3 root = vec3(unpack_10(words.x, 0u), unpack_10(words.x, 10u), unpack_10(words.x, 20u));
    return root * root;
}

vec3 gbuffer_normal(uvec4 words) { return unit(unpack_octahedral(words.y, NORMAL_BITS)); }
vec3 gbuffer_face_normal(uvec4 words) { return unit(unpack_octahedral(words.z, 10u)); }
float gbuffer_roughness(uvec4 words) { return unpack_10(words.z, 20u); }
float gbuffer_metallic(uvec4 words) { return unpack_10(words.w, SURFACE_INDEX_BITS); }
uint gbuffer_surface(uvec4 words) { return words.w & ((1u << SURFACE_INDEX_BITS) - 1u); }

float gbuffer_occlusion(uvec4 words) {
    uvec4 parts = words >> 30 << uvec4(0, 2, 4, 6);
    float root = float(int(parts.x | parts.y | parts.z | parts.w)) * (1.0 / 255.0);
    return root * root;
}

#endif
