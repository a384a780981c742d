// Longitude and latitude. Every ring has the same number of codes, so they crowd at the poles.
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

// Pi, under a name that no engine has taken.
const float HALF_TURN = 3.14159265358979;

vec4 encode_normal(vec3 n) {
    float ring = length(n.xy);
    // The angle of (0, 0) is undefined, and acos(n.z) would lose its digits at the poles.
    float longitude = ring > 0.0 ? atan(n.y, n.x) : 0.0;
    float polar = atan(ring, n.z);
    return to_target(vec4(longitude / HALF_TURN, 2.0 * polar / HALF_TURN - 1.0, 0.0, 0.0));
}

vec3 decode_normal(vec4 texel) {
    vec2 e = from_target(texel).xy;
    float longitude = HALF_TURN * e.x;
    float polar = 0.5 * HALF_TURN * (e.y + 1.0);
    return vec3(sin(polar) * vec2(cos(longitude), sin(longitude)), cos(polar));
}
