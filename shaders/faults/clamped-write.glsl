// FAULT: this would do for SNORM, but a UNORM target clamps what is negative to 0.
vec4 to_target(vec4 e) {
    return e;
}

// FAULT: the reader makes the same assumption.
vec4 from_target(vec4 texel) {
    return texel;
}
