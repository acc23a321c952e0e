// Tone-maps a view's exposed radiance into the host's image.
#version 460
#include "exposure.glsl"

layout(push_constant) uniform constants_block { OutputConstants constants; };
layout(binding = BIND_HDR) uniform sampler2D hdr_image;
layout(location = 0) noperspective in vec2 uv;
layout(location = 0) out vec4 result;

// Khronos PBR Neutral: takes off a dielectric's 4% sheen, keeps hues, and rolls highlights off toward white.
vec3 pbr_neutral(vec3 color) {
    const float WHITENING = 0.15;
    float darkest = min(min(color.r, color.g), min(color.b, 2.0 * SHEEN));
    color -= darkest - darkest * darkest * (0.25 / SHEEN);
    float peak = max(max(color.r, color.g), max(color.b, KNEE));
    float rolled = 1.0 - ROOM * ROOM / (peak + ROOM - KNEE);
    return mix(vec3(rolled), color * (rolled / peak), 1.0 / (WHITENING * (peak - rolled) + 1.0));
}

void main() {
    vec3 color = textureLod(hdr_image, uv * constants.uv_scale, 0.0).rgb * metered_gain(constants.is_metered);
    if (constants.tone_map != 0u) color = pbr_neutral(color);
    [[dont_flatten]] if (constants.encode_srgb != 0u) {
        color = mix(12.92 * color, 1.055 * pow(max(color, 1e-6), vec3(1.0 / 2.4)) - 0.055, greaterThan(color, vec3(0.0031308)));
    }
    result = vec4(color, 1.0);
}
