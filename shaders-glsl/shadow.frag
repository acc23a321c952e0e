// Cuts the holes of alpha-masked casters. Other casters have no fragment shader.
#version 460
#include "material.glsl"

layout(push_constant) uniform constants_block { ShadowConstants constants; };
layout(location = 0) in vec4 uv_alpha_and_cutoff;

// Only the base colour's texture has alpha, and the vertex shader has found where to read it.
bool has_texture(uint which) {
    return constants.has_texture != 0u;
}

vec2 texture_uv(SurfacePoint point, uint which) {
    return uv_alpha_and_cutoff.xy;
}

#include "surface.glsl"

void main() {
    SurfacePoint point;
    point.color = vec4(uv_alpha_and_cutoff.z);
    if (is_cut_out(material_surface(point).alpha, uv_alpha_and_cutoff.w)) discard;
}
