// Octahedral codes, chosen by where they decode and not by rounding. The decoder is plain oct's.
// Cigolle et al. 2014, "A Survey of Efficient Representations for Independent Unit Vectors".

#include "codecs/parts/fold.glsl"

vec3 direction_of(vec2 e) {
    return unfold(e);
}

#include "codecs/parts/search.glsl"

vec4 encode_normal(vec3 n) {
    vec2 e = best_of_four(n, fold(onto_octahedron(n)));
    return to_target(vec4(e, 0.0, 0.0));
}

vec3 decode_normal(vec4 texel) {
    return unit_length(direction_of(from_target(texel).xy));
}
