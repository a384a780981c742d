#version 450

// The shadow map needs only depth, so all that is left to do is to cut out the holes.

#include "material.glsl"

void main() {
#if ALPHA_MASK
    cut_out();
#endif
}
