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

layout(local_size_x = TILE_WIDTH * TILE_HEIGHT) in;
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
READS(BIND_FINE_LISTS, FineList, fine_lists);
READS(BIND_TILE_DEPTHS, TileDepth, tile_depths);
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

// The material's colours that the lobe does not hold.
struct Colors {
    vec3 rect_diffuse;
    vec3 ambient;
    vec3 emitted;
};

struct Sums {
    vec3 radiance;
    // These are still to be multiplied by the material's colours.
    vec3 rect_diffuse;
    vec3 rect_specular;
    vec3 ambient;
};

void load_pixel(vec2 at, float depth, uvec4 stored, out Pixel pixel, out Colors colors) {
    vec4 homogeneous = view.relative_from_clip * vec4(clip_from_pixel(at), depth, 1.0);
    vec3 position = homogeneous.xyz * (1.0 / homogeneous.w), normal = gbuffer_normal(stored), base = gbuffer_color(stored);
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
            [[dont_flatten]] if ((flags & SURFACE_EMISSIVE_TEXTURE) != 0u) colors.emitted *= textureLod(emission_image, uv_of_pixel(at), 0.0).rgb;
            if ((flags & SURFACE_PICTURE) != 0u) colors.emitted /= max(view.exposure, 1e-30);
            if ((flags & SURFACE_UNLIT) != 0u) colors.emitted += base;
        }
    }
    bool classic = SCOPES_AND_CLASSIC && (flags & SURFACE_CLASSIC) != 0u;
    vec3 f0 = mix(vec3(DIELECTRIC_F0), base, metallic);
    colors.rect_diffuse = classic ? base : base * (1.0 - metallic);
    vec3 diffuse = classic ? base : colors.rect_diffuse * (1.0 - f0) * (1.0 / PI);
    specular = classic ? specular : f0;
    colors.ambient *= gbuffer_occlusion(stored);
    if (SCOPES_AND_CLASSIC && view.bake == BAKE_LIGHTMAP) {
        colors = Colors(vec3(0.0), vec3(1.0), vec3(0.0));
        diffuse = vec3(1.0);
        specular = vec3(0.0);
        classic = true;
        shininess = 1.0;
    }
    pixel.is_lightmapped = SCOPES_AND_CLASSIC && (flags & SURFACE_TERRAIN) != 0u && view.lightmap_scale != 0.0;

    pixel.receiver = Receiver(position, gbuffer_face_normal(stored), length(position));
    pixel.receives_shadows = (flags & SURFACE_UNSHADOWED) == 0u;
    pixel.lobe = make_lobe(normal, to_eye, diffuse, specular, roughness, classic, shininess);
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

// Whether a light's own mask and lists let it light a pixel. The usual cases need only what is in registers.
bool may_light(Pixel pixel, uint entry) {
    if (!SCOPES_AND_CLASSIC) return true;
    ViewLight light = view_lights[entry_index(entry)];
    bool is_one_node = entry_has(entry, LIGHT_ONE_NODE), has_lists = entry_has(entry, LIGHT_SCOPED);
    bool may = any(bvec2(!is_one_node, any(equal(pixel.scopes.nearest, uvec4(light.scope_node)))));
    [[dont_flatten]] if (any(bvec2(entry_has(entry, LIGHT_MASKED), has_lists && (!is_one_node || pixel.scopes.count > 4u)))) {
        may = may_light(pixel, lights[light.index].light_mask, entry >> ENTRY_INDEX_BITS, lights[light.index].extra);
    }
    return may;
}

