// FAULT: what a sampler does to an sRGB texture. It is spelt out, as BC5 has no sRGB form.
vec3 sample_normal_map() {
    return srgb_to_linear(texture(normal_map, uv).rgb);
}
