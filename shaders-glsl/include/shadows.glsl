// Reads cascades and local shadow maps.
//
// Each texel is compared with the receiving triangle's own plane there, so flat and convex surfaces need almost no bias.
#ifndef SHADOWS_GLSL
#define SHADOWS_GLSL

#include "shadow_atlas.glsl"

READS(BIND_CASCADES, Cascade, cascades);
READS(BIND_SHADOWS, LocalShadow, local_shadows);
READS(BIND_SHADOW_SUMMARIES, ShadowSummary, summaries);

struct Receiver {
    vec3 position;
    vec3 face_normal;
    float camera_distance;
};

// A receiver in a map: its texel coordinates, and the depth of its plane there and per texel. Nearer is larger.
struct MapPoint {
    vec2 texel;
    float depth;
    vec2 slope;
    float least_depth;
};

// The lit share of 5x5 texels under a tent. When `strict`, a blocker in any of the four nearest texels gives 0.
float filter_texels(MapPoint point, vec4 tile, bool strict) {
    // Three gathers that start on even texels span any five.
    vec2 first = 2.0 * floor(0.5 * point.texel - 1.0), offset = first + 0.5 - point.texel, points[3];
    [[unroll]] for (int i = 0; i < 3; i++) points[i] = gather_point(tile, first + 2.0 * i);
    vec4 stored[9];
    [[unroll]] for (int i = 0; i < 9; i++) stored[i] = gather_texels(tile, vec2(points[i % 3].x, points[i / 3].y));

    float lit = 0.0, blocked_nearby = 0.0;
    vec2 weights = vec2(0.0);
    [[unroll]] for (int row = 0; row < 3; row++) {
        vec2 dy = offset.y + 2.0 * row + vec2(0.0, 1.0), weight_y = max(2.5 - abs(dy), 0.0);
        vec2 row_depth = point.depth + point.slope.y * dy, row_lit = vec2(0.0);
        weights.y += weight_y.x + weight_y.y;
        [[unroll]] for (int column = 0; column < 3; column++) {
            vec2 dx = offset.x + 2.0 * column + vec2(0.0, 1.0), weight_x = max(2.5 - abs(dx), 0.0);
            if (row == 0) weights.x += weight_x.x + weight_x.y;
            vec4 plane = max(row_depth.xxyy + point.slope.x * dx.xyxy, point.least_depth);
            vec4 passed = mix(vec4(0.0), weight_x.xyxy, lessThanEqual(stored[3 * row + column], plane));
            row_lit += passed.xz + passed.yw;
            if (strict) {
                vec4 nearby = step(1.5, weight_x.xyxy) * step(1.5, weight_y.xxyy);
                blocked_nearby += dot(nearby, weight_x.xyxy - passed);
            }
        }
        lit += dot(row_lit, weight_y);
    }
    return blocked_nearby > 0.0 ? 0.0 : lit / (weights.x * weights.y);
}

// The same result, with no texel read where the cell's summary shows that all of them pass, or that none does.
float filter_shadow(MapPoint point, vec4 tile, bool strict, bool has_summaries) {
    bool all_pass = false, none_passes = false;
    [[dont_flatten]] if (has_summaries) {
        vec2 cell = floor(point.texel * (1.0 / float(SHADOW_CELL)));
        ShadowSummary summary = summaries[summary_index(tile, cell)];
        float rise = dot(summary.slope, point.texel - (cell + 0.5) * float(SHADOW_CELL));
        float doubt = dot(abs(summary.slope - point.slope), vec2(2.501)), low = summary.low + rise;
        all_pass = summary.high + rise + doubt <= point.depth;
        none_passes = all(bvec2(low - doubt > point.depth, low - dot(abs(summary.slope), vec2(2.501)) > point.least_depth));
    }
    float lit = float(all_pass);
    [[dont_flatten]] if (all_pass == none_passes) lit = filter_texels(point, tile, strict);
    return lit;
}

vec3 biased_position(Receiver receiver, ShadowRules rules, vec3 to_light, float texel_size) {
    // A position rebuilt from depth is off by rounding, and by the rasteriser's snapping of vertices.
    float error = rules.position_error + 2e-6 * receiver.camera_distance + 0.01 * pixel_size_at(receiver.camera_distance);
    vec3 along_normal = receiver.face_normal * (rules.normal_bias * texel_size + error);
    return receiver.position + along_normal + to_light * (rules.depth_bias * texel_size);
}

// 1 up to the far distance, and 0 a tenth beyond it.
float shadow_strength(Receiver receiver, ShadowRules rules) {
    return clamp(11.0 - receiver.camera_distance * (10.0 / rules.far_distance), 0.0, 1.0);
}

