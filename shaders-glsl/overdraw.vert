#version 460
#include "vertex.glsl"

void main() {
    gl_Position = view.clip_from_relative * vec4(instance_point(vertex_position, view.camera_high, view.camera_low), 1.0);
}
