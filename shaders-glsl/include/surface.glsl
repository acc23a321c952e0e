// A material's textures and its surface function, for fragment shaders.
//
// The includer first defines `bool has_texture(uint which)` and `vec2 texture_uv(SurfacePoint point, uint which)`, as
// `fragment.glsl` does. Without READS_DETAIL only the base colour's texture is read, and the emissive one needs EMISSIVE.
#include "material.glsl"
#include "material_textures.glsl"

// The material's factors times its textures, as glTF has them.
SurfaceValues standard_surface(SurfacePoint point) {
    vec4 color = point.color;
    vec3 normal = point.normal, emission = vec3(1.0);
    float metallic = point.factors.x, roughness = point.factors.y, occlusion = 1.0;
    [[dont_flatten]] if (has_texture(TEXTURE_BASE_COLOR)) {
        color *= texture(base_color_texture, texture_uv(point, TEXTURE_BASE_COLOR));
    }
#ifdef READS_DETAIL
    [[dont_flatten]] if (has_texture(TEXTURE_METALLIC_ROUGHNESS)) {
        vec4 texel = texture(metallic_roughness_texture, texture_uv(point, TEXTURE_METALLIC_ROUGHNESS));
        metallic *= texel.b;
        roughness *= texel.g;
    }
    [[dont_flatten]] if (has_texture(TEXTURE_NORMAL)) {
        vec3 bump = 2.0 * texture(normal_texture, texture_uv(point, TEXTURE_NORMAL)).xyz - 1.0;
        // A format with two channels reads 0 in blue.
        if (bump.z == -1.0) bump.z = sqrt(max(1.0 - dot(bump.xy, bump.xy), 0.0));
        vec3 n = normalize_or(normal, vec3(0.0));
        vec3 t = normalize_or(point.tangent.xyz - n * dot(n, point.tangent.xyz), vec3(0.0));
        normal = (t * bump.x + cross(n, t) * (point.tangent.w < 0.0 ? -bump.y : bump.y)) * point.factors.z + n * bump.z;
    }
    [[dont_flatten]] if (has_texture(TEXTURE_OCCLUSION)) {
        occlusion = mix(1.0, texture(occlusion_texture, texture_uv(point, TEXTURE_OCCLUSION)).r, point.factors.w);
    }
#endif
#if defined(EMISSIVE) && defined(IS_CUSTOM)
    if (has_texture(TEXTURE_EMISSIVE)) emission = texture(emissive_texture, texture_uv(point, TEXTURE_EMISSIVE)).rgb;
#elif defined(EMISSIVE)
    emission = texture(emissive_texture, texture_uv(point, TEXTURE_EMISSIVE)).rgb;
#endif
    normal = dot(normal, normal) > 1e-12 ? normal * point.side : point.face_normal;
    return SurfaceValues(color.rgb, color.a, normal, point.face_normal, metallic, roughness, occlusion, emission);
}

#include "surface_code.glsl"
