// The channels as the target holds them. A signed format's -1 to 1 is shown as black to white.
vec3 show(Surface surface) {
    vec3 texel = texelFetch(normal_target, surface.pixel, 0).rgb;
#if UNORM
    return texel;
#else
    return (0.5 * texel + 0.5) * vec3(1.0, 1.0, FORMAT_CHANNELS > 2);
#endif
}
