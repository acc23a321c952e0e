// Cuts the holes of alpha-masked casters. Other casters have no fragment shader.
#version 460
#ifdef CUSTOM_MATERIAL
#define READS_DETAIL
#endif
#include "material.glsl"

layout(push_constant) uniform constants_block { ShadowConstants constants; };

#ifdef IS_CUSTOM
// Any of the material's values may decide. Views share maps, so none may depend on the view.
#define IN_SHADOW
#include "fragment.glsl"

void main() {
    if (is_cut_out(material_surface(load_point()))) discard;
}
#else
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
#endif
