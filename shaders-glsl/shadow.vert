// variants: MASKED
#version 460
#if defined(MASKED) || defined(CUSTOM_MATERIAL)
#define READS_SURFACE
#define READS_DETAIL
#endif
#include "vertex.glsl"

layout(push_constant) uniform constants_block { ShadowConstants constants; };

#if defined(MASKED) && defined(IS_CUSTOM)
#include "vertex_varyings.glsl"
#elif defined(MASKED)
layout(location = 0) out vec4 uv_alpha_and_cutoff;
#endif

void main() {
    MaterialVertex vertex = load_vertex();
    vec3 position = instance_point(vertex.position, constants.origin_high, constants.origin_low);
    gl_Position = constants.clip_from_relative * vec4(position, 1.0);
    // The rasteriser would round to this grid in a way that depends on where the map lies in the atlas.
    float steps = 128.0 * constants.side / gl_Position.w;
    if (all(bvec2(steps > 0.0, steps < HUGE))) gl_Position.xy = roundEven(gl_Position.xy * steps) * (1.0 / steps);
#if defined(MASKED) && defined(IS_CUSTOM)
    store_varyings(vertex, position);
#elif defined(MASKED)
    vec2 uv = constants.second_uv != 0u ? vertex.second_uv : vertex.uv;
    uv = transform_uv(uv, constants.uv_linear, vec2(constants.uv_offset_x, constants.uv_offset_y));
    float alpha = vertex.color.a * surfaces[instance_surface].base_color.a;
    uv_alpha_and_cutoff = vec4(uv, alpha, surfaces[instance_surface].alpha_cutoff);
#endif
}
