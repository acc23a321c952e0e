// Tests one block of a tile's list against the tile's 32 children in each group: a child in each thread.
// FINE is for children that are fine tiles, which get the lights' true shapes; larger ones get rectangles and depths.
// variants: FINE
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "compute.glsl"
#include "lights.glsl"
#include "tiles.glsl"

layout(local_size_x = 32) in;
layout(push_constant) uniform constants_block { uint level; };

READS(BIND_VIEW_LIGHTS, ViewLight, view_lights);
READS(BIND_LIGHT_BOUNDS, LightBounds, light_bounds);
READS(BIND_TILE_PLANES, TilePlanes, tile_planes);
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
vec2 trim_to_shape(vec2 span, uint entry, vec3 nearest, vec3 ray, float slack) {
    ViewLight light = view_lights[entry_index(entry)];
    bool is_rect = entry_has(entry, LIGHT_RECT);
    vec3 forward = light.forward;
    float cosine = is_rect ? 0.0 : max(light.shape_x - 1e-6, -1.0), sine = sqrt(1.0 - cosine * cosine);
    vec2 near = cone_gap(nearest + ray * span.x, ray, forward, cosine, sine);
    vec2 far = cone_gap(nearest + ray * span.y, ray, forward, cosine, sine);
    // What a cone of over 180° leaves out is convex, so a span with both ends in that part lies wholly in it.
    vec2 wide = min(near.x, far.x) > slack ? vec2(HUGE, -HUGE) : span;
    vec2 trimmed = cosine < 0.0 ? wide : trim(span, vec2(near.x, far.x), vec2(near.y, far.y), slack);
    [[dont_flatten]] if (is_rect) {
        vec3 right = light_axes[light.index].right;
        mat3 frame = mat3(right, cross(right, forward), forward);
        near = rect_gap((nearest + ray * span.x) * frame, ray * frame, vec2(light.shape_x, light.shape_y));
        far = rect_gap((nearest + ray * span.y) * frame, ray * frame, vec2(light.shape_x, light.shape_y));
        span = trim(span, vec2(near.x, far.x), vec2(near.y, far.y), slack + 1.0001 * lights[light.index].range);
        trimmed = vec2(max(trimmed.x, span.x), min(trimmed.y, span.y));
    }
    return trimmed;
}

// A fine tile, as lights are tested against it.
struct FineTile {
    Needle needle;
    TileDepth depth;
    TilePlanes planes;
    float step_scale;
    // The middle of its depths, on the needle; and half the size of the box around them, in the needle's frame.
    vec3 middle;
    vec3 half_size;
};

FineTile make_fine_tile(uvec2 tile, TileDepth depth, TilePlanes planes) {
    Needle needle = make_needle(tile);
    vec2 lengths = vec2(depth.nearest, depth.farthest) * needle.length_per_depth;
    vec3 half_size = needle.half_size * (view.w_from_depth.x + view.w_from_depth.y * depth.farthest);
    half_size.z += 0.5001 * (lengths.y - lengths.x) + 1e-6 * abs(lengths.y);
    vec3 middle = needle.origin * needle.axes + vec3(0.0, 0.0, 0.5 * (lengths.x + lengths.y));
    return FineTile(needle, depth, planes, steps_per_unit(depth.nearest, depth.farthest), middle, half_size);
}

vec3 in_frame(mat3 axes, vec3 v, vec3 origin) {
    mat3 rows = transpose(axes);
    return fma(rows[0], v.xxx, fma(rows[1], v.yyy, fma(rows[2], v.zzz, -origin)));
}

bool touches_box(FineTile tile, uint entry) {
    ViewLight light = view_lights[entry_index(entry)];
    vec3 gap = max(abs(in_frame(tile.needle.axes, light.position, tile.middle)) - tile.half_size, 0.0);
    return fused_dot(gap, gap) <= light.reach * light.reach;
}

bool is_above_planes(TilePlanes planes, uint entry) {
    ViewLight light = view_lights[entry_index(entry)];
    vec3 raised = light.position - planes.anchor;
    return fused_dot(planes.normal, raised) + fused_dot(planes.spread, abs(raised)) + planes.height >= -light.extent;
}

// Where a light's sphere meets a needle.
struct Crossing {
    // The light in the needle's frame, and the needle's half size there.
    vec3 center;
    vec3 half_size;
    // As lengths from the point nearest to the light. It is empty if the light can reach no pixel.
    vec2 span;
};

Crossing cross_sphere(FineTile tile, uint entry) {
    ViewLight light = view_lights[entry_index(entry)];
    Needle needle = tile.needle;
    vec3 center = (light.position - needle.origin) * needle.axes;
    // No pixel that the light reaches is deeper than this.
    float deepest = min(tile.depth.farthest, plane_at(view.depth_plane, light.position) + light.reach);
    vec3 half_size = needle.half_size * (view.w_from_depth.x + view.w_from_depth.y * deepest);
    vec2 aside = max(abs(center.xy) - half_size.xy, 0.0);
    float chord_squared = light.reach * light.reach - dot(aside, aside);
    float chord = chord_squared >= 0.0 ? sqrt(chord_squared) : -HUGE, margin = half_size.z + 2e-5 * dot(abs(light.position), vec3(1.0));
    vec2 span = vec2(tile.depth.nearest, tile.depth.farthest) * needle.length_per_depth - center.z;
    return Crossing(center, half_size, vec2(max(span.x, -chord) - margin, min(span.y, chord) + margin));
}

