// For a fragment shader that follows gbuffer.vert: `material_surface(load_point())` gives the surface's values.
//
// The push constants are the batch's `TextureUse`. Define READS_DETAIL if the vertex shader has it.
#define VARYING in
#include "material.glsl"
#include "gbuffer_varyings.glsl"

#ifdef IS_CUSTOM
#define custom_words first_custom_word
#define custom_time view.time
#include "custom_material.glsl"
#endif

#ifdef IN_SHADOW
// The push constants are taken, so the material's words have a copy.
uint present_textures() { return words[custom_words + CUSTOM_PRESENT_TEXTURES]; }
uint second_uv_textures() { return words[custom_words + CUSTOM_SECOND_UV_TEXTURES]; }
vec4 uv_linear(uint which) { return custom_vec4(CUSTOM_UV_LINEAR + 4u * which); }
vec2 uv_offset(uint which) { return custom_vec4(CUSTOM_UV_OFFSET + 2u * which).xy; }
#else
layout(push_constant) uniform constants_block { TextureUse use; };
uint present_textures() { return use.present; }
uint second_uv_textures() { return use.second_uv; }
vec4 uv_linear(uint which) { return use.linear[which]; }
vec2 uv_offset(uint which) { return use.offset[which]; }
#endif

bool has_texture(uint which) {
    return (present_textures() & 1u << which) != 0u;
}

vec2 texture_uv(SurfacePoint point, uint which) {
    vec2 uv = point.uv;
#ifdef READS_DETAIL
    if ((second_uv_textures() & 1u << which) != 0u) uv = point.second_uv;
#endif
    if (which == TEXTURE_EMISSIVE && (second_uv_textures() & UV_FROM_SCREEN) != 0u) uv = gl_FragCoord.xy;
    return transform_uv(uv, uv_linear(which), uv_offset(which));
}

#include "surface.glsl"

SurfacePoint load_point() {
    SurfacePoint point;
    point.position = position_and_u.xyz;
    point.normal = normal_and_v.xyz;
    point.face_normal = cross(dFdx(point.position), dFdy(point.position));
#ifdef IN_SHADOW
    // A caster has no back.
    vec3 seen_from = point.normal;
    point.side = 1.0;
    point.world_position = point.position + constants.origin_low + constants.origin_high;
#else
    vec3 seen_from = view.eye.xyz - point.position * view.eye.w;
    point.side = gl_FrontFacing ? 1.0 : -1.0;
    point.world_position = point.position + view.camera_low + view.camera_high;
#endif
    if (dot(point.face_normal, seen_from) < 0.0) point.face_normal = -point.face_normal;
    point.uv = vec2(position_and_u.w, normal_and_v.w);
    point.color = vec4(color_and_surface.rgb, 1.0);
    point.factors = factors;
#ifdef READS_DETAIL
    point.tangent = tangent;
    point.second_uv = second_uv_and_cutoff.xy;
    point.color *= tint;
#endif
#ifdef IS_CUSTOM
    point.custom = custom_varying;
#endif
    return point;
}

#ifdef IS_CUSTOM
layout(constant_id = 0) const bool NEVER = false;
#endif

// Zero. It keeps the inputs that custom code leaves unread until the driver drops them, or validation would warn of each.
float unread_inputs() {
#ifdef IS_CUSTOM
    if (NEVER) {
        vec4 sum = position_and_u + normal_and_v + color_and_surface + factors + tangent + tint + custom_varying;
        return sum.x + second_uv_and_cutoff.x + float(first_custom_word);
    }
#endif
    return 0.0;
}

// The index of the `Surface`, or 0 if lighting needs nothing of it.
uint surface_index() {
    return nearest_whole(color_and_surface.w + unread_inputs());
}

#ifdef READS_DETAIL
// Discard only after `material_surface`, whose texture reads need all four pixels of a quad.
bool is_cut_out(SurfaceValues values) {
    return is_cut_out(values.alpha, second_uv_and_cutoff.z + unread_inputs());
}
#endif
