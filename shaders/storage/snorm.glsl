#include "storage/signed.glsl"

// The steps between the signed values 0 and 1.
const float CODES_PER_UNIT = CODE_MAX.x;

#include "storage/grid.glsl"
