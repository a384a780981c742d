// Octahedral normal vectors. Meyer et al. 2010, "On Floating-Point Normal Vectors".

#include "codecs/parts/fold.glsl"

vec4 encode_normal(vec3 n) {
    vec2 e = fold(onto_octahedron(n));
    return to_target(vec4(e, 0.0, 0.0));
}

vec3 decode_normal(vec4 texel) {
    vec2 e = from_target(texel).xy;
    return unit_length(unfold(e));
}
