// FAULT: e is signed already.
vec4 from_target(vec4 texel) {
#if UNORM
    vec4 e = 2.0 * texel - 1.0;
#else
    vec4 e = texel;
#endif
    return 2.0 * e - 1.0;
}
