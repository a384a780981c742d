#version 450

// Shows one of the environment's octahedral maps, as the lighting pass reads it.

#include "frame.glsl"
#include "environment.glsl"

layout(location = 0) out vec4 color;

void main() {
    // Its twin is Environment::inset in src/render/settings.rs.
    vec2 from_corner = (gl_FragCoord.xy - 0.5 * frame.size) / frame.size.y - vec2(0.08, 0.28);
    vec3 light = RADIANCE_SCALE * sample_tile(LEVEL, vec2(from_corner.x, -from_corner.y) / 0.56);
    color = vec4(linear_to_srgb(light / (1.0 + light)), 1.0);
}
