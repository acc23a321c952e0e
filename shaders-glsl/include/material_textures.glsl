// A material's textures.
#ifndef MATERIAL_TEXTURES_GLSL
#define MATERIAL_TEXTURES_GLSL

layout(binding = BIND_TEXTURES + TEXTURE_BASE_COLOR) uniform sampler2D base_color_texture;
layout(binding = BIND_TEXTURES + TEXTURE_METALLIC_ROUGHNESS) uniform sampler2D metallic_roughness_texture;
layout(binding = BIND_TEXTURES + TEXTURE_NORMAL) uniform sampler2D normal_texture;
layout(binding = BIND_TEXTURES + TEXTURE_OCCLUSION) uniform sampler2D occlusion_texture;
layout(binding = BIND_TEXTURES + TEXTURE_EMISSIVE) uniform sampler2D emissive_texture;

#endif
