// The three components as they are. Rounding changes the length too, so it is normalised on read.

vec4 encode_normal(vec3 n) {
    return to_target(vec4(n, 0.0));
}

vec3 decode_normal(vec4 texel) {
    return unit_length(from_target(texel).xyz);
}
