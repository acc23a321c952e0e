// What gbuffer.vert passes to gbuffer.frag. VARYING is `out` or `in`.

layout(location = 0) VARYING vec4 position_and_u;
layout(location = 1) VARYING vec4 normal_and_v;
// The base colour and the G-buffer's surface index; then metallic, roughness, normal scale and occlusion strength.
layout(location = 2) flat VARYING vec4 color_and_surface;
layout(location = 3) flat VARYING vec4 factors;
#ifdef READS_DETAIL
layout(location = 4) VARYING vec4 tangent;
layout(location = 5) VARYING vec4 tint;
layout(location = 6) VARYING vec3 second_uv_and_cutoff;
#endif
#ifdef IS_CUSTOM
layout(location = 7) VARYING vec4 custom_varying;
layout(location = 8) flat VARYING uint first_custom_word;
#endif
