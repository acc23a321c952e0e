// Tests one block of a tile's list against the tile's 32 children in each group: a child in each thread, a light in each turn.
// FINE is for children that are fine tiles, which get the lights' true shapes; larger ones get rectangles and depths.
// variants: FINE
#version 460
#include "compute.glsl"
#include "lights.glsl"
#include "tiles.glsl"

layout(local_size_x = 32) in;
layout(push_constant) uniform constants_block { uint level; };

READS(BIND_VIEW_LIGHTS, ViewLight, view_lights);
READS(BIND_TILE_DEPTHS, TileDepth, tile_depths);
READS(BIND_TILE_LISTS, TileList, tile_lists);
READS(BIND_BLOCK_OWNERS, uvec2, block_owners);
WRITES(BIND_LIST_POOL, uint, pool);

// The thin pyramid through a fine tile's pixel centres.
struct Needle {
    // Its middle ray at depth 0, and two axes across it and one along it.
    vec3 origin;
    mat3 axes;
    // Half its size along each axis, for each unit of clip space's w.
    vec3 half_size;
    float depth_per_length;
    float length_per_depth;
};

Needle make_needle(uvec2 tile) {
    vec2 reach = 0.5 * vec2(TILE_WIDTH - 1u, TILE_HEIGHT - 1u);
    vec2 middle = clip_from_pixel(vec2(ivec2(tile * uvec2(TILE_WIDTH, TILE_HEIGHT))) + reach);
    vec3 origin = (view.relative_from_ray * vec4(middle * view.w_from_depth.x, 0.0, 1.0)).xyz;
    vec3 ray = (view.relative_from_ray * vec4(middle * view.w_from_depth.y, 1.0, 0.0)).xyz;
    vec2 clip_reach = 2.0 * (reach + 0.05) / vec2(view.size);
    vec3 across = view.relative_from_ray[0].xyz * clip_reach.x, down = view.relative_from_ray[1].xyz * clip_reach.y;
    float ray_length = length(ray);
    vec3 along = ray / ray_length, side = normalize(across - along * dot(across, along));
    mat3 axes = mat3(side, cross(along, side), along);
    return Needle(origin, axes, abs(across * axes) + abs(down * axes), 1.0 / ray_length, ray_length);
}

// Shortens `span` to where a convex function can be at most `slack`, given its values and slopes at the two ends:
// the function lies above both tangents.
vec2 trim(vec2 span, vec2 values, vec2 slopes, float slack) {
    vec2 excess = max(values - slack, 0.0);
    return span + vec2(excess.x / max(-slopes.x, 1e-6), -excess.y / max(slopes.y, 1e-6));
}

// Never more than the distance from a point to a cone, and its slope along `ray`. It is convex up to a half space.
vec2 cone_gap(vec3 point, vec3 ray, vec3 axis, float cosine, float sine) {
    float axial = dot(point, axis);
    vec3 radial = point - axis * axial;
    float radius = sqrt(dot(radial, radial) + 1e-30);
    return vec2(cosine * radius - sine * axial, cosine * dot(radial, ray) / radius - sine * dot(axis, ray));
}

// The distance from a point to a rectangle, and its slope along `ray`, in the rectangle's frame.
vec2 rect_gap(vec3 point, vec3 ray, vec2 half_size) {
    vec3 outside = point - vec3(clamp(point.xy, -half_size, half_size), 0.0);
    float gap = sqrt(dot(outside, outside) + 1e-30);
    return vec2(gap, dot(outside, ray) / gap);
}

// Shortens a span of the needle, as lengths from the point nearest to the light, to a spot's or a rect's shape.
vec2 trim_to_shape(vec2 span, uint index, vec3 nearest, vec3 ray, float slack) {
    bool is_rect = (lights[index].flags & LIGHT_RECT) != 0u;
    vec3 forward = light_poses[index].forward;
    float cosine = is_rect ? 0.0 : max(lights[index].shape.x - 1e-6, -1.0), sine = sqrt(1.0 - cosine * cosine);
    vec2 near = cone_gap(nearest + ray * span.x, ray, forward, cosine, sine);
    vec2 far = cone_gap(nearest + ray * span.y, ray, forward, cosine, sine);
    // What a cone of over 180° leaves out is convex, so a span with both ends in that part lies wholly in it.
    vec2 wide = min(near.x, far.x) > slack ? vec2(HUGE, -HUGE) : span;
    vec2 trimmed = cosine < 0.0 ? wide : trim(span, vec2(near.x, far.x), vec2(near.y, far.y), slack);
    [[dont_flatten]] if (is_rect) {
        vec3 right = light_right(light_poses[index]);
        mat3 frame = mat3(right, cross(right, forward), forward);
        near = rect_gap((nearest + ray * span.x) * frame, ray * frame, lights[index].shape.xy);
        far = rect_gap((nearest + ray * span.y) * frame, ray * frame, lights[index].shape.xy);
        span = trim(span, vec2(near.x, far.x), vec2(near.y, far.y), slack + 1.0001 * lights[index].range);
        trimmed = vec2(max(trimmed.x, span.x), min(trimmed.y, span.y));
    }
    return trimmed;
}

