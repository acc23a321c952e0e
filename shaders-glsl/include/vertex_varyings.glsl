// For a vertex shader whose fragment shader includes fragment.glsl. It follows vertex.glsl.
#define VARYING out
#include "gbuffer_varyings.glsl"

// Normals turn by the inverse transpose, which is the cofactor matrix up to a scale and the determinant's sign.
vec3 instance_normal(vec3 normal, out float handedness) {
    vec3 size = max(max(abs(instance_x.xyz), abs(instance_y.xyz)), abs(instance_z.xyz));
    float scale = 1.0 / max(max(size.x, size.y), max(size.z, 1e-30));
    vec3 x = instance_x.xyz * scale, y = instance_y.xyz * scale, z = instance_z.xyz * scale;
    handedness = dot(x, cross(y, z)) < 0.0 ? -1.0 : 1.0;
    vec3 turned = vec3(dot(cross(y, z), normal), dot(cross(z, x), normal), dot(cross(x, y), normal));
    return normalize_or(turned * handedness, vec3(0.0));
}

// `position` is relative.
void store_varyings(MaterialVertex vertex, vec3 position) {
    float handedness;
    position_and_u = vec4(position, vertex.uv.x);
    normal_and_v = vec4(instance_normal(vertex.normal, handedness), vertex.uv.y);

    vec4 base_color = surfaces[instance_surface].base_color;
    bool special = (surfaces[instance_surface].flags & SURFACE_SPECIAL) != 0u;
    color_and_surface = vec4(base_color.rgb, special ? float(int(instance_surface)) : 0.0);
    factors = surfaces[instance_surface].factors;
#ifdef READS_DETAIL
    tangent = vec4(normalize_or(instance_linear(vertex.tangent.xyz), vec3(0.0)), vertex.tangent.w * handedness);
    tint = vertex.color * vec4(1.0, 1.0, 1.0, base_color.a);
    second_uv_and_cutoff = vec3(vertex.second_uv, surfaces[instance_surface].alpha_cutoff);
#endif
#ifdef IS_CUSTOM
    custom_varying = vertex.custom;
    first_custom_word = custom_words;
#endif
}
