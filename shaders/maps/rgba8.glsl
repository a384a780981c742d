vec3 unpack_map(vec3 texel) {
    return 2.0 * texel - 1.0;
}
