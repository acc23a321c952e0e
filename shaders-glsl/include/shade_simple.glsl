// Part of shade.glsl: the loop over lights that are like glTF's.

// A simple light, as it arrives at a pixel.
struct Arrival {
    vec3 to_light;
    float per_distance;
    float n_dot_l;
    float half_squared;
    float e;
};

Arrival simple_arrival(Pixel pixel, ViewLight light) {
    vec3 to_light = light.position - pixel.receiver.position;
    float squared = fma(to_light.x, to_light.x, fma(to_light.y, to_light.y, fma(to_light.z, to_light.z, 1e-30)));
    float inverse = inversesqrt(squared);
    return Arrival(
        to_light,
        inverse,
        max(fused_dot(to_light, pixel.lobe.normal), 0.0) * inverse,
        fma(fused_dot(to_light, 2.0 * pixel.lobe.to_eye), inverse, 2.0),
        // (1 - (d / range)⁴) / d², multiplied out.
        max(fma(-squared, light.per_range_fourth, min(inverse * inverse, 1e4)), 0.0));
}

// A point light is a cone that holds every direction.
float simple_spot_factor(Arrival arrival, ViewLight light) {
    float away = fma(fused_dot(arrival.to_light, light.forward), arrival.per_distance, light.shape_x);
    float fade = clamp(away * -light.shape_y, 0.0, 1.0);
    return fade * fade;
}

// Taken together, a turn's lights hide each other's latency. `allowed` is 1 or 0 for each.
void add_allowed_lights(inout vec3 radiance, Pixel pixel, uint entries[LIGHTS_PER_TURN], uint any_entry, float allowed[LIGHTS_PER_TURN]) {
    Arrival arrivals[LIGHTS_PER_TURN];
    [[unroll]] for (uint i = 0u; i < LIGHTS_PER_TURN; i++) {
        arrivals[i] = simple_arrival(pixel, view_lights[entry_index(entries[i])]);
        arrivals[i].e *= allowed[i];
    }
    [[dont_flatten]] if (entry_has(any_entry, LIGHT_SPOT)) {
        [[unroll]] for (uint i = 0u; i < LIGHTS_PER_TURN; i++) {
            arrivals[i].e *= simple_spot_factor(arrivals[i], view_lights[entry_index(entries[i])]);
        }
    }
    float lit[LIGHTS_PER_TURN], most = 0.0;
    [[unroll]] for (uint i = 0u; i < LIGHTS_PER_TURN; i++) most = max(most, lit[i] = arrivals[i].e * arrivals[i].n_dot_l);
    [[dont_flatten]] if (most > 0.0) {
        [[unroll]] for (uint i = 0u; i < LIGHTS_PER_TURN; i++) {
            Response response = respond(pixel.lobe, arrivals[i].n_dot_l, arrivals[i].half_squared, lit[i]);
            vec3 answer = fma(pixel.lobe.specular, vec3(response.highlight), pixel.lobe.diffuse);
            answer = fma(answer, vec3(response.entering), vec3(response.white));
#ifdef CUSTOM_LIGHT
            // Only where the light arrives: elsewhere the function need not be finite.
            [[dont_flatten]] if (entries[i] != 0u && lit[i] > 0.0) {
                answer *= custom_factor(pixel, lights[view_lights[entry_index(entries[i])].index].extra, arrivals[i].to_light, true);
            }
#endif
            radiance = fma(view_lights[entry_index(entries[i])].color, answer, radiance);
        }
    }
}

// Adds the simple lights among a turn's entries.
void add_simple_lights(inout vec3 radiance, Pixel pixel, uint first) {
    uint entries[LIGHTS_PER_TURN], any_entry = 0u;
    float allowed[LIGHTS_PER_TURN], any_allowed = 1.0;
    [[unroll]] for (uint i = 0u; i < LIGHTS_PER_TURN; i++) {
        any_entry |= entries[i] = entry_has(pool[first + i], LIGHT_SIMPLE) ? pool[first + i] : 0u;
        allowed[i] = 1.0;
    }
    [[dont_flatten]] if (SCOPES_AND_CLASSIC && entry_has(any_entry, LIGHT_SCOPED | LIGHT_INTRICATE)) {
        // A light with no lists has the node NONE, and so has the end of a chain of under four.
        [[unroll]] for (uint i = 0u; i < LIGHTS_PER_TURN; i++) {
            allowed[i] = float(any(equal(pixel.scopes.nearest, uvec4(view_lights[entry_index(entries[i])].scope_node))));
        }
        [[dont_flatten]] if (any(bvec2(entry_has(any_entry, LIGHT_INTRICATE), pixel.scopes.count >= 4u))) {
            [[unroll]] for (uint i = 0u; i < LIGHTS_PER_TURN; i++) allowed[i] = float(may_light(pixel, entries[i]));
        }
        any_allowed = 0.0;
        [[unroll]] for (uint i = 0u; i < LIGHTS_PER_TURN; i++) any_allowed += allowed[i];
    }
    [[dont_flatten]] if (any_allowed != 0.0) add_allowed_lights(radiance, pixel, entries, any_entry, allowed);
}
