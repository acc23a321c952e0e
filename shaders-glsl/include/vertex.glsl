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

#include "vertex_code.glsl"

// This vertex, as the mesh has it.
MaterialVertex mesh_vertex() {
    MaterialVertex vertex = MaterialVertex(vertex_position, vec3(0.0), vec4(0.0), vec2(0.0), vec2(0.0), vec4(1.0));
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
    material_vertex(vertex);
    return vertex;
}
