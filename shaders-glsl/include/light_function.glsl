// Part of shade.glsl: the door for a custom light function, which light_code.glsl defines.

#ifdef CUSTOM_LIGHT
// One light at one point. Directions are of unit length.
struct LightSample {
    // What `light_parameter` takes.
    uint light;
    vec3 world_position;
    vec3 normal;
    vec3 to_eye;
    // To a rect's centre. An ambient light has zero.
    vec3 to_light;
    // 0 for a directional or an ambient light.
    float distance;
    float time;
};

#include "light_code.glsl"
#endif

// What multiplies a light's colours. `to_light` is a direction, or for a local light the whole way.
vec3 custom_factor(Pixel pixel, uint extra, vec3 to_light, bool is_local) {
    vec3 factor = vec3(1.0);
#ifdef CUSTOM_LIGHT
    [[dont_flatten]] if (extra != 0u && light_parameter_count(extra) != 0u) {
        vec3 position = pixel.receiver.position + view.camera_low + view.camera_high;
        vec3 l = normalize_or(to_light, vec3(0.0));
        float distance = is_local ? length(to_light) : 0.0;
        factor = light_factor(LightSample(extra, position, pixel.lobe.normal, pixel.lobe.to_eye, l, distance, view.time));
    }
#endif
    return factor;
}
