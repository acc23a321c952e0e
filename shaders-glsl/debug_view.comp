// Replaces a view's picture with one of the renderer's own data, a pixel in each thread.
#version 460
#include "tile_length.glsl"
#include "legend.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform constants_block { uint shown; };

layout(binding = BIND_GBUFFER) uniform usampler2D gbuffer_image;
layout(binding = BIND_DEPTH) uniform sampler2D depth_image;
layout(binding = BIND_EMISSION) uniform sampler2D emission_image;
layout(binding = BIND_OVERDRAW) uniform sampler2D overdraw_image;
layout(binding = BIND_MOTION) uniform sampler2D motion_image;
layout(binding = BIND_HDR_OUT) uniform restrict writeonly image2D hdr_image;

const vec3 CASCADE_COLORS[6] = {vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1), vec3(1, 1, 0), vec3(1, 0, 1), vec3(0, 1, 1)};
const vec3 NOTHING = vec3(0.25);

vec3 emission_at(vec2 pixel) {
    return texelFetch(emission_image, ivec2(pixel), 0).rgb;
}

// The cascades' colours, by the shares that `sun_shadow` gives them.
vec3 cascade_tint(Receiver receiver, GlobalLight light) {
    float left = shadow_strength(receiver, light.shadow);
    vec3 tint = NOTHING;
    for (uint i = 0u; i < light.cascade_count; i++) {
        Cascade cascade = cascades[light.first_cascade + i];
        float share = left * max(cascade_weight(distance(receiver.position, cascade.sphere.xyz) / cascade.sphere.w), 0.0);
        tint += share * (CASCADE_COLORS[i % 6u] - NOTHING);
        left -= share;
    }
    return tint;
}

vec3 show_cascades(Pixel pixel) {
    for (uint i = 0u; i < view.global_light_count; i++) {
        GlobalLight light = global_lights[i];
        if (light.cascade_count == 0u) continue;
        float lit = max(dot(pixel.lobe.normal, light.to_light), 0.0);
        if (lit > 0.0 && pixel.receives_shadows) lit *= sun_shadow(pixel.receiver, light, -HUGE);
        return cascade_tint(pixel.receiver, light) * mix(0.125, 1.0, lit);
    }
    return NOTHING;
}

vec3 show_surface(vec2 at, float depth, uvec4 stored) {
    Pixel pixel;
    Colors colors;
    load_pixel(at, position_of_pixel(at, depth), stored, 1.0, pixel, colors);
    uint index = gbuffer_surface(stored);
    switch (shown) {
    case SHOW_BASE_COLOR: return gbuffer_color(stored) * (index != 0u ? surfaces[index].color_scale : 1.0);
    case SHOW_NORMAL: return 0.5 + 0.5 * gbuffer_normal(stored);
    case SHOW_FACE_NORMAL: return 0.5 + 0.5 * gbuffer_face_normal(stored);
    case SHOW_ROUGHNESS: return vec3(gbuffer_roughness(stored));
    case SHOW_METALLIC: return vec3(gbuffer_metallic(stored));
    case SHOW_OCCLUSION: return vec3(gbuffer_occlusion(stored));
    case SHOW_EMISSION: return colors.emitted;
    // Steps of irrational length keep neighbouring indices far apart.
    case SHOW_SURFACE: return index == 0u ? NOTHING : fract(float(index) * vec3(0.8191725, 0.6710436, 0.5497005));
    case SHOW_DEPTH: return vec3(1.0 / (1.0 + max(plane_at(view.depth_plane, pixel.receiver.position), 0.0)));
    default: return show_cascades(pixel);
    }
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = ivec2(view.size);
    if (any(greaterThanEqual(pixel, size))) return;
    float depth = texelFetch(depth_image, pixel, 0).r;
    vec3 color = vec3(0.0);
    if (shown == SHOW_LIGHTS_PER_TILE) {
        color = with_legend(heat(lights_listed(lights_of(uvec2(pixel) >> tile_size_log2(0u))), true), pixel, size, true);
    } else if (shown == SHOW_OVERDRAW) {
        color = with_legend(heat(uint(texelFetch(overdraw_image, pixel, 0).r), false), pixel, size, false);
    } else if (shown == SHOW_SHADOW_ATLAS) {
        // `show_atlas.comp` draws the maps over this.
        color = vec3(0.0, 0.0, 0.03125);
    } else if (shown == SHOW_MOTION) {
        color.rg = texelFetch(motion_image, pixel, 0).xy;
        color.b = length(color.rg);
    } else if (depth > 0.0) {
        color = show_surface(vec2(pixel), depth, texelFetch(gbuffer_image, pixel, 0));
    }
    imageStore(hdr_image, pixel, vec4(clamp(color, shown == SHOW_MOTION ? -view.hdr_max : 0.0, view.hdr_max), 1.0));
}
