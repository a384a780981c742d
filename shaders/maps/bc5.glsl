// BC5 has two channels. A tangent-space normal points outwards, so z can be rebuilt.
vec3 unpack_map(vec3 texel) {
    vec2 xy = 2.0 * texel.xy - 1.0;
    return vec3(xy, sqrt(max(1.0 - dot(xy, xy), 0.0)));
}
