// Marks the parts of fleeting cascades that a fine tile's pixels can read, a tile in each thread.
#version 460
#include "compute.glsl"
#include "receivers.glsl"
#include "tiles.glsl"

layout(local_size_x = GROUP_SIZE) in;

READS(BIND_GLOBAL_LIGHTS, GlobalLight, global_lights);
READS(BIND_TILE_DEPTHS, TileDepth, tile_depths);

// A sphere around the tile's pixels that are in some of its steps.
vec4 sphere_of(vec2 corner, TileDepth tile, uint steps) {
    vec2 ends = vec2(findLSB(steps), findMSB(steps)) + vec2(-0.51, 0.51);
    vec2 depths = min(tile.nearest + ends / steps_per_unit(tile.nearest, tile.farthest), tile.farthest);
    vec2 middle = corner + 0.5 * vec2(TILE_WIDTH - 1u, TILE_HEIGHT - 1u);
    vec3 near = position_at(middle, depths.x), far = position_at(middle, depths.y);
    float across = distance(far, position_at(vec2(corner.x - 0.5, middle.y), depths.y));
    float down = distance(far, position_at(vec2(middle.x, corner.y - 0.5), depths.y));
    return vec4(0.5 * (near + far), 0.5 * distance(near, far) + across + down + 2e-5 * length(far));
}

void mark(vec4 sphere, GlobalLight light) {
    bool is_served = false;
    for (uint i = light.first_cascade; i < light.first_cascade + light.cascade_count; i++) {
        float apart = distance(sphere.xyz, cascades[i].sphere.xyz), radius = cascades[i].sphere.w;
        [[dont_flatten]] if (!is_served && apart - sphere.w < radius && cascades[i].is_fleeting != 0u) {
            float reach = (sphere.w + light.shadow.position_error) / cascades[i].texel_size;
            Squares squares = squares_around(i, sphere.xyz, vec2(reach + light.shadow.normal_bias + float(SHADOW_GUARD)));
            for (uint row = 0u; row < squares.row_count; row++) {
                uint word = receiver_word(i, squares, row);
                [[dont_flatten]] if ((squares.columns & ~receivers[word]) != 0u) atomicOr(receivers[word], squares.columns);
            }
        }
        is_served = is_served || apart + sphere.w < radius * (0.999 - 1.0 / float(CASCADE_BLEND_PARTS));
    }
}

void main() {
    uvec2 tile = uvec2(THREAD_INDEX % view.tiles[0].x, THREAD_INDEX / view.tiles[0].x);
    if (tile.y >= view.tiles[0].y) return;
    TileDepth depth = tile_depths[THREAD_INDEX];
    // In pieces a few times as long as the tile is wide, which leaves out the gaps between its surfaces.
    float piece = 4.0 * float(TILE_WIDTH) * pixel_size_at(depth.nearest) * steps_per_unit(depth.nearest, depth.farthest);
    uint more = nearest_whole(clamp(piece, 0.0, 31.0));
    for (uint left = depth.steps; left != 0u;) {
        uint steps = left & bit_span(0u, min(findLSB(left) + more, 31u));
        left &= ~steps;
        vec4 sphere = sphere_of(vec2(ivec2(tile * uvec2(TILE_WIDTH, TILE_HEIGHT))), depth, steps);
        for (uint i = 0u; i < view.global_light_count; i++) mark(sphere, global_lights[i]);
    }
}
