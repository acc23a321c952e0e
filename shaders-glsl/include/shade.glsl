// Lights one point of a surface, for the resolve, for blended surfaces and for a host's shaders.
//
// The includer defines `vec3 emission_at(vec2 pixel)`, which is called only for surfaces with an emissive texture.
#ifndef SHADE_GLSL
#define SHADE_GLSL

#include "brdf.glsl"
#include "gbuffer.glsl"
#include "light_patterns.glsl"
#include "shadows.glsl"
#include "tiles.glsl"

#if defined(WITH_IMAGES)
const uint FEATURES = RESOLVE_IMAGES;
#elif defined(WITH_RECTS)
const uint FEATURES = RESOLVE_RECTS;
#elif defined(WITH_LOCAL_SHADOWS)
const uint FEATURES = RESOLVE_LOCAL_SHADOWS;
#elif defined(WITH_SCOPES)
const uint FEATURES = RESOLVE_SCOPES_AND_CLASSIC;
#else
const uint FEATURES = RESOLVE_PLAIN;
#endif
const bool SCOPES_AND_CLASSIC = FEATURES >= RESOLVE_SCOPES_AND_CLASSIC;
#ifdef WITH_ENVIRONMENT
const bool ENVIRONMENT = true;
#else
const bool ENVIRONMENT = FEATURES >= RESOLVE_IMAGES;
#endif

layout(binding = BIND_LTC) uniform sampler2DArray ltc_tables;
layout(binding = BIND_LIGHTMAP) uniform sampler2D lightmap;
READS(BIND_SURFACES, Surface, surfaces);
READS(BIND_VIEW_LIGHTS, ViewLight, view_lights);
READS(BIND_GLOBAL_LIGHTS, GlobalLight, global_lights);
READS(BIND_FINE_LISTS, FineList, fine_lists);
READS(BIND_LIST_POOL, uint, pool);

vec3 emission_at(vec2 pixel);

#include "rect_light.glsl"
#include "environment.glsl"
#include "shade_pixel.glsl"
#include "light_function.glsl"
#include "shade_simple.glsl"

struct Sums {
    vec3 radiance;
    // These are still to be multiplied by the material's colours.
    vec3 rect_diffuse;
    vec3 rect_specular;
    vec3 ambient;
};

void add_light(inout Sums sums, Lobe lobe, vec3 l, float n_dot_l, float e, vec3 diffuse, vec3 specular) {
    Response response = respond(lobe, n_dot_l, fma(fused_dot(l, lobe.to_eye), 2.0, 2.0), e * n_dot_l);
    vec3 shine = lobe.specular * (response.entering * response.highlight) + response.white;
    sums.radiance += diffuse * lobe.diffuse * response.entering + specular * shine;
}

// Puts the lightmap in place of the sun's and the ambient lights' diffuse terms. It comes after those in the list.
void add_lightmap(inout Sums sums, Pixel pixel, GlobalLight sun, float n_dot_l, float lit) {
    vec2 uv = view.lightmap_from_relative.xy * pixel.receiver.position.xz + view.lightmap_from_relative.zw;
    vec3 baked = textureLod(lightmap, uv, 0.0).rgb * view.lightmap_scale;
    // What the map holds beyond the ambient light is the sun's, which moving objects can still take away.
    sums.ambient = min(sums.ambient, baked);
    vec3 sunlight = (baked - sums.ambient) * lit;
    sums.radiance += pixel.lobe.diffuse * sunlight;
    // The highlight stays live, and is shadowed as much as the diffuse light is.
    float share = clamp(dot(sunlight, vec3(1.0)) / max(dot(sun.diffuse, vec3(n_dot_l)), 1e-30), 0.0, 1.0);
    if (n_dot_l > 0.0) add_light(sums, pixel.lobe, sun.to_light, n_dot_l, share, vec3(0.0), sun.specular);
}