bool holds_a_pixel(FineTile tile, Crossing crossing) {
    vec2 depths = (crossing.span + crossing.center.z) * tile.needle.depth_per_length;
    uint first = depth_step(depths.x, tile.depth.nearest, tile.step_scale), last = depth_step(depths.y, tile.depth.nearest, tile.step_scale);
    return all(bvec2(crossing.span.x <= crossing.span.y, (bit_span(first, last) & tile.depth.steps) != 0u));
}

bool shape_reaches(FineTile tile, uint entry) {
    Crossing crossing = cross_sphere(tile, entry);
    mat3 axes = tile.needle.axes;
    vec3 nearest = axes[0] * -crossing.center.x + axes[1] * -crossing.center.y;
    float slack = length(crossing.half_size) + 4e-5 * (abs(crossing.center.z) + length(tile.needle.origin));
    crossing.span = trim_to_shape(crossing.span, entry, nearest, axes[2], slack);
    return holds_a_pixel(tile, crossing);
}

bool bounds_reach(uint entry, ivec2 first, ivec2 last, TileDepth depth) {
    LightBounds light = light_bounds[entry_index(entry)];
    ivec4 rect = ivec4(light.first_pixel & 0xFFFFu, light.first_pixel >> 16, light.last_pixel & 0xFFFFu, light.last_pixel >> 16);
    bool overlaps = all(lessThanEqual(ivec4(rect.xy, first), ivec4(last, rect.zw)));
    bool shares_octave = (octaves_between(light.depths.x, light.depths.y) & depth.octaves) != 0u;
    return all(bvec4(overlaps, shares_octave, light.depths.x <= depth.farthest, light.depths.y >= depth.nearest));
}

void main() {
    if (GROUP_INDEX >= list_tests[level].count) return;
    uvec2 owner = block_owners[first_block_of(level) + GROUP_INDEX], parent = uvec2(owner.x & 0xFFFFu, owner.x >> 16);
    uint block = owner.y >> 6, count = owner.y & 63u, child_level = level - 1u;
    TileList list = tile_lists[list_index(level, parent)];
    uint entries = list.indices + 32u * block;

    uvec2 tile = child_tile(level, parent, gl_LocalInvocationIndex), tiles = view.tiles[child_level].xy;
    uint at = tile_index(child_level, min(tile, tiles - 1u));
    TileDepth depth = tile_depths[at];
#ifdef FINE
    TilePlanes planes = TilePlanes(vec3(0.0), 0.0, vec3(0.0), 0u, vec3(0.0), 0u);
    [[dont_flatten]] if (view.has_planes != 0u) planes = tile_planes[at];
    FineTile fine = make_fine_tile(tile, depth, planes);
#else
    ivec2 first = ivec2(tile << tile_size_log2(child_level)), last = ivec2((tile + 1u) << tile_size_log2(child_level)) - 1;
#endif

    uint bits = 0u, shaped = 0u;
    uint turn = 0u;
    do {
        uint found = 0u, entry[LIGHTS_PER_TURN];
        [[unroll]] for (uint i = 0u; i < LIGHTS_PER_TURN; i++) {
            entry[i] = pool[entries + turn + i];
#ifdef FINE
            found |= touches_box(fine, entry[i]) ? 1u << i : 0u;
            shaped |= uint(entry_has(entry[i], LIGHT_SPOT | LIGHT_RECT)) << turn + i;
#else
            found |= bounds_reach(entry[i], first, last, depth) ? 1u << i : 0u;
#endif
        }
#ifdef FINE
        [[dont_flatten]] if (found != 0u) {
            [[unroll]] for (uint i = 0u; i < LIGHTS_PER_TURN; i++) found &= is_above_planes(planes, entry[i]) ? ~0u : ~(1u << i);
            // A tile that is shallower than a light has no gap that could hold it.
            [[dont_flatten]] if (fine.half_size.z > view_lights[entry_index(entry[0])].reach) {
                [[unroll]] for (uint i = 0u; i < LIGHTS_PER_TURN; i++) {
                    found &= holds_a_pixel(fine, cross_sphere(fine, entry[i])) ? ~0u : ~(1u << i);
                }
            }
        }
#endif
        bits |= found << turn;
        turn += LIGHTS_PER_TURN;
    } while (turn < count);
    bits &= depth.nearest <= depth.farthest ? bit_span(0u, count - 1u) : 0u;
#ifdef FINE
    [[dont_flatten]] if (shaped != 0u) shaped &= subgroupOr(bits);
    [[dont_flatten]] if (shaped != 0u) do {
        uint i = findLSB(shaped);
        bits &= shape_reaches(fine, pool[entries + i]) ? ~0u : ~(1u << i);
        shaped &= shaped - 1u;
    } while (shaped != 0u);
#endif
    pool[child_list(list, gl_LocalInvocationIndex).masks + block] = bits;
}
