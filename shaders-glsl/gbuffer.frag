// Packs a material's values into the G-buffer. Each variant does all that the one before it does.
// variants: DETAILED MASKED EMISSIVE
#version 460
#if defined(DETAILED) || defined(MASKED) || defined(EMISSIVE)
#define READS_DETAIL
#endif
#include "fragment.glsl"
#include "gbuffer.glsl"

layout(location = 0) out uvec4 gbuffer;
#ifdef EMISSIVE
layout(location = 1) out vec4 emission;
#endif

void main() {
    SurfaceValues it = material_surface(load_point());
#ifdef EMISSIVE
    emission = vec4(it.emission, 1.0);
#endif
#if defined(MASKED) || defined(EMISSIVE)
    if (is_cut_out(it)) discard;
#endif
    gbuffer = pack_gbuffer(
        Fragment(max(it.color, 0.0), it.normal, it.face_normal, it.metallic, it.roughness, it.occlusion, surface_index()));
}