void add_global_light(inout Sums sums, Pixel pixel, GlobalLight light, float least_depth) {
    bool may = may_light(pixel, light.light_mask, light.flags, light.extra);
    float n_dot_l = dot(pixel.lobe.normal, light.to_light);
    bool over_lightmap = SCOPES_AND_CLASSIC && (light.flags & LIGHT_OVER_LIGHTMAP) != 0u;
    if (SCOPES_AND_CLASSIC && (light.flags & LIGHT_BAKED) != 0u) may = may && !pixel.is_lightmapped;
    [[dont_flatten]] if ((light.flags & LIGHT_AMBIENT) != 0u) {
        sums.ambient += may ? light.diffuse * custom_factor(pixel, light.extra, vec3(0.0), false) : vec3(0.0);
    } else if (over_lightmap ? pixel.is_lightmapped : may && n_dot_l > 0.0) {
        float e = 1.0;
        [[dont_flatten]] if (pixel.receives_shadows) e = sun_shadow(pixel.receiver, light, least_depth);
        [[dont_flatten]] if (over_lightmap) {
            add_lightmap(sums, pixel, light, n_dot_l, e);
        } else {
            if (FEATURES >= RESOLVE_IMAGES) {
                [[dont_flatten]] if ((light.flags & LIGHT_PATTERNED) != 0u) {
                    vec3 tint = sun_pattern(light, pixel.receiver.position);
                    light.diffuse *= tint;
                    light.specular *= tint;
                }
            }
            vec3 factor = custom_factor(pixel, light.extra, light.to_light, false);
            add_light(sums, pixel.lobe, light.to_light, n_dot_l, e, light.diffuse * factor, light.specular * factor);
        }
    }
}

// `e`, times the light's shadow if it has one.
float shadowed(float e, Pixel pixel, uint entry) {
    if (FEATURES >= RESOLVE_LOCAL_SHADOWS) {
        [[dont_flatten]] if (all(bvec3(entry_has(entry, LIGHT_SHADOWED), pixel.receives_shadows, e != 0.0))) {
            ViewLight light = view_lights[entry_index(entry)];
            e *= local_shadow(pixel.receiver, words[lights[light.index].extra + EXTRA_SHADOW], light.position);
        }
    }
    return e;
}

// What a local light's cookie, its profile and the light function leave of its colours, where its strength is `e`.
vec3 tint_of(Pixel pixel, uint entry, vec3 to_light, float e) {
    vec3 tint = vec3(1.0);
    if (FEATURES >= RESOLVE_IMAGES) {
        [[dont_flatten]] if (all(bvec2(entry_has(entry, LIGHT_PATTERNED), e != 0.0))) {
            tint = light_pattern(view_lights[entry_index(entry)].index, -to_light);
        }
    }
#ifdef CUSTOM_LIGHT
    [[dont_flatten]] if (e != 0.0) tint *= custom_factor(pixel, lights[view_lights[entry_index(entry)].index].extra, to_light, true);
#endif
    return tint;
}

void add_rect_light(inout Sums sums, Pixel pixel, uint entry, vec3 to_light) {
    uint index = view_lights[entry_index(entry)].index;
    vec3 forward = light_axes[index].forward, right = light_axes[index].right, up = cross(right, forward);
    vec2 half_size = lights[index].shape.xy;
    vec3 local = to_light * mat3(right, up, forward), outside = vec3(max(abs(local.xy) - half_size, 0.0), local.z);
    float squared = dot(outside, outside), range = lights[index].range;
    [[dont_flatten]] if (all(bvec2(local.z < 0.0, squared <= range * range))) {
        float e = shadowed(attenuate(lights[index].attenuation, sqrt(squared), squared), pixel, entry);
        vec3 x = right * half_size.x, y = up * half_size.y, tint = tint_of(pixel, entry, to_light, e);
        sums.rect_diffuse += lights[index].diffuse * tint * (e * rect_form_factor(pixel.lobe.normal, to_light, x, y));
        [[dont_flatten]] if (lights[index].specular != vec3(0.0)) {
            sums.rect_specular += lights[index].specular * tint * (e * rect_lobe_share(pixel.rect_lobe, to_light, x, y));
        }
    }
}

// E of a point or spot light within its range, at `squared` distance, whose inverse root is `inverse`.
float punctual_strength(Pixel pixel, uint entry, vec3 to_light, float squared, float inverse) {
    ViewLight light = view_lights[entry_index(entry)];
    float axial = -dot(to_light, light.forward);
    vec4 cone = lights[light.index].shape;
    float e = attenuate(lights[light.index].attenuation, squared * inverse, squared);
    e *= spot_factor(cone, entry >> ENTRY_INDEX_BITS, axial * inverse);
    return shadowed(axial >= cone.w ? e : 0.0, pixel, entry);
}

