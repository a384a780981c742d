// FAULT: a linear sampler at the pixel's corner averages four codes.
vec4 read_normal_target(ivec2 pixel) {
    return textureLod(normal_target, vec2(pixel) / vec2(textureSize(normal_target, 0)), 0.0);
}
