// What the passes that count a view's work add to.
#ifndef CENSUS_GLSL
#define CENSUS_GLSL

#include "compute.glsl"

layout(std430, binding = BIND_CENSUS) restrict buffer census_block {
    Census census;
    // By the light's index in the scene's tables.
    uint light_evaluations[];
};

// A macro, since an atomic's operand cannot be passed to a function.
#define ADD_WIDE(sum, value) if ((value) != 0u && atomicAdd(sum.low, value) > ~(value)) atomicAdd(sum.high, 1u)

#endif
