// How the view has changed since its last frame. Motion runs from where a surface is to where it was, in pixels.
#ifndef MOTION_GLSL
#define MOTION_GLSL

#include "common.glsl"

layout(std140, binding = BIND_MOTION_VIEW) uniform motion_block { MotionUniforms motion; };

// Farther than any view is wide. It stands for a place behind the last camera.
const float FAR_OFF_SCREEN = 32768.0;

// `now` is in clip space, without jitter and with a w of 1. Adding `change` gives the past's clip space.
vec2 motion_in_pixels(vec2 now, vec4 change) {
    if (!(change.w > -1.0)) return vec2(FAR_OFF_SCREEN);
    return clamp((change.xy - now * change.w) / (1.0 + change.w) * (0.5 * vec2(view.size)), -FAR_OFF_SCREEN, FAR_OFF_SCREEN);
}

// The motion of a surface that holds still, and the depth that it had.
vec3 camera_motion(vec2 pixel, float depth) {
    vec2 clip = clip_from_pixel(pixel);
    vec4 change = motion.change_from_clip * vec4(clip, depth, 1.0);
    return vec3(motion_in_pixels(clip + motion.clip_jitter, change), (depth + change.z) / max(1.0 + change.w, 1e-30));
}

#endif
