#version 460
// The host's own geometry: a square from -1 to 1, as a strip of four vertices.

layout(push_constant) uniform Constants { mat4 clip_from_banner; };

void main() {
    gl_Position = clip_from_banner * vec4(2 * (gl_VertexIndex & 1) - 1, (gl_VertexIndex & 2) - 1, 0.0, 1.0);
}
