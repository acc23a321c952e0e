// Lights the G-buffer, a fine tile in each group. All threads walk the same list, so light loads are scalar.
// variants: WITH_SCOPES WITH_LOCAL_SHADOWS WITH_RECTS
#version 460
#extension GL_KHR_shader_subgroup_vote : require
#include "brdf.glsl"
#include "compute.glsl"
#include "gbuffer.glsl"
#include "lights.glsl"
#include "shadows.glsl"
#include "tiles.glsl"

#if defined(WITH_RECTS)
const uint FEATURES = RESOLVE_RECTS;
#elif defined(WITH_LOCAL_SHADOWS)
const uint FEATURES = RESOLVE_LOCAL_SHADOWS;
#elif defined(WITH_SCOPES)
const uint FEATURES = RESOLVE_SCOPES_AND_CLASSIC;
#else
const uint FEATURES = RESOLVE_PLAIN;
#endif
const bool SCOPES_AND_CLASSIC = FEATURES >= RESOLVE_SCOPES_AND_CLASSIC;

layout(local_size_x = TILE_WIDTH, local_size_y = TILE_HEIGHT) in;
layout(push_constant) uniform constants_block { uint round_index; };

layout(binding = BIND_GBUFFER) uniform usampler2D gbuffer_image;
layout(binding = BIND_DEPTH) uniform sampler2D depth_image;
layout(binding = BIND_EMISSION) uniform sampler2D emission_image;
layout(binding = BIND_LTC) uniform sampler2DArray ltc_tables;
layout(binding = BIND_LIGHTMAP) uniform sampler2D lightmap;
layout(binding = BIND_HDR) uniform sampler2D earlier_rounds;
layout(binding = BIND_HDR_OUT) uniform restrict writeonly image2D hdr_image;
READS(BIND_SURFACES, Surface, surfaces);
READS(BIND_VIEW_LIGHTS, ViewLight, view_lights);
READS(BIND_GLOBAL_LIGHTS, GlobalLight, global_lights);
READS(BIND_TILE_LISTS, TileList, tile_lists);
READS(BIND_LIST_POOL, uint, pool);

#include "rect_light.glsl"

// What the light loops need of a pixel.
struct Pixel {
    Receiver receiver;
    Lobe lobe;
    RectLobe rect_lobe;
    ScopeChain scopes;
    uint light_mask;
    bool receives_shadows;
    bool is_lightmapped;
};

// The material's colours, by the sum that each multiplies.
struct Colors {
    vec3 diffuse;
    vec3 specular;
    vec3 rect_diffuse;
    vec3 ambient;
    vec3 emitted;
};

struct Sums {
    LightSums punctual;
    vec3 rect_diffuse;
    vec3 rect_specular;
    vec3 ambient;
};

void load_pixel(ivec2 at, float depth, out Pixel pixel, out Colors colors) {
    uvec4 stored = texelFetch(gbuffer_image, at, 0);
    vec4 homogeneous = view.relative_from_clip * vec4(clip_from_pixel(vec2(at)), depth, 1.0);
    vec3 position = homogeneous.xyz / homogeneous.w, normal = gbuffer_normal(stored), base = gbuffer_color(stored);
    vec3 to_eye = normalize_or(view.eye.xyz - position * view.eye.w, normal), specular = vec3(0.0);
    float metallic = gbuffer_metallic(stored), roughness = max(gbuffer_roughness(stored), LEAST_ROUGHNESS), shininess = 0.0;
    uint index = gbuffer_surface(stored), flags = 0u;

    pixel.light_mask = 0xFFFFFFFFu;
    pixel.scopes = ScopeChain(uvec4(NONE), 0u, 0u);
    colors.ambient = base;
    colors.emitted = vec3(0.0);
    [[dont_flatten]] if (index != 0u) {
        flags = surfaces[index].flags;
        pixel.light_mask = surfaces[index].light_mask;
        if (SCOPES_AND_CLASSIC) pixel.scopes = load_scope_chain(surfaces[index].first_scope, surfaces[index].scope_count);
        [[dont_flatten]] if ((flags & SURFACE_OWN_COLORS) != 0u) {
            base *= surfaces[index].color_scale;
            specular = surfaces[index].specular;
            shininess = surfaces[index].shininess;
            colors.ambient = (flags & SURFACE_OWN_AMBIENT) != 0u ? surfaces[index].ambient : base;
            colors.emitted = surfaces[index].emissive;
            [[dont_flatten]] if ((flags & SURFACE_EMISSIVE_TEXTURE) != 0u) colors.emitted *= texelFetch(emission_image, at, 0).rgb;
            if ((flags & SURFACE_PICTURE) != 0u) colors.emitted /= max(view.exposure, 1e-30);
            if ((flags & SURFACE_UNLIT) != 0u) colors.emitted += base;
        }
    }
    bool classic = SCOPES_AND_CLASSIC && (flags & SURFACE_CLASSIC) != 0u;
    vec3 f0 = mix(vec3(0.04), base, metallic);
    colors.rect_diffuse = classic ? base : base * (1.0 - metallic);
    colors.diffuse = classic ? base : colors.rect_diffuse * (1.0 - f0) * (1.0 / PI);
    colors.specular = classic ? specular : f0;
    colors.ambient *= gbuffer_occlusion(stored);
    if (SCOPES_AND_CLASSIC && view.bake == BAKE_LIGHTMAP) {
        colors = Colors(vec3(1.0), vec3(0.0), vec3(0.0), vec3(1.0), vec3(0.0));
        classic = true;
        shininess = 1.0;
    }
    pixel.is_lightmapped = SCOPES_AND_CLASSIC && (flags & SURFACE_TERRAIN) != 0u && view.lightmap_scale != 0.0;

    pixel.receiver = Receiver(position, gbuffer_face_normal(stored), length(position));
    pixel.receives_shadows = (flags & SURFACE_UNSHADOWED) == 0u;
    pixel.lobe = make_lobe(normal, to_eye, roughness, classic, shininess);
    if (FEATURES >= RESOLVE_RECTS) {
        [[dont_flatten]] if (classic) {
            pixel.rect_lobe = classic_rect_lobe(normal, to_eye, shininess, specular);
        } else {
            pixel.rect_lobe = physical_rect_lobe(normal, to_eye, roughness, f0);
        }
    }
}

