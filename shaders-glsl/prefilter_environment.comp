// Averages an environment under each lobe, as it is seen head-on. Every patch of the sphere is summed once, so there is
// no noise, and a sun keeps its energy however small it is.
#version 460
#include "brdf.glsl"
#include "environment_layers.glsl"

layout(local_size_x = ENVIRONMENT_GROUP_SIDE, local_size_y = ENVIRONMENT_GROUP_SIDE) in;
layout(push_constant) uniform constants_block { uint depth; };
layout(binding = BIND_ENVIRONMENT_LAYERS, rgba16f) uniform restrict writeonly image2DArray layers;
READS(BIND_ENVIRONMENT_PATCHES, Patch, patches);

// The side of a square with the sphere's area.
const float ROOT_SIZE = 3.545;
// The most that a patch may measure, over its distance from the lobe's axis or over the lobe's width.
const float LARGEST_RATIO = 0.45;

vec3 average(vec3 axis, float alpha, bool is_diffuse) {
    Lobe lobe = make_lobe(axis, axis, vec3(0.0), vec3(0.0), sqrt(alpha), false, 0.0);
    float width = min(alpha, 0.6);
    vec4 sum = vec4(0.0);
    // No patch above this level is taken whole. A wide lobe has much of its weight by the horizon, where it has a kink.
    uint top = alpha > 0.3 ? 4u : 3u, level = top, index = 0u;
    do {
        Patch it = patches[(0x55555555u >> 32u - 2u * level) + index];
        float cosine = dot(it.direction, axis), reach = ROOT_SIZE / LARGEST_RATIO / float(1u << level);
        if (level < depth && reach * reach > max(2.0 - 2.0 * cosine, width * width)) {
            level++;
            index *= 4u;
        } else {
            cosine = clamp(cosine, 0.0, 1.0);
            Response response = respond(lobe, cosine, 2.0 + 2.0 * cosine, cosine);
            sum += (is_diffuse ? cosine : cosine * response.highlight) * vec4(it.light, it.share);
            // After the last of four, on to the next patch of a level above.
            uint rise = min(uint(findLSB(++index)) / 2u, level - top);
            level -= rise;
            index >>= 2u * rise;
        }
    } while (index < 1u << 2u * level);
    return min(sum.rgb / sum.a, 65504.0);
}

void main() {
    uvec3 texel = gl_GlobalInvocationID;
    if (any(greaterThanEqual(texel, uvec3(imageSize(layers))))) return;
    vec2 place = vec2(texel.xy) / layer_steps(texel.z);
    vec3 color = vec3(0.0);
    if (max(texel.x, texel.y) <= uint(layer_steps(texel.z))) {
        color = average(direction_of_place(place), min(exp2(0.5 - 0.5 * float(texel.z)), 1.0), texel.z == 0u);
    }
    imageStore(layers, ivec3(texel), vec4(color, 1.0));
}
