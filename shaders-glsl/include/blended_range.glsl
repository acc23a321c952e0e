// Two 16-bit floats that grow as a depth gets nearer, and farther. Both are 0 where nothing is blended.

// The least normal 16-bit float.
const float LEAST_HALF = 1.0 / 16384.0;
const float FARTHEST_DEPTH = 1e-9;

vec2 pack_range(float depth) {
    return vec2(max(depth, LEAST_HALF), LEAST_HALF / clamp(depth, FARTHEST_DEPTH, 1.0));
}

// The nearest and the farthest stored depth, widened by more than they were rounded.
vec2 unpack_range(vec2 range) {
    return vec2(min(range.x * 1.002, 1.0), 0.998 * LEAST_HALF / max(range.y, LEAST_HALF));
}