void add_local_light(inout Sums sums, Pixel pixel, uint entry) {
    ViewLight light = view_lights[entry_index(entry)];
    uint index = light.index;
    vec3 to_light = light.position - pixel.receiver.position;
    float squared = dot(to_light, to_light), height = dot(pixel.lobe.normal, to_light), range = lights[index].range;
    // A rect has tests of its own: it can reach a point that its centre does not.
    bool is_rect = FEATURES >= RESOLVE_RECTS && entry_has(entry, LIGHT_RECT);
    bool reaches = any(bvec2(is_rect, all(bvec2(squared <= range * range, height > 0.0))));
    [[dont_flatten]] if (all(bvec2(reaches, may_light(pixel, entry)))) {
        [[dont_flatten]] if (is_rect) {
            add_rect_light(sums, pixel, entry, to_light);
        } else {
            float inverse = inversesqrt(max(squared, 1e-30)), e = punctual_strength(pixel, entry, to_light, squared, inverse);
            vec3 tint = tint_of(pixel, entry, to_light, e);
            add_light(sums, pixel.lobe, to_light * inverse, height * inverse, e, lights[index].diffuse * tint, lights[index].specular * tint);
        }
    }
}

// The radiance from two runs of list entries, and if `with_the_rest` from the global lights, the environment and emission.
vec3 shade(Pixel pixel, Colors colors, uvec2 simple, uvec2 general, bool with_the_rest, float least_depth) {
    Sums sums = Sums(vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0));
    // Hot loops test at their end: lavapipe runs the body of any other once more, with every lane off.
    if (simple.x < simple.y) do {
        add_simple_lights(sums.radiance, pixel, simple.x);
        // Two turns to a loop, so that the second's loads need not wait for the counter.
        [[dont_flatten]] if (simple.x + LIGHTS_PER_TURN < simple.y) add_simple_lights(sums.radiance, pixel, simple.x + LIGHTS_PER_TURN);
    } while ((simple.x += 2u * LIGHTS_PER_TURN) < simple.y);
    if (general.x < general.y) do {
        uint entry = pool[general.x];
        [[dont_flatten]] if (entry != 0u && !entry_has(entry, LIGHT_SIMPLE)) add_local_light(sums, pixel, entry);
    } while (++general.x < general.y);
    uint global = 0u;
    if (with_the_rest && view.global_light_count != 0u) do {
        add_global_light(sums, pixel, global_lights[global], least_depth);
    } while (++global < view.global_light_count);
    vec3 color = sums.radiance + colors.ambient * sums.ambient;
    if (FEATURES >= RESOLVE_RECTS) color += colors.rect_diffuse * sums.rect_diffuse + pixel.rect_lobe.weight * sums.rect_specular;
    if (ENVIRONMENT) {
        [[dont_flatten]] if (with_the_rest && (view.environment.light_mask & pixel.light_mask) != 0u) {
            color += colors.occlusion * environment_light(pixel.lobe, colors.rect_diffuse);
        }
    }
    // Lights with a full mask do not test the surface's.
    return (pixel.light_mask != 0u ? color : vec3(0.0)) + (with_the_rest ? colors.emitted : vec3(0.0));
}

FineList lights_of(uvec2 tile) {
    FineList list = FineList(uvec2(0u, view.light_count), uvec2(0u, view.light_count));
    if (view.cull_lights != 0u) list = fine_lists[tile_index(0u, tile)];
    return list;
}

// The radiance from all lights, with the lists of the tile that holds a pixel.
vec3 shade_in_tile(Pixel pixel, Colors colors, vec2 at) {
    FineList list = lights_of(nearest_whole(at) / uvec2(TILE_WIDTH, TILE_HEIGHT));
    return shade(pixel, colors, list.simple, list.general, true, -HUGE);
}

// Exposed radiance as the HDR image can hold it.
vec3 storable(vec3 color, float least) {
    return clamp(mix(color, vec3(0.0), isnan(color)), least, view.hdr_max);
}

#endif