void add_light(inout Sums sums, Lobe lobe, vec3 l, float n_dot_l, float e, vec3 diffuse, vec3 specular) {
    Response response = respond(lobe, n_dot_l, dot(l, lobe.to_eye), e);
    sums.radiance += diffuse * lobe.diffuse * response.diffuse + specular * (lobe.specular * response.tinted + response.white);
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
        sums.ambient += may ? light.diffuse : vec3(0.0);
    } else if (over_lightmap ? pixel.is_lightmapped : may && n_dot_l > 0.0) {
        float e = 1.0;
        [[dont_flatten]] if (pixel.receives_shadows) e = sun_shadow(pixel.receiver, light, least_depth);
        [[dont_flatten]] if (over_lightmap) {
            add_lightmap(sums, pixel, light, n_dot_l, e);
        } else {
            add_light(sums, pixel.lobe, light.to_light, n_dot_l, e, light.diffuse, light.specular);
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

void add_rect_light(inout Sums sums, Pixel pixel, uint entry, vec3 to_light) {
    uint index = view_lights[entry_index(entry)].index;
    vec3 forward = light_axes[index].forward, right = light_axes[index].right, up = cross(right, forward);
    vec2 half_size = lights[index].shape.xy;
    vec3 local = to_light * mat3(right, up, forward), outside = vec3(max(abs(local.xy) - half_size, 0.0), local.z);
    float squared = dot(outside, outside), range = lights[index].range;
    [[dont_flatten]] if (all(bvec2(local.z < 0.0, squared <= range * range))) {
        float e = shadowed(attenuate(lights[index].attenuation, sqrt(squared), squared), pixel, entry);
        vec3 x = right * half_size.x, y = up * half_size.y;
        sums.rect_diffuse += lights[index].diffuse * (e * rect_form_factor(pixel.lobe.normal, to_light, x, y));
        [[dont_flatten]] if (lights[index].specular != vec3(0.0)) {
            sums.rect_specular += lights[index].specular * (e * rect_lobe_share(pixel.rect_lobe, to_light, x, y));
        }
    }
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
            float inverse = inversesqrt(max(squared, 1e-30)), axial = -dot(to_light, light.forward);
            vec4 cone = lights[index].shape;
            float e = attenuate(lights[index].attenuation, squared * inverse, squared);
            e *= spot_factor(cone, entry >> ENTRY_INDEX_BITS, axial * inverse);
            e = shadowed(axial >= cone.w ? e : 0.0, pixel, entry);
            add_light(sums, pixel.lobe, to_light * inverse, height * inverse, e, lights[index].diffuse, lights[index].specular);
        }
    }
}

// A simple light, as it arrives at a pixel.
struct Arrival {
    vec3 to_light;
    float per_distance;
    float n_dot_l;
    float v_dot_l;
    float e;
};

Arrival simple_arrival(Pixel pixel, ViewLight light) {
    vec3 to_light = light.position - pixel.receiver.position;
    float squared = fma(to_light.x, to_light.x, fma(to_light.y, to_light.y, fma(to_light.z, to_light.z, 1e-30)));
    float inverse = inversesqrt(squared), share = squared * light.per_range_squared;
    return Arrival(
        to_light,
        inverse,
        max(fused_dot(to_light, pixel.lobe.normal), 0.0) * inverse,
        fused_dot(to_light, pixel.lobe.to_eye) * inverse,
        max(fma(-share, share, 1.0), 0.0) * min(inverse * inverse, 1e4));
}

// A point light is a cone that holds every direction.
float simple_spot_factor(Arrival arrival, ViewLight light) {
    float away = fma(fused_dot(arrival.to_light, light.forward), arrival.per_distance, light.shape_x);
    float fade = clamp(away * -light.shape_y, 0.0, 1.0);
    return fade * fade;
}

// Taken together, a turn's lights hide each other's latency. `allowed` is 1 or 0 for each.
void add_allowed_lights(inout vec3 radiance, Pixel pixel, uint entries[LIGHTS_PER_TURN], uint any_entry, float allowed[LIGHTS_PER_TURN]) {
    Arrival arrivals[LIGHTS_PER_TURN];
    [[unroll]] for (uint i = 0u; i < LIGHTS_PER_TURN; i++) {
        arrivals[i] = simple_arrival(pixel, view_lights[entry_index(entries[i])]);
        arrivals[i].e *= allowed[i];
    }
    [[dont_flatten]] if (entry_has(any_entry, LIGHT_SPOT)) {
        [[unroll]] for (uint i = 0u; i < LIGHTS_PER_TURN; i++) {
            arrivals[i].e *= simple_spot_factor(arrivals[i], view_lights[entry_index(entries[i])]);
        }
    }
    float lit = 0.0;
    [[unroll]] for (uint i = 0u; i < LIGHTS_PER_TURN; i++) lit = fma(arrivals[i].e, arrivals[i].n_dot_l, lit);
    [[dont_flatten]] if (lit > 0.0) {
        [[unroll]] for (uint i = 0u; i < LIGHTS_PER_TURN; i++) {
            Response response = respond(pixel.lobe, arrivals[i].n_dot_l, arrivals[i].v_dot_l, arrivals[i].e);
            vec3 answer = fma(pixel.lobe.diffuse, vec3(response.diffuse), vec3(response.white));
            answer = fma(pixel.lobe.specular, vec3(response.tinted), answer);
            radiance = fma(view_lights[entry_index(entries[i])].color, answer, radiance);
        }
    }
}

