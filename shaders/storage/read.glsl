layout(binding = 1) uniform sampler2D normal_target;

// Codes must not be filtered: the average of two codes need not lie between their normals.
vec4 read_normal_target(ivec2 pixel) {
    return texelFetch(normal_target, pixel, 0);
}
