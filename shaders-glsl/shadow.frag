// Cuts the holes of alpha-masked casters. Other casters have no fragment shader.
#version 460
#include "common.glsl"
#include "material.glsl"

layout(push_constant) uniform constants_block { ShadowConstants constants; };
layout(binding = BIND_TEXTURES + TEXTURE_BASE_COLOR) uniform sampler2D base_color_texture;
layout(location = 0) in vec4 uv_alpha_and_cutoff;

void main() {
    float alpha = uv_alpha_and_cutoff.z;
    if (constants.has_texture != 0u) alpha *= texture(base_color_texture, uv_alpha_and_cutoff.xy).a;
    if (is_cut_out(alpha, uv_alpha_and_cutoff.w)) discard;
}
