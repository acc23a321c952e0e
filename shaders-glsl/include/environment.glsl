// Part of shade.glsl: the environment's light on a surface, and the sky.
#include "environment_layers.glsl"

layout(binding = BIND_ENVIRONMENT) uniform sampler2D environment_image;
layout(binding = BIND_ENVIRONMENT_LAYERS) uniform sampler2DArray environment_layers;

vec3 environment_from_world(vec3 direction) {
    return direction * mat3(view.environment.axes[0].xyz, view.environment.axes[1].xyz, view.environment.axes[2].xyz);
}

// The image in one of its own directions, averaged over about `angle`.
vec3 environment_texel(vec3 direction, float angle) {
    return textureLod(environment_image, panorama_uv(direction.zyx), log2(max(angle * view.environment.texels_per_radian, 1.0))).rgb;
}

vec3 environment_layer(vec2 place, uint layer) {
    vec2 uv = (place * layer_steps(layer) + 0.5) * view.environment.layer_texel;
    return textureLod(environment_layers, vec3(uv, layer), 0.0).rgb;
}

// The mean radiance under a highlight's lobe.
vec3 environment_under_lobe(Lobe lobe, float alpha) {
    // A wide lobe leans from the mirror direction toward the normal (Lagarde and de Rousiers 2014).
    vec3 mirrored = reflect(-lobe.to_eye, lobe.normal);
    vec3 axis = normalize_or(mix(lobe.normal, mirrored, (1.0 - alpha) * (sqrt(1.0 - alpha) + alpha)), lobe.normal);
    axis = environment_from_world(axis);
    vec2 place = place_of_direction(axis);
    float layer = max(1.0 - 2.0 * log2(alpha), 1.0), last = view.environment.last_layer, wider = min(floor(layer), last);
    vec3 wide = environment_layer(place, uint(wider));
    [[dont_flatten]] if (layer < last) return mix(wide, environment_layer(place, uint(wider) + 1u), layer - wider);
    return mix(environment_texel(axis, 2.0 * alpha), wide, exp2(0.5 * (last - layer)));
}

// `diffuse` is the material's diffuse colour.
vec3 environment_light(Lobe lobe, vec3 diffuse) {
    float alpha = min(sqrt(lobe.alpha_squared), 1.0);
    vec3 highlight;
    [[dont_flatten]] if (lobe.classic) {
        RectLobe classic = classic_rect_lobe(lobe.normal, lobe.to_eye, lobe.shininess, lobe.specular);
        alpha = min(sqrt(classic.alpha2), 1.0);
        highlight = classic.weight;
    } else {
        vec2 eye = rect_view(lobe.normal, lobe.to_eye);
        float mirror = min(ltc_texel(eye, alpha, LTC_MIRROR_LAYER).w, 1.0), dielectric = ltc_texel(eye, alpha, LTC_DIELECTRIC_LAYER).w;
        highlight = max(mix(vec3(dielectric), vec3(mirror), (lobe.specular - DIELECTRIC_F0) / (1.0 - DIELECTRIC_F0)), 0.0);
        // What meets the facets more than once comes out in all directions (Fdez-Agüera 2019).
        vec3 kept = (1.0 - mirror) * min(mix(lobe.specular, vec3(1.0), 1.0 / 21.0), 1.0), scattered = highlight * kept / (1.0 - kept);
        diffuse = scattered + diffuse * max(1.0 - highlight - scattered, 0.0);
    }
    vec3 all_around = environment_layer(place_of_direction(environment_from_world(lobe.normal)), 0u);
    return (diffuse * all_around + highlight * environment_under_lobe(lobe, alpha)) * view.environment.scale;
}

// The radiance of the background.
vec3 sky(vec2 pixel) {
    [[dont_flatten]] if (view.environment.sky_scale == 0.0) return vec3(0.0);
    vec4 point = view.relative_from_clip * vec4(clip_from_pixel(pixel), 1.0, 1.0);
    vec3 direction = normalize_or(point.xyz * view.eye.w - view.eye.xyz * point.w, vec3(0.0, 1.0, 0.0));
    return environment_texel(environment_from_world(direction), view.pixel_size.y) * view.environment.sky_scale;
}
