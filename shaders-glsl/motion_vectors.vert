// Places a vertex as the G-buffer did, and also where the view's last frame had it.
#version 460
#ifdef CUSTOM_MATERIAL
#define READS_SURFACE
#define READS_DETAIL
#endif
#include "vertex.glsl"
#include "deform.glsl"
#include "motion.glsl"

invariant gl_Position;

layout(push_constant) uniform constants_block { MotionConstants constants; };
READS(BIND_PAST_INSTANCES, PastInstance, past_instances);
READS(BIND_HISTORY, uint, visible);

layout(location = 0) out vec3 now;
layout(location = 1) out vec3 change;

vec3 past_position(PastInstance past) {
    MaterialVertex vertex = mesh_vertex();
    [[dont_flatten]] if (past.posed_from != NONE) {
        Deformed posed = deform(past.rig, past.pose, uint(gl_VertexIndex) - past.posed_from);
        vertex.position = posed.position;
        vertex.normal = normalize_or(posed.normal, vec3(0.0));
        vertex.tangent.xyz = normalize_or(posed.tangent, vec3(0.0));
    }
    mat3x4 rows = mat3x4(past.instance.rows[0], past.instance.rows[1], past.instance.rows[2]);
#ifdef IS_CUSTOM
    custom_time = constants.past_time;
    custom_rows = rows;
#endif
    apply_material(vertex);
    vec3 high = vec3(rows[0].w, rows[1].w, rows[2].w);
    return vertex.position * mat3(rows) + relative_to(high, past.instance.translation_low, motion.past_camera_high, motion.past_camera_low);
}

void main() {
    uint slot = uint(gl_InstanceIndex);
    vec4 clip = view.clip_from_relative * vec4(instance_point(load_vertex().position, view.camera_high, view.camera_low), 1.0);
    bool is_hidden = constants.knows_visible != 0u && (visible[slot / CHUNK_SIZE] & 1u << slot % CHUNK_SIZE) == 0u;
    gl_Position = is_hidden ? vec4(2.0, 2.0, 2.0, 1.0) : clip;
    now = vec3(clip.xy + motion.clip_jitter * clip.w, clip.w);
    change = (motion.past_clip_from_relative * vec4(past_position(past_instances[slot + constants.past_from_instance]), 1.0)).xyw - now;
}
