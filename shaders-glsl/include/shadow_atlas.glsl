// Finds texels and cells of the shadow atlas. A `tile` is a map's X, Y, layer and side, and coordinates wrap within it.
#ifndef SHADOW_ATLAS_GLSL
#define SHADOW_ATLAS_GLSL

#include "common.glsl"

layout(binding = BIND_SHADOW_ATLAS) uniform sampler2DArray shadow_atlas;

vec2 in_atlas(vec4 tile, vec2 texel) {
    return tile.xy + tile.w * fract(texel * (1.0 / tile.w));
}

// Where to gather the four texels that start at an even one, and so never straddle the wrap.
vec2 gather_point(vec4 tile, vec2 texel) {
    return (in_atlas(tile, texel) + 1.0) * view.shadow_texel;
}

// Four texels, row by row.
vec4 gather_texels(vec4 tile, vec2 point) {
    return textureGather(shadow_atlas, vec3(point, tile.z)).wzxy;
}

uint summary_index(vec4 tile, vec2 cell) {
    uvec2 at = nearest_whole(in_atlas(tile, cell * float(SHADOW_CELL)) * (1.0 / float(SHADOW_CELL)));
    return (nearest_whole(tile.z) * view.shadow_cells + at.y) * view.shadow_cells + at.x;
}

#endif
