// Lines around each light's shape or, with BOUNDS, around each instance of a chunk.
// variants: BOUNDS
#version 460
#include "lights.glsl"

// Added in clip space.
layout(push_constant) uniform constants_block { vec2 shift; };
READS(BIND_CULL_RECORDS, CullRecord, records);
layout(location = 0) flat out vec3 color;

// An end of one of the 12 edges of the cube from -1 to 1.
vec3 cube_vertex(uint vertex) {
    vec3 corner = 2.0 * vec3(vertex & 1u, vertex >> 1 & 1u, vertex >> 2 & 1u) - 1.0;
    return vertex < 8u ? corner : vertex < 16u ? corner.yzx : corner.zxy;
}

// A line's end in the light's frame, whose Z is its direction.
vec3 light_vertex(LightRecord light, uint vertex) {
    float range = min(light.range, 1e6);
    if ((light.flags & LIGHT_RECT) != 0u) {
        // The rectangle, and a stalk on its lit side.
        if (vertex < DEBUG_BOX_VERTICES) return cube_vertex(vertex) * vec3(light.shape.xy, 0.0);
        return vec3(0.0, 0.0, vertex == DEBUG_BOX_VERTICES ? min(length(light.shape.xy), range) : 0.0);
    }
    uint circle = vertex / (2u * DEBUG_CIRCLE_SEGMENTS), corner = (vertex % (2u * DEBUG_CIRCLE_SEGMENTS) + 1u) / 2u;
    bool is_spot = (light.flags & LIGHT_SPOT) != 0u;
    float half_angle = acos(clamp(light.shape.x, -1.0, 1.0)), turn = float(corner) / float(DEBUG_CIRCLE_SEGMENTS);
    if (circle == 0u) {
        float latitude = is_spot ? half_angle : 0.5 * PI;
        return range * vec3(sin(latitude) * vec2(cos(2.0 * PI * turn), sin(2.0 * PI * turn)), cos(latitude));
    }
    // A spot's two arcs start and end at its tip.
    if (is_spot) turn = (float(corner) - 1.0) / float(DEBUG_CIRCLE_SEGMENTS - 2u);
    if (turn < 0.0 || turn > 1.001) return vec3(0.0);
    float angle = half_angle * (2.0 * turn - 1.0);
    return range * vec3(sin(angle) * (circle == 1u ? vec2(1.0, 0.0) : vec2(0.0, 1.0)), cos(angle));
}

void main() {
#ifdef BOUNDS
    CullRecord record = records[gl_InstanceIndex];
    vec3 position = relative_to_camera(record.center_high, record.center_low) + record.extent * cube_vertex(gl_VertexIndex);
    uint flags = record.visibility_flags, exclusion = record.exclusion;
    color = vec3(0.0, 1.0, 0.0);
#else
    LightRecord light = lights[gl_InstanceIndex];
    LightPosition place = light_positions[gl_InstanceIndex];
    LightAxes axes = LightAxes(vec3(0.0, 0.0, -1.0), 0u, vec3(1.0, 0.0, 0.0), 0u);
    if ((light.flags & (LIGHT_SPOT | LIGHT_RECT)) != 0u) axes = light_axes[gl_InstanceIndex];
    mat3 frame = mat3(axes.right, cross(axes.right, axes.forward), axes.forward);
    vec3 position = relative_to_camera(place.high, place.low) + frame * light_vertex(light, gl_VertexIndex);
    uint flags = light.visibility_flags, exclusion = light.exclusion;
    color = abs(light.diffuse) + abs(light.specular) + 1e-20;
    color /= max(max(color.r, color.g), color.b);
#endif
    bool shown = (flags & view.visibility_mask) != 0u && (exclusion & view.draw_bit) == 0u;
    gl_Position = shown ? view.clip_from_relative * vec4(position, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
    gl_Position.xy += shift * gl_Position.w;
}
