// Octahedral codes of 12 + 12 bits in an RGBA8 target.
// Cigolle et al. 2014, "A Survey of Efficient Representations for Independent Unit Vectors".

#ifndef CUSTOM_TARGET
// For a UNORM target, which holds 0 to 1: signed values are remapped on the way in and out.
vec4 to_target(vec4 e) {
    return 0.5 * e + 0.5;
}

vec4 from_target(vec4 texel) {
    return 2.0 * texel - 1.0;
}
#endif

#ifndef CUSTOM_FOLD
// Like sign(), but +1 for 0. The fold must send a point on an axis to one side or the other.
vec2 sgn(vec2 v) {
    return vec2(v.x >= 0.0 ? 1.0 : -1.0, v.y >= 0.0 ? 1.0 : -1.0);
}

// Octahedron to square. The upper half drops onto the diamond |x| + |y| <= 1.
// The lower half is mirrored in the diamond's edges, out into the corners.
vec2 fold(vec3 p) {
    return p.z >= 0.0 ? p.xy : (1.0 - abs(p.yx)) * sgn(p.xy);
}

// Square to octahedron. Outside the diamond z comes out negative, and the mirroring is undone.
vec3 unfold(vec2 e) {
    float z = 1.0 - abs(e.x) - abs(e.y);
    vec2 xy = z >= 0.0 ? e : (1.0 - abs(e.yx)) * sgn(e);
    return vec3(xy, z);
}
#endif

// Two 12-bit codes in three bytes: red and green take the low bytes, blue both high nibbles.
vec4 into_bytes(vec2 codes) {
    vec2 high = floor(codes / 256.0);
    return vec4(vec3(codes - 256.0 * high, high.x + 16.0 * high.y) / 255.0, 0.0);
}

vec2 from_bytes(vec4 texel) {
    vec3 bytes = floor(texel.xyz * 255.0 + 0.5);
    float high_y = floor(bytes.z / 16.0);
    return bytes.xy + 256.0 * vec2(bytes.z - 16.0 * high_y, high_y);
}

vec4 encode_normal(vec3 n) {
    vec2 e = fold(n / (abs(n.x) + abs(n.y) + abs(n.z)));
    vec2 u = clamp(to_target(vec4(e, 0.0, 0.0)).xy, vec2(0.0), vec2(1.0));
    return into_bytes(roundEven(u * 4095.0));
}

vec3 decode_normal(vec4 texel) {
    vec2 u = from_bytes(texel) / 4095.0;
    vec3 v = unfold(from_target(vec4(u, 0.0, 0.0)).xy);
    return normalize(v);
}
