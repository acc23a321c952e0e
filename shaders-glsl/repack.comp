// Writes one attribute of a host's vertices, or its indices, as the renderer keeps them. A thread takes one value.
#version 460
#include "compute.glsl"

layout(local_size_x = GROUP_SIZE) in;
layout(push_constant) uniform constants_block { Repacking job; };

READS(BIND_LENT, uint, lent);
WRITES(BIND_REPACKED, uint, repacked);

uint component_bits(uint component) {
    uint at = job.first_byte + THREAD_INDEX * job.stride + component * job.component_bytes;
    return bitfieldExtract(lent[at >> 2], int(8u * (at & 3u)), int(8u * job.component_bytes));
}

float number(uint bits) {
    int width = int(8u * job.component_bytes);
    if (job.kind == LENT_FLOAT) return width == 32 ? uintBitsToFloat(bits) : unpackHalf2x16(bits).x;
    if (job.kind == LENT_UNORM) return float(bits) / float((1 << width) - 1);
    return max(float(bitfieldExtract(int(bits), 0, width)) / float((1 << (width - 1)) - 1), -1.0);
}

void main() {
    if (THREAD_INDEX >= job.count) return;
    uint at = THREAD_INDEX * job.words_apart + job.first_word;
    if (job.packing == PACK_INDEX) {
        repacked[at] = min(component_bits(0u), job.last_vertex);
        return;
    }
    vec4 value = job.packing == PACK_COLOR ? vec4(1.0) : vec4(0.0, 0.0, 0.0, 1.0);
    for (uint component = 0u; component < job.components; component++) {
        value[component] = number(component_bits(component));
    }
    uvec3 words = floatBitsToUint(value.xyz);
    if (job.packing == PACK_COLOR) words.xy = uvec2(packUnorm2x16(value.xy), packUnorm2x16(value.zw));
    if (job.packing == PACK_DIRECTION) {
        vec3 unit = normalize_or(value.xyz, vec3(0.0));
        words.xy = uvec2(packSnorm2x16(unit.xy), packSnorm2x16(vec2(unit.z, value.w < 0.0 ? -1.0 : 1.0)));
    }
    repacked[at] = words.x;
    repacked[at + 1u] = words.y;
    if (job.packing == PACK_POSITION) repacked[at + 2u] = words.z;
}
