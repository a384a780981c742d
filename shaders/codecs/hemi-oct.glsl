// The octahedron's upper half, turned by 45 degrees to fill the square. The sign of z is lost.
// Cigolle et al. 2014, "A Survey of Efficient Representations for Independent Unit Vectors".

#include "codecs/parts/hemisphere.glsl"

vec4 encode_normal(vec3 n) {
    vec3 p = onto_octahedron(n);
    return to_target(vec4(p.x + p.y, p.x - p.y, 0.0, 0.0));
}

vec3 decode_normal(vec4 texel) {
    return unit_length(upper_octahedron(from_target(texel).xy));
}
