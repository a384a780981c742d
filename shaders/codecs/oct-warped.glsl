// Octahedral codes, spread evenly over the sphere. On each face the SNORM grid is a triangular
// lattice, which normalising stretches at the face's centre. A cubic takes that stretch out.
// Derived in octalab's docs/encodings.md.

#include "codecs/parts/fold.glsl"

// Fitted to minimise the covering radius of the 8 + 8-bit SNORM codes.
const vec2 WARP = vec2(-0.8028, 0.488);

vec3 warp(vec3 p) {
    return p * (1.0 + abs(p) * (WARP.x + WARP.y * abs(p)));
}

// The point p of the octahedron with warp(p) parallel to n, by Newton's method on n's own face.
vec3 unwarp(vec3 n) {
    vec3 a = abs(n);
    vec3 p = onto_octahedron(a);
    for (int i = 0; i < 3; i++) {
        vec3 run = 1.0 / (1.0 + p * (2.0 * WARP.x + 3.0 * WARP.y * p));
        // At this scale the three steps sum to zero, so p stays on the face.
        float scale = dot(warp(p), run) / dot(a, run);
        p += (scale * a - warp(p)) * run;
    }
    return p * sign(n);
}

vec3 direction_of(vec2 e) {
    return warp(unfold(e));
}

#include "codecs/parts/search.glsl"

vec4 encode_normal(vec3 n) {
    vec2 e = best_of_four(n, fold(unwarp(n)));
    return to_target(vec4(e, 0.0, 0.0));
}

vec3 decode_normal(vec4 texel) {
    return unit_length(direction_of(from_target(texel).xy));
}
