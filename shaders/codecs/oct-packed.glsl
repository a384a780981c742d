// Octahedral codes of 12 + 12 bits in an RGBA8 target.
// Cigolle et al. 2014, "A Survey of Efficient Representations for Independent Unit Vectors".

#include "codecs/parts/fold.glsl"
#include "codecs/parts/bytes.glsl"

vec4 encode_normal(vec3 n) {
    vec2 e = fold(onto_octahedron(n));
    vec2 u = clamp(to_target(vec4(e, 0.0, 0.0)).xy, 0.0, 1.0);
    return into_bytes(uvec2(roundEven(u * 4095.0)));
}

vec3 decode_normal(vec4 texel) {
    vec2 u = vec2(from_bytes(texel)) / 4095.0;
    return unit_length(unfold(from_target(vec4(u, 0.0, 0.0)).xy));
}