bool reaches_fine_tile(uint index, ViewLight light, Needle needle, TileDepth tile, float step_scale) {
    vec3 center = (light.position - needle.origin) * needle.axes;
    float w = view.w_from_depth.x + view.w_from_depth.y * min(tile.farthest, light.depths.y);
    // Rounding grows with the distance from the camera.
    vec3 half_size = needle.half_size * w + 2e-5 * (abs(center.z) + abs(light.position.x) + abs(light.position.y) + abs(light.position.z));
    vec2 aside = max(abs(center.xy) - half_size.xy, 0.0);
    float chord_squared = 1.0001 * light.reach_squared - dot(aside, aside), chord = sqrt(max(chord_squared, 0.0)) + half_size.z;
    vec2 span = vec2(tile.nearest, tile.farthest) * needle.length_per_depth - center.z;
    span = vec2(max(span.x - half_size.z, -chord), min(span.y + half_size.z, chord));
    bool reaches = chord_squared >= 0.0 && span.x <= span.y;
    [[dont_flatten]] if (reaches && (lights[index].flags & (LIGHT_SPOT | LIGHT_RECT)) != 0u) {
        vec3 nearest = needle.axes[0] * -center.x + needle.axes[1] * -center.y;
        span = trim_to_shape(span, index, nearest, needle.axes[2], length(half_size));
    }
    vec2 depths = (span + center.z) * needle.depth_per_length;
    vec2 steps = vec2(depth_step(depths.x, tile.nearest, step_scale), depth_step(depths.y, tile.nearest, step_scale));
    uvec2 ends = uvec2(ivec2(clamp(steps, 0.0, 31.0)));
    return reaches && span.x <= span.y && (bit_span(ends.x, ends.y) & tile.steps) != 0u;
}

void main() {
    if (GROUP_INDEX >= list_tests[level].count) return;
    uvec2 owner = block_owners[first_block_of(level) + GROUP_INDEX], parent = uvec2(owner.x & 0xFFFFu, owner.x >> 16);
    uint block = owner.y >> 6, count = owner.y & 63u, child_level = level - 1u;
    TileList list = tile_lists[list_index(level, parent)];

    uvec2 tile = child_tile(level, parent, gl_LocalInvocationIndex), tiles = view.tiles[child_level].xy;
    TileDepth depth = tile_depths[tile_index(child_level, min(tile, tiles - 1u))];
    ivec2 first = ivec2(tile << tile_size_log2(child_level)), last = ivec2((tile + 1u) << tile_size_log2(child_level)) - 1;
#ifdef FINE
    Needle needle = make_needle(tile);
    float step_scale = steps_per_unit(depth.nearest, depth.farthest);
#endif

    uint bits = 0u;
    for (uint i = 0u; i < count; i++) {
        uint index = pool[list.indices + 32u * block + i];
        ViewLight light = view_lights[index];
        ivec4 rect = ivec4(light.first_pixel & 0xFFFFu, light.first_pixel >> 16, light.last_pixel & 0xFFFFu, light.last_pixel >> 16);
        bool reaches = all(lessThanEqual(ivec4(rect.xy, first), ivec4(last, rect.zw)));
        reaches = all(bvec3(reaches, light.depths.x <= depth.farthest, light.depths.y >= depth.nearest));
#ifdef FINE
        [[dont_flatten]] if (reaches) reaches = reaches_fine_tile(index, light, needle, depth, step_scale);
#else
        reaches = all(bvec2(reaches, (octaves_between(light.depths.x, light.depths.y) & depth.octaves) != 0u));
#endif
        bits |= reaches ? 1u << i : 0u;
    }
    pool[child_list(list, gl_LocalInvocationIndex).masks + block] = bits;
}
