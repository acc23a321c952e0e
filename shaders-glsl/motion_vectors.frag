// Writes the camera's motion or, with OBJECT, that of a surface where it is the one that the G-buffer holds.
// variants: OBJECT
#version 460
#include "motion.glsl"

layout(binding = BIND_DEPTH) uniform sampler2D depth_image;
layout(location = 0) out vec2 result;
#ifdef OBJECT
// Without jitter: clip space's x, y and w; and what the past adds to them.
layout(location = 0) in vec3 now;
layout(location = 1) in vec3 change;
#else
layout(location = 0) noperspective in vec2 uv;
#endif

void main() {
#ifdef OBJECT
    float depth = textureLod(depth_image, gl_FragCoord.xy * view.texel, 0.0).r;
    // A test from both sides also leaves out the holes of cut-outs. The slack holds the G-buffer's depth bias.
    float slack = 4e-5 * depth + 0.25 * fwidth(gl_FragCoord.z), nearer = depth - gl_FragCoord.z;
    if (nearer > slack || nearer < -0.125 * slack) discard;
    result = motion_in_pixels(now.xy / now.z, change.xyzz / now.z);
#else
    vec2 pixel = floor(uv * vec2(view.size));
    result = camera_motion(pixel, textureLod(depth_image, uv_of_pixel(pixel), 0.0).r).xy;
#endif
}
