// From the HDR image's values to a display's.
#ifndef EXPOSURE_GLSL
#define EXPOSURE_GLSL

#include "common.glsl"

// The tone map takes off SHEEN, is linear up to KNEE, and fits all above that in ROOM.
const float SHEEN = 0.04, KNEE = 0.8 - SHEEN, ROOM = 1.0 - KNEE;

layout(binding = BIND_EXPOSURE) uniform sampler2D exposure_image;

// What takes the HDR image from the exposure that it was stored at to the one that this frame metered.
float metered_gain(uint is_metered) {
    float gain = 1.0;
    [[dont_flatten]] if (is_metered != 0u) gain = textureLod(exposure_image, vec2(0.5), 0.0).r / max(view.exposure, 1e-12);
    return gain;
}

#endif