bool may_light(Pixel pixel, uint light_mask, uint flags, uint extra) {
    bool may = (light_mask & pixel.light_mask) != 0u;
    if (SCOPES_AND_CLASSIC) {
        [[dont_flatten]] if ((flags & LIGHT_SCOPED) != 0u) may = all(bvec2(may, is_in_scope(pixel.scopes, flags, extra)));
    }
    return may;
}

// Puts the lightmap in place of the sun's and the ambient lights' diffuse terms. It comes after those in the list.
void add_lightmap(inout Sums sums, Pixel pixel, GlobalLight sun, float n_dot_l, float lit) {
    vec2 uv = view.lightmap_from_relative.xy * pixel.receiver.position.xz + view.lightmap_from_relative.zw;
    vec3 baked = textureLod(lightmap, uv, 0.0).rgb * view.lightmap_scale;
    // What the map holds beyond the ambient light is the sun's, which moving objects can still take away.
    sums.ambient = min(sums.ambient, baked);
    vec3 sunlight = (baked - sums.ambient) * lit;
    sums.punctual.diffuse += sunlight;
    // The highlight stays live, and is shadowed as much as the diffuse light is.
    float share = clamp(dot(sunlight, vec3(1.0)) / max(dot(sun.diffuse, vec3(n_dot_l)), 1e-30), 0.0, 1.0);
    if (n_dot_l > 0.0) add_light(sums.punctual, pixel.lobe, sun.to_light, n_dot_l, share, vec3(0.0), sun.specular);
}

void add_global_light(inout Sums sums, Pixel pixel, GlobalLight light) {
    bool may = may_light(pixel, light.light_mask, light.flags, light.extra);
    float n_dot_l = dot(pixel.lobe.normal, light.to_light);
    bool over_lightmap = SCOPES_AND_CLASSIC && (light.flags & LIGHT_OVER_LIGHTMAP) != 0u;
    if (SCOPES_AND_CLASSIC && (light.flags & LIGHT_BAKED) != 0u) may = may && !pixel.is_lightmapped;
    [[dont_flatten]] if ((light.flags & LIGHT_AMBIENT) != 0u) {
        sums.ambient += may ? light.diffuse : vec3(0.0);
    } else if (over_lightmap ? pixel.is_lightmapped : may && n_dot_l > 0.0) {
        float e = 1.0;
        [[dont_flatten]] if (pixel.receives_shadows) e = sun_shadow(pixel.receiver, light);
        [[dont_flatten]] if (over_lightmap) {
            add_lightmap(sums, pixel, light, n_dot_l, e);
        } else {
            add_light(sums.punctual, pixel.lobe, light.to_light, n_dot_l, e, light.diffuse, light.specular);
        }
    }
}

// `e`, times the light's shadow if it has one.
float shadowed(float e, Pixel pixel, uint index) {
    if (FEATURES >= RESOLVE_LOCAL_SHADOWS) {
        [[dont_flatten]] if (all(bvec3((lights[index].flags & LIGHT_SHADOWED) != 0u, pixel.receives_shadows, e != 0.0))) {
            e *= local_shadow(pixel.receiver, words[lights[index].extra + EXTRA_SHADOW], view_lights[index].position);
        }
    }
    return e;
}

void add_rect_light(inout Sums sums, Pixel pixel, uint index, vec3 to_light) {
    vec3 forward = light_poses[index].forward, right = light_right(light_poses[index]), up = cross(right, forward);
    vec2 half_size = lights[index].shape.xy;
    vec3 local = to_light * mat3(right, up, forward), outside = vec3(max(abs(local.xy) - half_size, 0.0), local.z);
    float squared = dot(outside, outside), range = lights[index].range;
    [[dont_flatten]] if (all(bvec2(local.z < 0.0, squared <= range * range))) {
        float e = shadowed(attenuate(lights[index].attenuation, sqrt(squared), squared), pixel, index);
        vec3 x = right * half_size.x, y = up * half_size.y;
        sums.rect_diffuse += lights[index].diffuse * (e * rect_form_factor(pixel.lobe.normal, to_light, x, y));
        [[dont_flatten]] if (lights[index].specular != vec3(0.0)) {
            sums.rect_specular += lights[index].specular * (e * rect_lobe_share(pixel.rect_lobe, to_light, x, y));
        }
    }
}

