// Lights a blended surface, as the resolve would light it in the G-buffer.
// variants: WITH_EVERYTHING
#version 460
#define READS_DETAIL
#define EMISSIVE
#ifdef WITH_EVERYTHING
#define WITH_IMAGES
#endif
#include "fragment.glsl"
#include "shade.glsl"

layout(early_fragment_tests) in;
layout(location = 0, index = 0) out vec4 added;
layout(location = 0, index = 1) out vec4 kept;

vec3 emission;

vec3 emission_at(vec2 pixel) {
    return emission;
}

void main() {
    SurfaceValues it = material_surface(load_point());
    uint index = surface_index(), flags = surfaces[index].flags;
    float alpha = (flags & SURFACE_BLENDED) != 0u ? clamp(it.alpha, 0.0, 1.0) : float(!is_cut_out(it));
    float transmission = surfaces[index].transmission;
    if ((flags & SURFACE_TRANSMISSION_TEXTURE) != 0u) {
        transmission *= it.occlusion;
        it.occlusion = 1.0;
    }
    if ((use.present & HAS_NO_FACES) != 0u) it.face_normal = it.normal;
    emission = it.emission;
    if (alpha == 0.0) discard;

    vec2 at = floor(gl_FragCoord.xy);
    vec3 base = clamp(it.color, 0.0, 1.0);
    uvec4 stored = pack_gbuffer(Fragment(base, it.normal, it.face_normal, it.metallic, it.roughness, it.occlusion, index));
    Pixel pixel;
    Colors colors;
    load_pixel(at, position_and_u.xyz, stored, 1.0 - transmission, pixel, colors);
    vec3 color = storable(shade_in_tile(pixel, colors, at) * view.exposure, 0.0);

    // What a dielectric does not reflect goes straight through, tinted.
    float away = 1.0 - min(abs(pixel.lobe.n_dot_v), 1.0), reflected = mix(DIELECTRIC_F0, 1.0, away * away * away * away * away);
    kept = vec4(mix(vec3(1.0), base * (transmission * (1.0 - it.metallic) * (1.0 - reflected)), alpha), 1.0);
    kept.a = max(max(kept.r, kept.g), kept.b);
    // The limit keeps the sum finite.
    added = vec4(min(alpha * color, 0.99 * view.hdr_max * (1.0 - kept.rgb)), 0.0);
}
