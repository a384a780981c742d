// FAULT: the sample runs from 0 to 1, and the decoder expects -1 to 1.
vec4 from_target(vec4 texel) {
    return texel;
}
