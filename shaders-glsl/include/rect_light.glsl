// Integrals over a rect light: its exact form factor, and its highlight by linearly transformed cosines (Heitz et al.
// 2016). The includer declares `uniform sampler2DArray ltc_tables` (linear, clamped), which tools/fit_ltc fills.
#ifndef RECT_LIGHT_GLSL
#define RECT_LIGHT_GLSL

#include "brdf.glsl"

const float LTC_MIRROR_LAYER = 0.0;
const float LTC_DIELECTRIC_LAYER = 1.0;
const float LTC_CLASSIC_LAYER = 2.0;
// How soon the plain cosine takes over as a rect grows. Chosen for the least worst error in a highlight's energy.
const float LTC_HANDOVER = 1.2;
// Under this squared size over distance, a rect is closer to a point than f32 can sum its edges.
const float RECT_POINT_LIKE = 3e-4;

// A surface's highlight, as far as it does not depend on the light.
struct RectLobe {
    vec3 weight;      // the lobe's integral over the hemisphere
    vec3 to_cosine_x; // with n, the rows of the matrix that turns the lobe into a clamped cosine
    vec3 to_cosine_y;
    vec3 n;
    vec3 shape;       // the lobe in slopes: its centre, and its scales along and across the plane of view
    vec2 view;        // the sine and cosine of the angle between n and v
    float shininess;  // 0 for a physical lobe
    float alpha2;
    float f0;
    float gain;       // the constant factors of the true lobe, over its integral
};

vec2 rect_view(vec3 n, vec3 v) {
    return vec2(length(cross(n, v)), max(dot(n, v), 1e-4));
}

vec4 ltc_texel(vec2 view, float width, float layer) {
    float size = float(textureSize(ltc_tables, 0).x);
    vec2 uv = (sqrt(vec2(view.y, width)) * (size - 1.0) + 0.5) / size;
    return textureLod(ltc_tables, vec3(uv, layer), 0.0);
}

// The table holds each number relative to its trend, which is put back here.
RectLobe shaped_rect_lobe(vec3 n, vec3 v, vec2 view, float width, vec4 texel) {
    float lift = view.y * view.y + width * width;
    vec3 shape = vec3(view.x * (view.y + width * texel.x) / lift, texel.y * width / lift, texel.z * width);
    // Seen head-on the lobe is round, and any tangent serves.
    vec3 any_axis = abs(n.x) < 0.7 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 1.0, 0.0);
    vec3 forward = normalize(cross(n, view.x > 1e-5 ? cross(n, v) : any_axis));
    vec3 to_cosine_x = (forward - shape.x * n) / shape.y;
    return RectLobe(vec3(0.0), to_cosine_x, cross(n, forward) / shape.z, n, shape, view, 0.0, width * width, 0.0, 0.0);
}

RectLobe physical_rect_lobe(vec3 n, vec3 v, float roughness, vec3 f0) {
    float alpha = clamp(roughness * roughness, LEAST_ROUGHNESS * LEAST_ROUGHNESS, 1.0);
    vec2 view = rect_view(n, v);
    vec4 mirror = ltc_texel(view, alpha, LTC_MIRROR_LAYER);
    vec4 dielectric = ltc_texel(view, alpha, LTC_DIELECTRIC_LAYER);
    // Schlick's term is linear in f0, so every lobe is a blend of these two.
    vec3 blend = (f0 - DIELECTRIC_F0) / (1.0 - DIELECTRIC_F0);
    float mean_blend = dot(blend, vec3(1.0 / 3.0));
    float albedo = max(mix(dielectric.w, mirror.w, mean_blend), 1e-5);
    vec4 texel = mix(dielectric, mirror, clamp(mean_blend * mirror.w / albedo, 0.0, 1.0));

    RectLobe lobe = shaped_rect_lobe(n, v, view, alpha, texel);
    lobe.weight = max(dielectric.w + (mirror.w - dielectric.w) * blend, 0.0);
    lobe.f0 = dot(f0, vec3(1.0 / 3.0));
    lobe.gain = 0.5 * lobe.alpha2 / (PI * albedo);
    return lobe;
}

