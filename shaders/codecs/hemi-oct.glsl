// The octahedron's upper half, rotated by 45 degrees to fill the square. The sign of z is lost.
// Cigolle et al. 2014, "A Survey of Efficient Representations for Independent Unit Vectors".

#ifndef CUSTOM_TARGET
// For an SNORM target, which holds signed values as they are.
vec4 to_target(vec4 e) {
    return e;
}

vec4 from_target(vec4 texel) {
    return texel;
}
#endif

vec4 encode_normal(vec3 n) {
    vec3 p = n / (abs(n.x) + abs(n.y) + abs(n.z));
    return to_target(vec4(p.x + p.y, p.x - p.y, 0.0, 0.0));
}

vec3 decode_normal(vec4 texel) {
    vec2 e = from_target(texel).xy;
    vec2 xy = 0.5 * vec2(e.x + e.y, e.x - e.y);
    vec3 v = vec3(xy, 1.0 - abs(xy.x) - abs(xy.y));
    return normalize(v);
}
