// Longitude and latitude. Every ring has the same number of codes, so they crowd at the poles.
// Cigolle et al. 2014, "A Survey of Efficient Representations for Independent Unit Vectors".

vec4 encode_normal(vec3 n) {
    float ring = length(n.xy);
    // atan(0, 0) is undefined, and acos(n.z) would lose its digits at the poles.
    float longitude = ring > 0.0 ? atan(n.y, n.x) : 0.0;
    float polar = atan(ring, n.z);
    return to_target(vec4(longitude / PI, 2.0 * polar / PI - 1.0, 0.0, 0.0));
}

vec3 decode_normal(vec4 texel) {
    vec2 e = from_target(texel).xy;
    float longitude = PI * e.x;
    float polar = 0.5 * PI * (e.y + 1.0);
    return vec3(sin(polar) * vec2(cos(longitude), sin(longitude)), cos(polar));
}
