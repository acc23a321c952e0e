// How the two kinds of material answer a light that comes from one direction.
#ifndef BRDF_GLSL
#define BRDF_GLSL

#include "common.glsl"

const float LEAST_ROUGHNESS = 0.045;
const float DIELECTRIC_F0 = 0.04;

// All that the light loops need of a material at a pixel.
struct Lobe {
    vec3 normal;
    vec3 to_eye;
    vec3 diffuse;
    // The highlight's colour, head-on.
    vec3 specular;
    float n_dot_v;
    float alpha_squared;
    // Smith's term, with GGX's constant factor, is 1 / (x * N.L + sqrt(y * N.L² + z)).
    vec3 masking;
    bool classic;
    float shininess;
};

// A light gives `entering * (diffuse + highlight * specular) + white`, with the material's two colours.
struct Response {
    float entering;
    float highlight;
    float white;
};

Lobe make_lobe(vec3 normal, vec3 to_eye, vec3 diffuse, vec3 specular, float roughness, bool classic, float shininess) {
    float n_dot_v = dot(normal, to_eye), alpha = roughness * roughness, a2 = alpha * alpha;
    float scale = 2.0 * PI / a2, facing = scale * n_dot_v;
    vec3 masking = vec3(scale * sqrt(n_dot_v * n_dot_v * (1.0 - a2) + a2), facing * facing * vec2(1.0 - a2, a2));
    return Lobe(normal, to_eye, diffuse, specular, n_dot_v, a2, masking, classic, shininess);
}

// The answer to a light whose strength times `n_dot_l` is `lit`. Neither `n_dot_l` nor the highlight is negative.
//
// `half_squared` is |V + L|², which gives every product with the half vector, so that is never formed.
Response respond(Lobe lobe, float n_dot_l, float half_squared, float lit) {
    half_squared = max(half_squared, 1e-8);
    // N.H times the half vector's length.
    float rise = n_dot_l + lobe.n_dot_v, rise_squared = min(rise * rise, half_squared);
    float away = fma(sqrt(half_squared), -0.5, 1.0), away_squared = away * away;
    float reflected = (away_squared * away_squared) * (away * lit);

    float spread = fma(rise_squared, lobe.alpha_squared - 1.0, half_squared);
    float masking = fma(n_dot_l, lobe.masking.x, sqrt(fma(n_dot_l * n_dot_l, lobe.masking.y, lobe.masking.z)));
    float highlight = half_squared * half_squared / fma(spread * spread, masking, 1e-30);
    [[dont_flatten]] if (lobe.classic) {
        [[dont_flatten]] if (n_dot_l > 0.0) highlight = pow(rise_squared / half_squared, 0.5 * lobe.shininess) / max(n_dot_l, 1e-20);
        reflected = 0.0;
    }
    highlight = rise > 0.0 ? highlight : 0.0;
    return Response(lit - reflected, highlight, reflected * highlight);
}

#endif
