// FAULT: what a sampler does to an sRGB view. It is spelt out, as most formats have no such view.
vec4 read_normal_target(ivec2 pixel) {
    vec4 texel = texelFetch(normal_target, pixel, 0);
    return vec4(srgb_to_linear(texel.rgb), texel.a);
}
