// Which parts of a fleeting cascade the view reads: 32 words for each cascade, with a bit for each of 32x32 squares.
#ifndef RECEIVERS_GLSL
#define RECEIVERS_GLSL

#include "common.glsl"

READS(BIND_CASCADES, Cascade, cascades);
WRITES(BIND_RECEIVERS, uint, receivers);

// Some squares of a cascade. They wrap, as its texels do.
struct Squares {
    uint columns;
    uint first_row;
    uint row_count;
};

// The squares within `reach` texels of a point, along X and Y.
Squares squares_around(uint cascade, vec3 point, vec2 reach) {
    vec2 texel = vec2(plane_at(cascades[cascade].texel_x, point), plane_at(cascades[cascade].texel_y, point));
    reach += 1.0 + 1e-6 * length(point) / cascades[cascade].texel_size;
    float per_texel = 32.0 / cascades[cascade].tile.w;
    vec2 low = floor((texel - reach) * per_texel);
    uvec2 first = nearest_whole(mod(low, 32.0)), more = nearest_whole(min(floor((texel + reach) * per_texel) - low, 31.0));
    return Squares(wrapped_bit_span(first.x, more.x), first.y, more.y + 1u);
}

uint receiver_word(uint cascade, Squares squares, uint row) {
    return 32u * cascade + (squares.first_row + row & 31u);
}

#endif
