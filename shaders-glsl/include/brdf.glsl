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
    // The eye's half of Smith's term.
    float eye_masking;
    bool classic;
    float shininess;
};

// How much of a light takes the material's diffuse colour, its specular colour, and neither.
struct Response {
    float diffuse;
    float tinted;
    float white;
};

Lobe make_lobe(vec3 normal, vec3 to_eye, vec3 diffuse, vec3 specular, float roughness, bool classic, float shininess) {
    float n_dot_v = dot(normal, to_eye), alpha = roughness * roughness, alpha_squared = alpha * alpha;
    float eye_masking = sqrt(n_dot_v * n_dot_v * (1.0 - alpha_squared) + alpha_squared);
    return Lobe(normal, to_eye, diffuse, specular, n_dot_v, alpha_squared, eye_masking, classic, shininess);
}

// The answer to a light of strength `e`, from a direction with these cosines. `n_dot_l` is not negative.
Response respond(Lobe lobe, float n_dot_l, float v_dot_l, float e) {
    // |V + L|² gives every product with the half vector, so that is never formed. `rise` is N.H times its root.
    float half_squared = max(fma(v_dot_l, 2.0, 2.0), 1e-8), rise = n_dot_l + lobe.n_dot_v;
    float rise_squared = min(rise * rise, half_squared);
    // Schlick's (1 - V.H)^5, with its square expanded so that fewer steps wait for the root.
    float root = sqrt(half_squared), away_squared = fma(half_squared, 0.25, 1.0) - root;
    float fresnel = away_squared * away_squared * fma(root, -0.5, 1.0);

    float a2 = lobe.alpha_squared, spread = fma(rise_squared, a2 - 1.0, half_squared);
    float masking = fma(abs(lobe.n_dot_v), sqrt(fma(n_dot_l * n_dot_l, 1.0 - a2, a2)), n_dot_l * lobe.eye_masking);
    float highlight = (0.5 / PI) * a2 * (half_squared * half_squared) / fma(spread * spread, masking, 1e-30);
    float lit = e * n_dot_l, shine = lit * highlight;
    [[dont_flatten]] if (lobe.classic) {
        [[dont_flatten]] if (n_dot_l > 0.0) shine = e * pow(rise_squared / half_squared, 0.5 * lobe.shininess);
        fresnel = 0.0;
    }
    shine = rise > 0.0 ? shine : 0.0;
    return Response(fma(-lit, fresnel, lit), fma(-shine, fresnel, shine), shine * fresnel);
}

#endif
