#version 450

// For the readbacks: the decoded normal in full precision, and how far its light is from the true normal's.

#include "gbuffer.glsl"

layout(binding = LIGHT) uniform sampler2D light;
layout(binding = TRUE_LIGHT) uniform sampler2D true_light;
layout(location = 0) out vec4 normal_and_light_error;

// In sRGB levels of 255.
vec3 levels(vec4 linear) {
    return 255.0 * linear_to_srgb(clamp(linear.rgb, 0.0, 1.0));
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 gap = abs(levels(texelFetch(light, pixel, 0)) - levels(texelFetch(true_light, pixel, 0)));
    normal_and_light_error = vec4(read_normal(pixel), max(gap.r, max(gap.g, gap.b)));
}
