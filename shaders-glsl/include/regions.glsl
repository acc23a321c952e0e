// The tests of an instance that need no depths.
#ifndef REGIONS_GLSL
#define REGIONS_GLSL

#include "common.glsl"

READS(BIND_REGIONS, Region, regions);

bool is_in_region(CullRecord record, uint region) {
    vec3 center = relative_to(record.center_high, record.center_low, regions[region].origin_high, regions[region].origin_low);
    bool inside = (record.visibility_flags & regions[region].visibility_mask) != 0u;
    inside = inside && (record.exclusion & regions[region].exclusion) == 0u;
    [[unroll]] for (uint i = 0u; i < 6u; i++) {
        vec4 plane = regions[region].planes[i];
        inside = inside && plane_at(plane, center) + dot(abs(plane.xyz), record.extent) >= 0.0;
    }
    vec3 gap = max(abs(center) - record.extent, 0.0);
    return inside && length(gap) <= regions[region].radius;
}

bool is_within_limits(CullRecord record) {
    vec3 center = relative_to_camera(record.center_high, record.center_low) + record.object_sphere.xyz;
    return is_within_limits(center, record.object_sphere.w, record.limits);
}

#endif
