// How many lights a fine tile lists, for the counters and the heat map.
#include "compute.glsl"
#include "shade.glsl"

uint lights_listed(FineList list) {
    // The list of every light has gaps.
    return view.cull_lights != 0u ? list.general.y - list.simple.x : totals.lights_in_view;
}
