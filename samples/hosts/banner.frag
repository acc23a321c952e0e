#version 460
#extension GL_GOOGLE_include_directive : require
#include "lucerna.glsl"

layout(location = 0) out vec4 color;

// The HDR image holds exposed radiance.
void main() {
    color = vec4(vec3(0.1, 0.5, 1.2) * view.exposure, 1.0);
}
