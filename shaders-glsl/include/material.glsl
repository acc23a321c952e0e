// A material is two functions, which every pass that draws geometry calls. The standard one defines them too.
//
//   void material_vertex(inout MaterialVertex vertex)       in vertex_code.glsl, through vertex.glsl
//   SurfaceValues material_surface(SurfacePoint point)      in surface_code.glsl, through surface.glsl
#ifndef MATERIAL_GLSL
#define MATERIAL_GLSL

#include "common.glsl"

// Custom materials are never plain. The includer has defined READS_DETAIL by now.
#if defined(CUSTOM_MATERIAL) && defined(READS_DETAIL)
#define IS_CUSTOM
#endif

// In the mesh's space.
struct MaterialVertex {
    vec3 position;
    vec3 normal;
    vec4 tangent;
    vec2 uv;
    vec2 second_uv;
    vec4 color;
    // Zero, until the vertex function has something to tell the surface function.
    vec4 custom;
};

// Directions are in the world's axes, and are not of unit length.
struct SurfacePoint {
    // From the camera, or from a shadow map's anchor.
    vec3 position;
    // The vertices' normal, whichever side is seen.
    vec3 normal;
    // The triangle's own normal, on the side that is seen.
    vec3 face_normal;
    vec4 tangent;
    vec2 uv;
    vec2 second_uv;
    // 1 on a front face, and -1 on a back face.
    float side;
    // The material's base colour and alpha, times the vertices'.
    vec4 color;
    // The material's metallic, roughness, normal scale and occlusion strength.
    vec4 factors;
    // The rest is for custom materials. This is as exact as f32 is that far from the origin.
    vec3 world_position;
    vec4 custom;
};

struct SurfaceValues {
    // From 0 to 1. Lighting multiplies it by `Surface::color_scale`.
    vec3 color;
    float alpha;
    // Both are on the side that is seen, and need not be of unit length.
    vec3 normal;
    vec3 face_normal;
    float metallic;
    float roughness;
    float occlusion;
    // Multiplies the material's emissive colour.
    vec3 emission;
};

vec2 transform_uv(vec2 uv, vec4 linear, vec2 offset) {
    return linear.xy * uv.x + linear.zw * uv.y + offset;
}

bool is_cut_out(float alpha, float cutoff) {
#ifdef IS_CUSTOM
    // An opaque material has a cut-off of 0.
    alpha = max(alpha, 0.0);
#endif
    // The slack keeps an alpha of exactly the cut-off, after interpolation has rounded it.
    return alpha < cutoff - 1e-6;
}

#endif
