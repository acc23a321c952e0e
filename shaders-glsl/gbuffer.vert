// variants: READS_DETAIL POINTS
#version 460
#ifdef POINTS
#define READS_DETAIL
#endif
#define READS_SURFACE
#include "vertex.glsl"
#include "vertex_varyings.glsl"

// Both variants must give coinciding surfaces equal depths.
invariant gl_Position;

void main() {
    MaterialVertex vertex = load_vertex();
    vec3 position = instance_point(vertex.position, view.camera_high, view.camera_low);
    gl_Position = view.clip_from_relative * vec4(position, 1.0);
#ifdef POINTS
    gl_PointSize = 1.0;
#endif
    store_varyings(vertex, position);
}
