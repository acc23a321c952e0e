// What a host's shaders include to read a view, and to light their own surfaces and air. `docs/stages.md` explains it.
//
// Positions have the world's axes and their origin at the camera. A pixel is its whole X and Y from the top left.
#ifndef LUCERNA_GLSL
#define LUCERNA_GLSL

#define WITH_IMAGES
#include "shade.glsl"

layout(binding = BIND_GBUFFER) uniform usampler2D gbuffer_image;
layout(binding = BIND_DEPTH) uniform sampler2D depth_image;
layout(binding = BIND_MOTION) uniform sampler2D motion_image;

vec3 emission_at(vec2 pixel) {
    return vec3(1.0);
}

// Reversed: 0 where nothing was drawn.
float depth_at(vec2 pixel) {
    return texelFetch(depth_image, ivec2(pixel), 0).r;
}

// From a pixel to where its surface was, in pixels. It is 0 before the resolve, and in a view with no motion vectors.
vec2 motion_at(vec2 pixel) {
    return textureLod(motion_image, uv_of_pixel(pixel), 0.0).xy;
}

// The opaque surface in a pixel whose depth is not 0.
Fragment fragment_at(vec2 pixel) {
    uvec4 it = texelFetch(gbuffer_image, ivec2(pixel), 0);
    return Fragment(gbuffer_color(it), gbuffer_normal(it), gbuffer_face_normal(it), gbuffer_metallic(it),
        gbuffer_roughness(it), gbuffer_occlusion(it), gbuffer_surface(it));
}

// The radiance of a surface, before exposure. A `surface` of 0 is a physical material that every light may light.
vec3 light_surface(vec2 at, vec3 position, Fragment fragment) {
    Pixel pixel;
    Colors colors;
    load_pixel(at, position, pack_gbuffer(fragment), 1.0, pixel, colors);
    return shade_in_tile(pixel, colors, at);
}

// The sum of `Cd * E` that arrives at a point from any direction, without ambient light or the environment.
vec3 light_air(vec2 at, vec3 position) {
    Pixel pixel;
    Colors colors;
    load_pixel(at, position, uvec4(0u), 1.0, pixel, colors);
    Sums sums = Sums(vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0));
    FineList list = lights_of(uvec2(at) / uvec2(TILE_WIDTH, TILE_HEIGHT));
    for (uint i = list.simple.x; i < list.general.y; i++) {
        uint entry = pool[i];
        ViewLight light = view_lights[entry_index(entry)];
        if (entry == 0u || entry_has(entry, LIGHT_CONFINED)) continue;
        vec3 to_light = light.position - position;
        float squared = dot(to_light, to_light), inverse = inversesqrt(max(squared, 1e-30)), range = lights[light.index].range;
        pixel.receiver.face_normal = pixel.lobe.normal = to_light * inverse;
        if (entry_has(entry, LIGHT_RECT)) {
            add_rect_light(sums, pixel, entry, to_light);
        } else if (squared <= range * range) {
            float e = punctual_strength(pixel, entry, to_light, squared, inverse);
            sums.radiance += lights[light.index].diffuse * tint_of(pixel, entry, to_light, e) * e;
        }
    }
    for (uint i = 0u; i < view.global_light_count; i++) {
        GlobalLight light = global_lights[i];
        if ((light.flags & (LIGHT_AMBIENT | LIGHT_CONFINED | LIGHT_OVER_LIGHTMAP)) != 0u) continue;
        pixel.receiver.face_normal = light.to_light;
        if ((light.flags & LIGHT_PATTERNED) != 0u) light.diffuse *= sun_pattern(light, position);
        sums.radiance += light.diffuse * sun_shadow(pixel.receiver, light, -HUGE);
    }
    return sums.radiance + PI * sums.rect_diffuse;
}

#endif