void add_local_light(inout Sums sums, Pixel pixel, uint index) {
    vec3 to_light = view_lights[index].position - pixel.receiver.position;
    float squared = dot(to_light, to_light), height = dot(pixel.lobe.normal, to_light);
    uint flags = lights[index].flags;
    // A rect can show above the horizon while its centre is below.
    bool is_rect = FEATURES >= RESOLVE_RECTS && (flags & LIGHT_RECT) != 0u;
    bool may = may_light(pixel, lights[index].light_mask, flags, lights[index].extra);
    [[dont_flatten]] if (all(bvec3(may, squared <= view_lights[index].reach_squared, is_rect || height > 0.0))) {
        [[dont_flatten]] if (is_rect) {
            add_rect_light(sums, pixel, index, to_light);
        } else {
            float inverse = inversesqrt(max(squared, 1e-30)), axial = -dot(to_light, light_poses[index].forward);
            vec4 cone = lights[index].shape;
            float e = attenuate(lights[index].attenuation, squared * inverse, squared) * spot_factor(cone, flags, axial * inverse);
            e = shadowed(axial >= cone.w ? e : 0.0, pixel, index);
            add_light(sums.punctual, pixel.lobe, to_light * inverse, height * inverse, e, lights[index].diffuse, lights[index].specular);
        }
    }
}

void count_listed(TileList list, uvec2 tile) {
    uint listed = 0u;
    for (uint block = 0u; block < list.blocks; block++) listed += bitCount(pool[list.masks + block]);
    uvec2 size = uvec2(TILE_WIDTH, TILE_HEIGHT), covered = min(size, view.size - tile * size);
    listed *= covered.x * covered.y;
    if (atomicAdd(totals.listed_low, listed) > ~listed) atomicAdd(totals.listed_high, 1u);
}

void main() {
    uvec2 tile = uvec2(gl_WorkGroupID.x, gl_WorkGroupID.y * ROW_INTERLEAVE + gl_WorkGroupID.z);
    if (tile.y >= view.tiles[0].y) return;
    TileList list = child_list(root_list(), 0u);
    if (view.cull_lights != 0u) list = child_list(tile_lists[parent_list_index(0u, tile)], child_index(0u, tile));
    uint first_block = round_index * BLOCKS_PER_ROUND, end_block = min(list.blocks, first_block + BLOCKS_PER_ROUND);
    if (round_index != 0u && first_block >= list.blocks) return;
    if (view.count != 0u && round_index == 0u && gl_LocalInvocationIndex == 0u) count_listed(list, tile);

    // Threads past the edge repeat its pixel, and the background lights nothing: control flow stays uniform.
    uvec2 own = tile * uvec2(TILE_WIDTH, TILE_HEIGHT) + gl_LocalInvocationID.xy;
    ivec2 at = ivec2(min(own, view.size - 1u));
    float depth = texelFetch(depth_image, at, 0).r;
    vec3 color = vec3(0.0);
    if (subgroupAny(depth > 0.0)) {
        Pixel pixel;
        Colors colors;
        load_pixel(at, depth > 0.0 ? depth : 0.5, pixel, colors);
        if (depth <= 0.0) pixel.light_mask = 0u;

        Sums sums = Sums(LightSums(vec3(0.0), vec3(0.0), vec3(0.0)), vec3(0.0), vec3(0.0), vec3(0.0));
        uint global_count = round_index == 0u ? view.global_light_count : 0u;
        for (uint i = 0u; i < global_count; i++) add_global_light(sums, pixel, global_lights[i]);
        for (uint block = first_block; block < end_block; block++) {
            for (uint bits = pool[list.masks + block]; bits != 0u; bits &= bits - 1u) {
                add_local_light(sums, pixel, pool[list.indices + 32u * block + findLSB(bits)]);
            }
        }
        color = colors.diffuse * sums.punctual.diffuse + colors.specular * sums.punctual.specular + sums.punctual.white;
        color += colors.ambient * sums.ambient + (round_index == 0u ? colors.emitted : vec3(0.0));
        if (FEATURES >= RESOLVE_RECTS) color += colors.rect_diffuse * sums.rect_diffuse + pixel.rect_lobe.weight * sums.rect_specular;
        color = depth > 0.0 ? color * view.exposure : vec3(0.0);
    }
    if (own != uvec2(at)) return;
    if (round_index != 0u) color += texelFetch(earlier_rounds, at, 0).rgb;
    // Negative light may still be made up for in a later round.
    float least = end_block < list.blocks ? -view.hdr_max : 0.0;
    imageStore(hdr_image, at, vec4(clamp(mix(color, vec3(0.0), isnan(color)), least, view.hdr_max), 1.0));
}
