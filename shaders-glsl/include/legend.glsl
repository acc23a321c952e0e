// The colours of heat maps, and their legend.
#ifndef LEGEND_GLSL
#define LEGEND_GLSL

const int SWATCHES = 12;
// In the font's dots. A swatch has its label under it.
const ivec2 SWATCH_SIZE = ivec2(21, 15);
const int COLOR_HEIGHT = 7;

// In sRGB.
const uint HEAT[SWATCHES] = {
    0x000000u, 0x1c1c78u, 0x2350d2u, 0x1e96f0u, 0x14c8c8u, 0x28c850u,
    0xa0dc28u, 0xfae61eu, 0xfa9614u, 0xe6321eu, 0xe650c8u, 0xffffffu,
};

// The digits and a plus, in 3x5 dots: an octal digit for each row, from the top.
const uint GLYPHS[11] = {075557u, 026227u, 071747u, 071717u, 055711u, 074717u, 074757u, 071111u, 075757u, 075717u, 002720u};
const uint PLUS = 10u;

vec3 swatch_color(int swatch) {
    vec3 encoded = unpackUnorm4x8(HEAT[min(swatch, SWATCHES - 1)]).bgr;
    return mix(encoded / 12.92, pow((encoded + 0.055) / 1.055, vec3(2.4)), greaterThan(encoded, vec3(0.04045)));
}

// Swatches stand for 0, 1, 2, 3 and so on, or with `doubles` for 0, 1, 2, 4 and so on.
vec3 heat(uint count, bool doubles) {
    if (!doubles || count == 0u) return swatch_color(int(min(count, uint(SWATCHES))));
    int octave = findMSB(count);
    return mix(swatch_color(octave + 1), swatch_color(octave + 2), log2(float(count) / float(1u << octave)));
}

// Whether a dot of a swatch's label is set.
bool is_in_label(ivec2 at, int swatch, bool doubles) {
    uint number = doubles ? 1u << swatch >> 1 : uint(swatch);
    int digits = 1 + int(number >= 10u) + int(number >= 100u) + int(number >= 1000u);
    int glyphs = digits + int(swatch == SWATCHES - 1);
    at -= ivec2((SWATCH_SIZE.x + 1) / 2 - 2 * glyphs, COLOR_HEIGHT + 2);
    if (at.x < 0 || at.x >= 4 * glyphs || (at.x & 3) == 3 || at.y < 0 || at.y >= 5) return false;
    for (int place = at.x / 4 + 1; place < digits; place++) number /= 10u;
    return (GLYPHS[at.x / 4 < digits ? number % 10u : PLUS] >> (14 - 3 * at.y - (at.x & 3)) & 1u) != 0u;
}

// Draws the legend over the bottom left corner of a picture that has room for it.
vec3 with_legend(vec3 color, ivec2 pixel, ivec2 size, bool doubles) {
    ivec2 dots = SWATCH_SIZE * ivec2(SWATCHES, 1);
    int scale = max(min(size.x / (2 * dots.x), size.y / (12 * dots.y)), 1);
    pixel.y -= size.y - dots.y * scale;
    if (size.x < dots.x || size.y < 2 * dots.y || pixel.y < 0 || pixel.x >= dots.x * scale) return color;
    int swatch = pixel.x / scale / SWATCH_SIZE.x;
    ivec2 at = pixel / scale - ivec2(swatch * SWATCH_SIZE.x, 0);
    if (at.y >= 1 && at.y <= COLOR_HEIGHT && at.x >= 1 && at.x < SWATCH_SIZE.x - 1) return swatch_color(swatch);
    return vec3(is_in_label(at, swatch, doubles) ? 1.0 : 0.03);
}

#endif