float away_from_zero(float value, float least) {
    return value < 0.0 ? min(value, -least) : max(value, least);
}

// How much of a point a cascade takes, that many of its radii from its centre.
float cascade_weight(float outward) {
    return min((1.0 - outward) * float(CASCADE_BLEND_PARTS), 1.0);
}

// `least_depth` is the same in all threads, and no receiver is nearer along the view's axis.
float sun_shadow(Receiver receiver, GlobalLight light, float least_depth) {
    uvec2 passed = uvec2(greaterThan(vec2(least_depth), light.cascade_ends));
    // Each cascade that holds the point takes its share of what the finer ones left.
    float left = shadow_strength(receiver, light.shadow), blocked = 0.0;
    uint i = passed.x + passed.y;
    if (i < light.cascade_count) do {
        Cascade cascade = cascades[light.first_cascade + i];
        vec3 from_center = receiver.position - cascade.sphere.xyz;
        float outward_squared = dot(from_center, from_center) * cascade.per_radius_squared;
        [[dont_flatten]] if (outward_squared < 1.0) {
            float share = left * cascade_weight(sqrt(outward_squared));
            vec3 p = biased_position(receiver, light.shadow, light.to_light, cascade.texel_size), n = receiver.face_normal;
            vec2 tilt = vec2(dot(n, cascade.texel_x.xyz), dot(n, cascade.texel_y.xyz)) * cascade.texel_size;
            float depth_per_texel = dot(cascade.depth.xyz, light.to_light) * cascade.texel_size;
            MapPoint point = MapPoint(
                vec2(plane_at(cascade.texel_x, p), plane_at(cascade.texel_y, p)),
                plane_at(cascade.depth, p),
                tilt * (-depth_per_texel / away_from_zero(dot(n, light.to_light), 1e-3)),
                cascade.least_depth);
            blocked += share * (1.0 - filter_shadow(point, cascade.tile, false, cascade.is_fleeting == 0u));
            left -= share;
        }
        i++;
    } while (all(bvec2(i < light.cascade_count, left > 0.0)));
    return 1.0 - blocked;
}

// A vector in the frame of a cube's face, whose Z is the face's axis. Keep in step with `face_axes` in Rust.
vec3 in_face(vec3 v, uint face) {
    vec3 turned = face < 2u ? v : face < 4u ? v.yzx : v.zxy;
    return vec3(turned.xy, (face & 1u) == 0u ? turned.z : -turned.z);
}

float local_shadow(Receiver receiver, uint index, vec3 light_position) {
    uint face_count = local_shadows[index].face_count, side = local_shadows[index].side;
    float focal = local_shadows[index].focal, near = local_shadows[index].near;
    ShadowRules rules = local_shadows[index].rules;
    vec3 right = local_shadows[index].right, forward = local_shadows[index].forward, up = cross(right, forward);
    bool starved = local_shadows[index].starved != 0u;

    vec3 from_light = receiver.position - light_position;
    float light_distance = max(length(from_light), 1e-20);
    // Where texels are large, a bias of their size would let light through walls.
    float texel_size = light_distance / focal * (starved ? 0.1 : 1.0);
    vec3 offset = biased_position(receiver, rules, -from_light / light_distance, texel_size) - light_position;
    vec3 p = offset * mat3(right, up, forward), n = receiver.face_normal * mat3(right, up, forward);
    uint tile = local_shadows[index].faces[0];
    [[dont_flatten]] if (face_count == 6u) {
        vec3 size = abs(p);
        uint face = size.z >= max(size.x, size.y) ? uint(p.z < 0.0) : size.x >= size.y ? 2u + uint(p.x < 0.0) : 4u + uint(p.y < 0.0);
        [[unroll]] for (uint i = 1u; i < 6u; i++) tile = face == i ? local_shadows[index].faces[i] : tile;
        p = in_face(p, face);
        n = in_face(n, face);
    }
    float strength = shadow_strength(receiver, rules), middle = 0.5 * float(side), blocked = 0.0;
    bool in_map = p.z > near && max(abs(p.x), abs(p.y)) * focal < (middle - 2.5) * p.z;
    [[dont_flatten]] if (face_count != 0u && tile != NONE && in_map && strength > 0.0) {
        MapPoint point = MapPoint(
            p.xy * (focal / p.z) + middle,
            near / p.z,
            n.xy * (near / (focal * away_from_zero(dot(n, p), 1e-3 * light_distance))),
            local_shadows[index].least_depth);
        uvec4 place = uvec4((uvec2(tile, tile >> 10) & 1023u) * 16u, tile >> 20, side);
        blocked = 1.0 - filter_shadow(point, vec4(ivec4(place)), starved, true);
    }
    return 1.0 - strength * blocked;
}

#endif
