// Places a vertex as gbuffer.vert does, for fragment shaders that have no inputs.
// variants: POINTS
#version 460
#ifdef CUSTOM_MATERIAL
#define READS_SURFACE
#define READS_DETAIL
#endif
#include "vertex.glsl"

invariant gl_Position;

void main() {
    gl_Position = view.clip_from_relative * vec4(instance_point(load_vertex().position, view.camera_high, view.camera_low), 1.0);
#ifdef POINTS
    gl_PointSize = 1.0;
#endif
}