RectLobe classic_rect_lobe(vec3 n, vec3 v, float shininess, vec3 specular) {
    float width = sqrt(2.0 / (min(shininess, 1e6) + 2.0));
    vec2 view = rect_view(n, v);
    vec4 texel = ltc_texel(view, width, LTC_CLASSIC_LAYER);
    float albedo = texel.w * width * width * length(vec2(view.y, width));

    RectLobe lobe = shaped_rect_lobe(n, v, view, width, texel);
    lobe.weight = shininess > 0.0 ? specular * albedo : vec3(0.0);
    lobe.shininess = min(shininess, 1e6);
    lobe.gain = 1.0 / albedo;
    return lobe;
}

// The direction of p, and one over its length.
vec4 rect_corner(vec3 p) {
    float inverse_length = inversesqrt(dot(p, p) + 1e-18);
    return vec4(p * inverse_length, inverse_length);
}

// Of half the angle between two corners: the angle over its sine, and one over its cosine. The sum of the directions
// gives that cosine without cancellation when they are nearly opposite.
vec2 rect_half_angle(vec4 a, vec4 b) {
    vec3 sum = vec3(a) + vec3(b);
    float c2 = 0.25 * dot(sum, sum) + 1e-14;
    float secant = inversesqrt(c2);
    float c = c2 * secant;
    // acos(c) / sqrt(1 - c^2), by least squares, within 4e-6.
    float tail = -0.6152909 + c * (0.4164724 + c * (-0.1912166 + c * 0.0412343));
    return vec2(1.5707915 + c * (-0.9995262 + c * (0.7775377 + c * tail)), secant);
}

// The angle between two corners, over the length of their cross product.
float rect_edge_weight(vec4 a, vec4 b) {
    vec2 half_angle = rect_half_angle(a, b);
    return half_angle.x * half_angle.y * a.w * b.w;
}

// The integral of direction / pi over the part of a parallelogram above the horizon of n.
vec3 rect_flux(vec3 n, vec3 center, vec3 half_x, vec3 half_y) {
    // The sides x and y run down from the highest corner. What is above the horizon is then always the pentagon
    // (0, 0), (x1, 0), (x1, y2), (x3, y4), (0, y4) in those sides, some of whose corners may coincide.
    float rise_x = dot(n, half_x);
    float rise_y = dot(n, half_y);
    vec3 x = half_x * (rise_x > 0.0 ? -2.0 : 2.0);
    vec3 y = half_y * (rise_y > 0.0 ? -2.0 : 2.0);
    vec3 top = center - 0.5 * (x + y);
    float height = dot(n, center) + abs(rise_x) + abs(rise_y);
    float per_drop_x = 0.5 / (abs(rise_x) + 1e-20);
    float per_drop_y = 0.5 / (abs(rise_y) + 1e-20);
    float x1 = clamp(height * per_drop_x, 0.0, 1.0);
    float y2 = clamp((height - 2.0 * abs(rise_x)) * per_drop_y, 0.0, 1.0);
    float x3 = clamp((height - 2.0 * abs(rise_y)) * per_drop_x, 0.0, 1.0);
    float y4 = clamp(height * per_drop_y, 0.0, 1.0);

    vec4 p0 = rect_corner(top);
    vec4 p1 = rect_corner(top + x1 * x);
    vec4 p2 = rect_corner(top + x1 * x + y2 * y);
    vec4 p3 = rect_corner(top + y4 * y + x3 * x);
    vec4 p4 = rect_corner(top + y4 * y);
    float w01 = rect_edge_weight(p0, p1) * x1;
    float w12 = rect_edge_weight(p1, p2) * y2;
    float w34 = rect_edge_weight(p3, p4) * x3;
    float w40 = rect_edge_weight(p4, p0) * y4;
    // The edge on the horizon may pass very close by, where its cross product is noise. Its plane is known, though.
    vec2 cut = rect_half_angle(p2, p3);
    bool close_cut = cut.y > 100.0;
    float w23 = close_cut ? 0.0 : cut.x * cut.y * p2.w * p3.w;

    // Lambert's sum of weighted cross products, expanded in the sides: corners of a far rect are too alike to cross.
    float along_x = w01 - w34 + w23 * (x3 - x1);
    float along_y = w12 - w40 + w23 * (y4 - y2);
    float across = w12 * x1 + w34 * y4 + w23 * (x1 * y4 - x3 * y2);
    vec3 area = cross(x, y);
    float facing = dot(center, area);
    vec3 flux = (cross(top, along_x * x + along_y * y) + across * area) * ((facing > 0.0 ? 0.5 : -0.5) / PI);
    flux += n * (close_cut ? cut.x / PI : 0.0);

    // Opposite corners' distances multiply to the centre's squared, to second order.
    float per_distance2 = p0.w * p2.w;
    bool point_like = y2 * x3 == 1.0 && (dot(x, x) + dot(y, y)) * per_distance2 < RECT_POINT_LIKE;
    return point_like ? center * (abs(facing) * per_distance2 * per_distance2 * (1.0 / PI)) : flux;
}

