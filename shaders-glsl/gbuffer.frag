// Writes a material's textured values to the G-buffer. Each variant does all that the one before it does.
// variants: DETAILED MASKED EMISSIVE
#version 460
#if defined(DETAILED) || defined(MASKED) || defined(EMISSIVE)
#define READS_DETAIL
#endif
#define VARYING in
#include "gbuffer.glsl"
#include "gbuffer_varyings.glsl"
#include "material.glsl"

layout(push_constant) uniform constants_block { TextureUse use; };
layout(binding = BIND_TEXTURES + TEXTURE_BASE_COLOR) uniform sampler2D base_color_texture;
layout(binding = BIND_TEXTURES + TEXTURE_METALLIC_ROUGHNESS) uniform sampler2D metallic_roughness_texture;
layout(binding = BIND_TEXTURES + TEXTURE_NORMAL) uniform sampler2D normal_texture;
layout(binding = BIND_TEXTURES + TEXTURE_OCCLUSION) uniform sampler2D occlusion_texture;
layout(binding = BIND_TEXTURES + TEXTURE_EMISSIVE) uniform sampler2D emissive_texture;

layout(location = 0) out uvec4 gbuffer;
#ifdef EMISSIVE
layout(location = 1) out vec4 emission;
#endif

bool has(uint which) {
    return (use.present & 1u << which) != 0u;
}

vec2 uv_of(uint which) {
    vec2 uv = vec2(position_and_u.w, normal_and_v.w);
#ifdef READS_DETAIL
    if ((use.second_uv & 1u << which) != 0u) uv = second_uv_and_cutoff.xy;
#endif
    if (which == TEXTURE_EMISSIVE && (use.second_uv & UV_FROM_SCREEN) != 0u) uv = gl_FragCoord.xy;
    return transform_uv(uv, use.linear[which], use.offset[which]);
}

void main() {
    vec3 position = position_and_u.xyz, face_normal = cross(dFdx(position), dFdy(position));
    if (dot(face_normal, view.eye.xyz - position * view.eye.w) < 0.0) face_normal = -face_normal;
    float side = gl_FrontFacing ? 1.0 : -1.0;
    vec3 normal = normal_and_v.xyz;
    vec4 color = vec4(color_and_surface.rgb, 1.0);
    float metallic = factors.x, roughness = factors.y, occlusion = 1.0;
    [[dont_flatten]] if (has(TEXTURE_BASE_COLOR)) color *= texture(base_color_texture, uv_of(TEXTURE_BASE_COLOR));

#ifdef READS_DETAIL
    color *= tint;
    [[dont_flatten]] if (has(TEXTURE_METALLIC_ROUGHNESS)) {
        vec4 texel = texture(metallic_roughness_texture, uv_of(TEXTURE_METALLIC_ROUGHNESS));
        metallic *= texel.b;
        roughness *= texel.g;
    }
    [[dont_flatten]] if (has(TEXTURE_NORMAL)) {
        vec3 bump = 2.0 * texture(normal_texture, uv_of(TEXTURE_NORMAL)).xyz - 1.0;
        vec3 n = normalize_or(normal, vec3(0.0));
        vec3 t = normalize_or(tangent.xyz - n * dot(n, tangent.xyz), vec3(0.0));
        normal = (t * bump.x + cross(n, t) * (tangent.w < 0.0 ? -bump.y : bump.y)) * factors.z + n * bump.z;
    }
    [[dont_flatten]] if (has(TEXTURE_OCCLUSION)) {
        occlusion = mix(1.0, texture(occlusion_texture, uv_of(TEXTURE_OCCLUSION)).r, factors.w);
    }
#endif
#ifdef EMISSIVE
    emission = texture(emissive_texture, uv_of(TEXTURE_EMISSIVE));
#endif
#if defined(MASKED) || defined(EMISSIVE)
    // Last, because the texture reads above need all four pixels of a quad.
    if (is_cut_out(color.a, second_uv_and_cutoff.z)) discard;
#endif
    normal = dot(normal, normal) > 1e-12 ? normal * side : face_normal;
    uint surface = nearest_whole(color_and_surface.w);
    gbuffer = pack_gbuffer(Fragment(max(color.rgb, 0.0), normal, face_normal, metallic, roughness, occlusion, surface));
}
