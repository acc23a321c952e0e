// Keeps the nearest and the farthest depth of the blended surfaces in a pixel, by blending with a maximum.
#version 460
#include "blended_range.glsl"

layout(location = 0) out vec2 range;

void main() {
    range = pack_range(gl_FragCoord.z);
}
