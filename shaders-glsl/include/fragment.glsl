// For a fragment shader that follows gbuffer.vert: `material_surface(load_point())` gives the surface's values.
//
// The push constants are the batch's `TextureUse`. Define READS_DETAIL if the vertex shader has it.
#define VARYING in
#include "material.glsl"
#include "gbuffer_varyings.glsl"

layout(push_constant) uniform constants_block { TextureUse use; };

bool has_texture(uint which) {
    return (use.present & 1u << which) != 0u;
}

vec2 texture_uv(SurfacePoint point, uint which) {
    vec2 uv = point.uv;
#ifdef READS_DETAIL
    if ((use.second_uv & 1u << which) != 0u) uv = point.second_uv;
#endif
    if (which == TEXTURE_EMISSIVE && (use.second_uv & UV_FROM_SCREEN) != 0u) uv = gl_FragCoord.xy;
    return transform_uv(uv, use.linear[which], use.offset[which]);
}

#include "surface.glsl"

SurfacePoint load_point() {
    vec3 position = position_and_u.xyz, face_normal = cross(dFdx(position), dFdy(position));
    if (dot(face_normal, view.eye.xyz - position * view.eye.w) < 0.0) face_normal = -face_normal;
    vec2 uv = vec2(position_and_u.w, normal_and_v.w);
    vec4 color = vec4(color_and_surface.rgb, 1.0);
    float side = gl_FrontFacing ? 1.0 : -1.0;
#ifdef READS_DETAIL
    return SurfacePoint(position, normal_and_v.xyz, face_normal, tangent, uv, second_uv_and_cutoff.xy, side, color * tint, factors);
#else
    return SurfacePoint(position, normal_and_v.xyz, face_normal, vec4(0.0), uv, vec2(0.0), side, color, factors);
#endif
}

// The index of the `Surface`, or 0 if lighting needs nothing of it.
uint surface_index() {
    return nearest_whole(color_and_surface.w);
}

#ifdef READS_DETAIL
// Discard only after `material_surface`, whose texture reads need all four pixels of a quad.
bool is_cut_out(SurfaceValues values) {
    return is_cut_out(values.alpha, second_uv_and_cutoff.z);
}
#endif
