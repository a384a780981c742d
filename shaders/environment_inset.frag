#version 450

// Shows one of the environment's octahedral maps, as the lighting pass reads it.

#include "frame.glsl"
#include "environment.glsl"

layout(location = 0) out vec4 color;

void main() {
    vec2 uv = ((gl_FragCoord.xy - 0.5 * frame.size) / frame.size.y - INSET.xy) / INSET.z;
    vec3 light = RADIANCE_SCALE * sample_tile(LEVEL, vec2(uv.x, 1.0 - uv.y));
    color = vec4(linear_to_srgb(light / (1.0 + light)), 1.0);
}
