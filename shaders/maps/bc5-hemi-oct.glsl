#include "codecs/parts/hemisphere.glsl"

// Hemi-octahedral codes have no seam inside the square, so they can be filtered.
vec3 unpack_map(vec3 texel) {
    return upper_octahedron(2.0 * texel.xy - 1.0);
}
