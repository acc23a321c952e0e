// How the two kinds of material answer a light that comes from one direction.
#ifndef BRDF_GLSL
#define BRDF_GLSL

#include "common.glsl"

const float LEAST_ROUGHNESS = 0.045;

// All that the light loop needs of a pixel. The material's colours are applied once, after the loop.
struct Lobe {
    vec3 normal;
    vec3 to_eye;
    float n_dot_v;
    float alpha_squared;
    // The eye's half of Smith's term.
    float eye_masking;
    bool classic;
    float shininess;
};

// Light summed so far, by the colour that will multiply it.
struct LightSums {
    vec3 diffuse;
    vec3 specular;
    // The part of a physical highlight that Fresnel turns white.
    vec3 white;
};

Lobe make_lobe(vec3 normal, vec3 to_eye, float roughness, bool classic, float shininess) {
    float n_dot_v = dot(normal, to_eye), alpha = roughness * roughness, alpha_squared = alpha * alpha;
    float eye_masking = sqrt(n_dot_v * n_dot_v * (1.0 - alpha_squared) + alpha_squared);
    return Lobe(normal, to_eye, n_dot_v, alpha_squared, eye_masking, classic, shininess);
}

// Adds a light of strength `e` from the unit direction `l`, where `n_dot_l` is above 0.
void add_light(inout LightSums sums, Lobe lobe, vec3 l, float n_dot_l, float e, vec3 diffuse, vec3 specular) {
    // |V + L|² gives every product with the half vector, so that is never formed.
    float half_squared = max(2.0 + 2.0 * dot(l, lobe.to_eye), 1e-8), inverse_half = inversesqrt(half_squared);
    float n_dot_h = clamp((n_dot_l + lobe.n_dot_v) * inverse_half, 0.0, 1.0);
    float away = max(1.0 - 0.5 * half_squared * inverse_half, 0.0), fresnel = away * away * (away * away) * away;

    float a2 = lobe.alpha_squared, spread = n_dot_h * n_dot_h * (a2 - 1.0) + 1.0;
    float masking = n_dot_l * lobe.eye_masking + abs(lobe.n_dot_v) * sqrt(n_dot_l * n_dot_l * (1.0 - a2) + a2);
    float highlight = n_dot_h > 0.0 ? (0.5 / PI) * a2 * n_dot_l / max(spread * spread * masking, 1e-30) : 0.0;
    [[dont_flatten]] if (lobe.classic) {
        highlight = n_dot_h > 0.0 ? pow(n_dot_h, lobe.shininess) : 0.0;
        fresnel = 0.0;
    }
    float tinted = e - e * fresnel;
    sums.diffuse += diffuse * (tinted * n_dot_l);
    sums.specular += specular * (tinted * highlight);
    sums.white += specular * (e * fresnel * highlight);
}

#endif
