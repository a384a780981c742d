// A UNORM target holds 0 to 1, so signed values are remapped on the way in and on the way out.
vec4 to_target(vec4 e) {
    return 0.5 * e + 0.5;
}

vec4 from_target(vec4 texel) {
    return 2.0 * texel - 1.0;
}

// The steps between the signed values 0 and 1. It ends in a half: UNORM has no code for 0.
const float CODES_PER_UNIT = CODE_MAX.x / 2.0;

#include "storage/grid.glsl"
