// Uses all of lucerna.glsl, so that its bindings are those of `host_bindings`. It never runs.
#version 460
#include "lucerna.glsl"

WRITES(BIND_COUNTERS, vec4, results);

void main() {
    vec2 at = motion_at(vec2(gl_GlobalInvocationID.xy));
    vec3 position = position_of_pixel(at, depth_at(at));
    results[0] = vec4(light_surface(at, position, fragment_at(at)) + light_air(at, position), light_positions[0].reach);
}
