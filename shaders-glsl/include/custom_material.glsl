// What a custom material's code can read. A module that includes this is compiled again for each such material.
//
// The includer defines `custom_words`, the first of the material's words, and `custom_time`.
#include "lights.glsl"
#include "material_textures.glsl"

float custom_float(uint at) {
    return uintBitsToFloat(words[custom_words + at]);
}

vec4 custom_vec4(uint at) {
    return vec4(custom_float(at), custom_float(at + 1u), custom_float(at + 2u), custom_float(at + 3u));
}

// One of `CustomMaterial::parameters`, or zero past the last.
vec4 material_parameter(uint index) {
    if (index >= words[custom_words + CUSTOM_PARAMETER_COUNT]) return vec4(0.0);
    return custom_vec4(CUSTOM_PARAMETERS + 4u * index);
}

// In seconds. Only a material that says so may change with time, or its cached shadows would be wrong.
float material_time() {
    return words[custom_words + CUSTOM_IS_ANIMATED] != 0u ? custom_time : 0.0;
}