// Adds the simple lights among a turn's entries.
void add_simple_lights(inout vec3 radiance, Pixel pixel, uint first) {
    uint entries[LIGHTS_PER_TURN], any_entry = 0u;
    float allowed[LIGHTS_PER_TURN], any_allowed = 1.0;
    [[unroll]] for (uint i = 0u; i < LIGHTS_PER_TURN; i++) {
        any_entry |= entries[i] = entry_has(pool[first + i], LIGHT_SIMPLE) ? pool[first + i] : 0u;
        allowed[i] = 1.0;
    }
    [[dont_flatten]] if (SCOPES_AND_CLASSIC && entry_has(any_entry, LIGHT_MASKED | LIGHT_SCOPED)) {
        any_allowed = 0.0;
        [[unroll]] for (uint i = 0u; i < LIGHTS_PER_TURN; i++) {
            any_allowed += allowed[i] = float(all(bvec2(entries[i] != 0u, may_light(pixel, entries[i]))));
        }
    }
    [[dont_flatten]] if (any_allowed != 0.0) add_allowed_lights(radiance, pixel, entries, any_entry, allowed);
}

vec3 shade(vec2 at, float depth, uvec4 stored, uvec2 simple, uvec2 general, float least_depth) {
    Pixel pixel;
    Colors colors;
    // Where nothing was drawn the G-buffer is undefined, and must not index a table.
    load_pixel(at, depth > 0.0 ? depth : 0.5, depth > 0.0 ? stored : uvec4(0u), pixel, colors);
    if (depth <= 0.0) pixel.light_mask = 0u;

    Sums sums = Sums(vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0));
    for (uint i = simple.x; i < simple.y; i += LIGHTS_PER_TURN) add_simple_lights(sums.radiance, pixel, i);
    for (uint i = general.x; i < general.y; i++) {
        uint entry = pool[i];
        [[dont_flatten]] if (entry != 0u && !entry_has(entry, LIGHT_SIMPLE)) add_local_light(sums, pixel, entry);
    }
    uint global_count = round_index == 0u ? view.global_light_count : 0u;
    for (uint i = 0u; i < global_count; i++) add_global_light(sums, pixel, global_lights[i], least_depth);
    vec3 color = sums.radiance + colors.ambient * sums.ambient;
    if (FEATURES >= RESOLVE_RECTS) color += colors.rect_diffuse * sums.rect_diffuse + pixel.rect_lobe.weight * sums.rect_specular;
    // Lights with a full mask do not test the surface's.
    return (pixel.light_mask != 0u ? color : vec3(0.0)) + (round_index == 0u ? colors.emitted : vec3(0.0));
}

void count_listed(FineList list, uvec2 tile) {
    uvec2 size = uvec2(TILE_WIDTH, TILE_HEIGHT), covered = min(size, view.size - tile * size);
    uint listed = (list.general.y - list.simple.x) * covered.x * covered.y;
    if (atomicAdd(totals.listed_low, listed) > ~listed) atomicAdd(totals.listed_high, 1u);
}

// The part of a run of entries that this round takes.
uvec2 in_round(uvec2 run) {
    return min(run.x + uvec2(round_index, round_index + 1u) * view.lights_per_round, run.y);
}

void main() {
    uvec2 tile = uvec2(gl_WorkGroupID.x, gl_WorkGroupID.y * ROW_INTERLEAVE + gl_WorkGroupID.z);
    if (tile.y >= view.tiles[0].y) return;
    FineList list = FineList(uvec2(0u, view.light_count), uvec2(0u, view.light_count));
    if (view.cull_lights != 0u) list = fine_lists[tile_index(0u, tile)];
    uvec2 simple = in_round(list.simple), general = in_round(list.general);
    if (round_index != 0u && simple.x == simple.y && general.x == general.y) return;
    if (view.count != 0u && round_index == 0u && gl_LocalInvocationID.x == 0u) count_listed(list, tile);

    // Threads past the edge repeat its pixel, and the background lights nothing: control flow stays uniform.
    uvec2 own = child_tile(0u, tile, gl_LocalInvocationID.x);
    vec2 at = vec2(ivec2(min(own, view.size - 1u)));
    float depth = textureLod(depth_image, uv_of_pixel(at), 0.0).r;
    float least_depth = view.has_tile_depths != 0u ? tile_depths[tile_index(0u, tile)].nearest : -HUGE;
    uvec4 stored = textureLod(gbuffer_image, uv_of_pixel(at), 0.0);
    vec3 color = vec3(0.0);
    if (subgroupAny(depth > 0.0)) color = shade(at, depth, stored, simple, general, least_depth) * view.exposure;
    if (any(greaterThanEqual(own, view.size))) return;
    if (depth <= 0.0) color = vec3(0.0);
    if (round_index != 0u) color += textureLod(earlier_rounds, uv_of_pixel(at), 0.0).rgb;
    // Negative light may still be made up for in a later round.
    float least = simple.y < list.simple.y || general.y < list.general.y ? -view.hdr_max : 0.0;
    imageStore(hdr_image, ivec2(own), vec4(clamp(mix(color, vec3(0.0), isnan(color)), least, view.hdr_max), 1.0));
}
