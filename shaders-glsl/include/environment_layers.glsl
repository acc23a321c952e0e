// The layout of a prefiltered environment: layer 0 is its diffuse light, and layer 1 + k that of a GGX lobe whose
// alpha is 2^(-k/2). Each is an unfolded octahedron in the layer's corner. Its outer texels lie on the edges, which
// meet in mirrored pairs, so filtering needs no border.
#ifndef ENVIRONMENT_LAYERS_GLSL
#define ENVIRONMENT_LAYERS_GLSL

// One less than the texels along a layer's side: about 4 / alpha.
float layer_steps(uint layer) {
    return float(max((layer % 2u == 0u ? 3u : 4u) << layer / 2u, LEAST_ENVIRONMENT_STEPS));
}

vec2 folded_under(vec2 flat_part) {
    return (1.0 - abs(flat_part.yx)) * mix(vec2(1.0), vec2(-1.0), lessThan(flat_part, vec2(0.0)));
}

// From 0 to 1.
vec2 place_of_direction(vec3 direction) {
    vec2 flat_part = direction.xz * (1.0 / dot(abs(direction), vec3(1.0)));
    return 0.5 + 0.5 * (direction.y < 0.0 ? folded_under(flat_part) : flat_part);
}

vec3 direction_of_place(vec2 place) {
    vec2 flat_part = 2.0 * place - 1.0;
    float up = 1.0 - abs(flat_part.x) - abs(flat_part.y);
    return normalize(vec3(up < 0.0 ? folded_under(flat_part) : flat_part, up).xzy);
}

#endif
