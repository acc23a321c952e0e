// The vertex inputs of geometry passes, and where they put a vertex. `passes/geometry.rs` has the Rust side.
#include "material.glsl"

layout(location = 0) in vec4 instance_x;
layout(location = 1) in vec4 instance_y;
layout(location = 2) in vec4 instance_z;
layout(location = 3) in vec3 instance_low;
layout(location = 4) in vec3 vertex_position;
#ifdef READS_SURFACE
layout(location = 5) in uint instance_surface;
layout(location = 6) in vec4 vertex_normal;
layout(location = 7) in vec2 vertex_uv;
#endif
#ifdef READS_DETAIL
layout(location = 8) in vec4 vertex_tangent;
layout(location = 9) in vec2 vertex_second_uv;
layout(location = 10) in vec4 vertex_color;
#endif

vec3 instance_linear(vec3 v) {
    return vec3(dot(instance_x.xyz, v), dot(instance_y.xyz, v), dot(instance_z.xyz, v));
}

// Where a point of the mesh is, from an origin in the world.
vec3 instance_point(vec3 point, vec3 origin_high, vec3 origin_low) {
    vec3 high = vec3(instance_x.w, instance_y.w, instance_z.w);
    return instance_linear(point) + relative_to(high, instance_low, origin_high, origin_low);
}

#ifdef READS_SURFACE
READS(BIND_SURFACES, Surface, surfaces);
#endif

#ifdef IS_CUSTOM
#define custom_words (surfaces[instance_surface].first_scope + surfaces[instance_surface].scope_count)
// The motion pass sets these to the past's.
float custom_time = view.time;
mat3x4 custom_rows = mat3x4(instance_x, instance_y, instance_z);
#include "custom_material.glsl"

vec3 world_from_mesh(vec3 point) {
    return vec4(point, 1.0) * custom_rows;
}

// A direction or an offset.
vec3 mesh_from_world(vec3 offset) {
    return offset * inverse(mat3(custom_rows));
}
#endif

#include "vertex_code.glsl"

void apply_material(inout MaterialVertex vertex) {
    vec3 before = vertex.position;
    material_vertex(vertex);
#ifdef IS_CUSTOM
    // What left its bounds would show or not as culling happened to decide.
    vec3 move = vertex.position - before;
    float reach = custom_float(CUSTOM_REACH);
    if (!(dot(move, move) <= reach * reach)) vertex.position = before + normalize_or(move, vec3(0.0)) * reach;
#endif
}

// This vertex, as the mesh has it.
MaterialVertex mesh_vertex() {
    MaterialVertex vertex = MaterialVertex(vertex_position, vec3(0.0), vec4(0.0), vec2(0.0), vec2(0.0), vec4(1.0), vec4(0.0));
#ifdef READS_SURFACE
    vertex.normal = vertex_normal.xyz;
    vertex.uv = vertex_uv;
#endif
#ifdef READS_DETAIL
    vertex.tangent = vertex_tangent;
    vertex.second_uv = vertex_second_uv;
    vertex.color = vertex_color;
#endif
    return vertex;
}

// This vertex, once the material has had it.
MaterialVertex load_vertex() {
    MaterialVertex vertex = mesh_vertex();
    apply_material(vertex);
    return vertex;
}
