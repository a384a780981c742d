// FAULT: floor, as in a cast to an unsigned integer, where rounding is needed.
vec4 rounded(vec4 texel) {
    return floor(texel * CODE_MAX) / CODE_MAX;
}
