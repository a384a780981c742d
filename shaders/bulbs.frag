#version 450

// Draws each lamp as a glowing ball with a halo, so that one sees where the light comes from.

#include "frame.glsl"

layout(binding = DEPTH) uniform sampler2D depth_target;
// One row for each bulb: its position in view space and its radius, and then its colour.
layout(binding = BULBS) uniform sampler2D bulbs;
layout(location = 0) flat in int bulb;
layout(location = 0) out vec4 added;

void main() {
    vec4 ball = texelFetch(bulbs, ivec2(0, bulb), 0);
    vec3 color = texelFetch(bulbs, ivec2(1, bulb), 0).rgb;
    // In radii: how far this pixel's ray passes from the centre, and how far behind it the surface is.
    float miss = length(view_ray(gl_FragCoord.xy) * -ball.z - ball.xyz) / ball.w;
    float behind = (frame.near / max(texelFetch(depth_target, ivec2(gl_FragCoord.xy), 0).r, 1e-12) + ball.z) / ball.w;
    float halo = max(1.0 - miss / HALO, 0.0);
    float glow = 12.0 * (1.0 - smoothstep(0.5, 1.2, miss)) + 0.9 * halo * halo * halo * halo;
    added = vec4(color * glow * clamp(0.5 * behind, 0.0, 1.0), 0.0);
}
