// Finds where each light is on screen, a light in each thread, and marks it in the largest tiles that it touches.
#version 460
#include "compute.glsl"
#include "lights.glsl"
#include "tiles.glsl"

layout(local_size_x = GROUP_SIZE) in;

READS(BIND_LIGHT_GROUPS, uint, groups);
WRITES(BIND_VIEW_LIGHTS, ViewLight, view_lights);
WRITES(BIND_LIGHT_BOUNDS, LightBounds, light_bounds);
WRITES(BIND_LIST_POOL, uint, pool);

// The smallest sphere around a cone whose tip is at `position`.
vec4 cone_bounds(vec3 position, vec3 forward, float range, float cosine) {
    if (cosine > sqrt(0.5)) return vec4(position, 0.0) + vec4(forward, 1.0) * (0.5 * range / cosine);
    cosine = max(cosine, 0.0);
    return vec4(position, 0.0) + vec4(forward * cosine, sqrt(1.0 - cosine * cosine)) * range;
}

// The span of `row` over `w` that a sphere covers, from the two planes through the eye that touch it.
vec2 projected_span(vec4 row, vec4 w, vec4 sphere) {
    float at = plane_at(row, sphere.xyz), at_w = plane_at(w, sphere.xyz), r = sphere.w;
    float left = plane_at(w + row, sphere.xyz) + r * length(w.xyz + row.xyz);
    float right = plane_at(w - row, sphere.xyz) + r * length(w.xyz - row.xyz);
    if (min(left, right) < 0.0) return vec2(2.0, -2.0);
    if (at_w < 1.01 * r * length(w.xyz)) return vec2(-1.0, 1.0);
    // Solved for the offset from the centre's own projection, where nothing cancels.
    float middle = at / at_w, ratio = r / at_w;
    vec3 n = (row.xyz - middle * w.xyz) * ratio, m = w.xyz * ratio;
    float a = 1.0 - dot(m, m), b = dot(n, m), root = sqrt(b * b + a * dot(n, n));
    return middle + vec2(-b - root, -b + root) / a;
}

void main() {
    uint place = THREAD_INDEX;
    if (GROUP_INDEX * GROUP_SIZE >= view.light_count) return;
    uint index = groups[GROUP_INDEX] * GROUP_SIZE + gl_LocalInvocationIndex;
    if ((lights[index].visibility_flags & view.visibility_mask) == 0u || (lights[index].exclusion & view.draw_bit) != 0u) return;
    uint flags = lights[index].flags;
    vec3 position = relative_to_camera(light_positions[index].high, light_positions[index].low);
    float reach = light_positions[index].reach;
    [[dont_flatten]] if ((flags & LIGHT_LIMITED) != 0u) {
        uint extra = lights[index].extra;
        uvec2 limits = uvec2(words[extra + EXTRA_RENDERING_DISTANCE], words[extra + EXTRA_MIN_PIXEL_SIZE]);
        if (!is_within_limits(position, lights[index].range, vec3(uintBitsToFloat(limits), 0.0))) return;
    }
    vec2 shape = lights[index].shape.xy;
    vec3 forward = (flags & (LIGHT_SPOT | LIGHT_RECT)) != 0u ? light_axes[index].forward : vec3(0.0);
    float extent = (flags & LIGHT_RECT) != 0u ? length(shape) : 0.0, rounding = 2e-5 * length(position);
    vec4 sphere = vec4(position, reach);
    // A huge cone's sphere would lose its tip to rounding.
    if ((flags & LIGHT_SPOT) != 0u && reach < 1e6) sphere = cone_bounds(position, forward, reach, shape.x);
    sphere.w += 1e-4 * (sphere.w + length(position));

    mat4 rows = transpose(view.clip_from_relative);
    vec2 x = projected_span(rows[0], rows[3], sphere), y = projected_span(rows[1], rows[3], sphere);
    vec2 first = max(ceil(pixel_from_clip(vec2(x.x, y.x)) - 0.05), 0.0);
    vec2 last = min(floor(pixel_from_clip(vec2(x.y, y.y)) + 0.05), vec2(view.size - 1u));
    vec2 depths = plane_at(view.depth_plane, sphere.xyz) + vec2(-sphere.w, sphere.w);
    if (view.cull_lights == 0u) {
        first = last = vec2(0.0);
    } else if (any(greaterThan(first, last)) || view.w_from_depth.x + view.w_from_depth.y * depths.y < 0.0) {
        return;
    }
    uvec2 first_pixel = nearest_whole(first), last_pixel = nearest_whole(last);
    light_bounds[place + 1u] = LightBounds(first_pixel.x | first_pixel.y << 16, last_pixel.x | last_pixel.y << 16, depths);
    uint scope_node = NONE;
    float per_range_squared = lights[index].attenuation.w;
    [[dont_flatten]] if ((flags & (LIGHT_SCOPED | LIGHT_INTRICATE)) == LIGHT_SCOPED) scope_node = words[lights[index].extra + EXTRA_SCOPE_ENTRIES] >> 1;
    view_lights[place + 1u] = ViewLight(position, per_range_squared * per_range_squared, forward, shape.x, lights[index].diffuse, shape.y,
        1.0001 * reach + rounding, extent + rounding, scope_node, index);
    pool[place] = place + 1u | flags << ENTRY_INDEX_BITS;
    if (view.count != 0u) atomicAdd(totals.lights_in_view, 1u);

    uint top = TILE_LEVELS - 1u;
    uvec2 first_tile = first_pixel >> tile_size_log2(top), last_tile = last_pixel >> tile_size_log2(top);
    uvec2 tile = first_tile;
    do {
        atomicOr(pool[child_list(root_list(), tile.y * view.tiles[top].x + tile.x).masks + place / 32u], 1u << place % 32u);
        tile = tile.x < last_tile.x ? uvec2(tile.x + 1u, tile.y) : uvec2(first_tile.x, tile.y + 1u);
    } while (tile.y <= last_tile.y);
}