// The rect's form factor, clipped at the horizon: 1 for a whole hemisphere. `to_center` runs from the surface point.
float rect_form_factor(vec3 n, vec3 to_center, vec3 half_x, vec3 half_y) {
    return min(abs(dot(n, rect_flux(n, to_center, half_x, half_y))), 1.0);
}

vec3 rect_to_cosine(RectLobe lobe, vec3 p) {
    return vec3(dot(lobe.to_cosine_x, p), dot(lobe.to_cosine_y, p), dot(lobe.n, p));
}

// The true lobe over lobe.gain, towards the unit vector l in the frame whose X points away from the viewer.
float rect_true_lobe(RectLobe lobe, vec3 l) {
    vec3 h = vec3(l.x - lobe.view.x, l.y, l.z + lobe.view.y);
    float off_axis = h.x * h.x + h.y * h.y;
    float length2 = off_axis + h.z * h.z;
    if (lobe.shininess > 0.0) {
        return pow(h.z * h.z / length2, 0.5 * lobe.shininess);
    }
    float peak = length2 / (off_axis + lobe.alpha2 * h.z * h.z);
    float masking = l.z * sqrt(mix(lobe.view.y * lobe.view.y, 1.0, lobe.alpha2))
        + lobe.view.y * sqrt(mix(l.z * l.z, 1.0, lobe.alpha2));
    float edge = max(1.0 - 0.5 * sqrt(length2), 0.0);
    return peak * peak * mix(edge * edge * edge * edge * edge, 1.0, lobe.f0) * l.z / masking;
}

// The part of the lobe that the rect covers. The specular integral is lobe.weight times this.
float rect_lobe_share(RectLobe lobe, vec3 to_center, vec3 half_x, vec3 half_y) {
    vec3 flux = rect_flux(vec3(0.0, 0.0, 1.0), rect_to_cosine(lobe, to_center), rect_to_cosine(lobe, half_x),
        rect_to_cosine(lobe, half_y));
    flux.z = max(flux.z, 0.0);

    // A cosine has neither lobe's exact profile, which shows when the rect covers little of it. So the result is
    // scaled by true over fitted lobe in the rect's mean direction: wholly for a small rect, not at all for a huge one.
    float per_extent = inversesqrt(dot(flux, flux) + 1e-36);
    float extent = min(dot(flux, flux) * per_extent, 1.0);
    vec3 mean = flux * per_extent;
    vec4 l = rect_corner(vec3(lobe.shape.y * mean.x + lobe.shape.x * mean.z, lobe.shape.z * mean.y, mean.z));
    float solid_angle = PI * lobe.shape.y * lobe.shape.z * extent * l.w * l.w * l.w;
    float sampled = solid_angle * lobe.gain * rect_true_lobe(lobe, vec3(l));
    return min(mix(sampled, flux.z, min(LTC_HANDOVER * extent, 1.0)), 1.0);
}

#endif
