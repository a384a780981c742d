#version 450

// The last pass of a frame with effects: from linear light to the colour on the screen.

#include "display.glsl"

layout(binding = LIGHT) uniform sampler2D light_target;
layout(location = 0) out vec4 color;

void main() {
    // Alpha is the share of the pixel that has geometry, and the light has been multiplied by it.
    vec4 light = texelFetch(light_target, ivec2(gl_FragCoord.xy), 0);
    vec3 lit = exposed(max(light.rgb, 0.0) / max(light.a, 1e-6));
    color = vec4(linear_to_srgb(mix(srgb_to_linear(BACKGROUND), lit, light.a)), 1.0);
}
