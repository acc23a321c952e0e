// Morphs and skins a vertex of a rigged mesh.
#include "common.glsl"

// Each rig has a run of all three, in one buffer.
READS(BIND_RIGS, RigVertex, rig_vertices);
READS(BIND_RIGS, PackedInfluences, rig_influences);
READS(BIND_RIGS, MorphOffset, rig_offsets);
READS(BIND_POSES, vec4, poses);

struct Deformed {
    vec3 position;
    // Neither is of unit length.
    vec3 normal;
    vec3 tangent;
};

vec4 unpack_snorm(uvec2 words) {
    return vec4(unpackSnorm2x16(words.x), unpackSnorm2x16(words.y));
}

vec3 unpack_halves(uvec2 words) {
    return vec3(unpackHalf2x16(words.x), unpackHalf2x16(words.y).x);
}

// Its columns are the rows of the transform.
mat3x4 joint_rows(PosePlace pose, uint joint) {
    if (joint >= pose.joint_count) return mat3x4(1.0);
    uint first = pose.first + 3u * joint;
    return mat3x4(poses[first], poses[first + 1u], poses[first + 2u]);
}

float target_weight(PosePlace pose, uint target) {
    return target < pose.weight_count ? poses[pose.first + 3u * pose.joint_count + target].x : 0.0;
}

// Keep in step with `Rig::deform`.
Deformed deform(RigPlace rig, PosePlace pose, uint vertex) {
    RigVertex rest = rig_vertices[rig.first_vertex + vertex];
    Deformed it = Deformed(rest.position, unpack_snorm(rest.surface.xy).xyz, unpack_snorm(uvec2(rest.detail[0], rest.detail[1])).xyz);
    for (uint i = rig.first_offset + rest.first_offset; i < rig.first_offset + rest.end_offset; i++) {
        float weight = target_weight(pose, rig_offsets[i].target);
        if (weight != 0.0) {
            it.position += weight * rig_offsets[i].position;
            it.normal += weight * unpack_halves(rig_offsets[i].normal);
            it.tangent += weight * unpack_halves(rig_offsets[i].tangent);
        }
    }
    mat3x4 rows = mat3x4(0.0);
    float total = 0.0;
    for (uint set = 0u; set < rig.sets; set++) {
        PackedInfluences four = rig_influences[rig.first_influences + vertex * rig.sets + set];
        vec4 weights = vec4(unpackUnorm2x16(four.weights.x), unpackUnorm2x16(four.weights.y));
        uvec4 joints = four.joints.xxyy >> uvec4(0, 16, 0, 16) & 0xFFFFu;
        [[unroll]] for (uint i = 0u; i < 4u; i++) {
            if (weights[i] != 0.0) rows += joint_rows(pose, joints[i]) * weights[i];
            total += weights[i];
        }
    }
    if (total == 0.0) return it;
    vec3 size = max(max(abs(rows[0].xyz), abs(rows[1].xyz)), abs(rows[2].xyz));
    mat3 turn = mat3(rows) * (1.0 / max(max(size.x, size.y), max(size.z, 1e-30)));
    mat3 cofactors = mat3(cross(turn[1], turn[2]), cross(turn[2], turn[0]), cross(turn[0], turn[1]));
    float handedness = dot(turn[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
    return Deformed(vec4(it.position, 1.0) * rows / total, it.normal * cofactors * handedness, it.tangent * turn);
}
