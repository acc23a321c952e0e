// What the G-buffer and shadow passes must agree on about a material.

vec2 transform_uv(vec2 uv, vec4 linear, vec2 offset) {
    return linear.xy * uv.x + linear.zw * uv.y + offset;
}

bool is_cut_out(float alpha, float cutoff) {
    // The slack keeps an alpha of exactly the cut-off, after interpolation has rounded it.
    return alpha < cutoff - 1e-6;
}
