// What is sent to the normal target.
vec4 rounded(vec4 texel) {
#if SNAP
    return snap_to_grid(texel);
#else
    return texel;
#endif
}
