#version 450

// Ambient occlusion at half resolution, from how high the depth buffer's horizon stands over each
// surface (Bavoil et al. 2008, "Image-Space Horizon-Based Ambient Occlusion"), and then a blur.

#include "frame.glsl"
#include "noise.glsl"

// How much of the sky is open, and the depth, which the blur needs.
layout(location = 0) out vec2 value;

#if !NOISY_OCCLUSION
#include "gbuffer.glsl"

layout(binding = SSAO) uniform Ssao {
    float radius;
} ssao;

// The sine of the horizon's height, over the surface. Far things count less.
float hidden_by(ivec2 other, vec3 position, vec3 normal, float radius) {
    ivec2 on_screen = clamp(other, ivec2(0), ivec2(frame.size) - 1);
    vec3 offset = (view_position(vec2(on_screen) + 0.5, max(read_depth(on_screen), 1e-12)) - position) / radius;
    float squared = dot(offset, offset) + 1e-6;
    // The first few degrees are ignored, since a coarse normal may dip that far into its own surface.
    float sine = max(dot(offset, normal) * inversesqrt(squared) - 0.08, 0.0) / 0.92;
    return sine * clamp(1.5 - 0.75 * squared, 0.0, 1.0);
}

float hidden_along(vec2 reach, float start, ivec2 pixel, vec3 position, vec3 normal, float radius) {
    float near = hidden_by(pixel + ivec2(reach * mix(0.05, 0.25, start)), position, normal, radius);
    float far = hidden_by(pixel + ivec2(reach * mix(0.25, 1.0, start)), position, normal, radius);
    return max(near, far);
}

void main() {
    // One pixel stands for its four. Their codes must not be averaged.
    ivec2 pixel = 2 * ivec2(gl_FragCoord.xy);
    float depth = read_depth(pixel);
    if (depth == 0.0) {
        discard;
    }
    vec3 position = view_position(vec2(pixel) + 0.5, depth);
#if FAULT_SSAO_WRONG_SPACE
    // FAULT: the positions are in view space, and this normal is in world space.
    vec3 normal = read_normal(pixel);
#else
    vec3 normal = world_to_view(read_normal(pixel));
#endif

    float pixel_size = -position.z * abs(frame.place_to_ray.y);
    float radius = min(ssao.radius, 0.1 * frame.size.y * pixel_size);
    // Each pixel of a block of four by four looks in other directions, and the blur gathers them all.
    ivec2 in_block = ivec2(gl_FragCoord.xy) & 3;
    float turn = (float(4 * in_block.x + in_block.y) + frame.noise_phase) / 64.0;
    float start = fract(0.25 * float(in_block.y - in_block.x) + 3.0 * frame.noise_phase + 0.125);
    vec2 reach = direction_of_turn(turn) * radius / pixel_size;
    vec2 across = vec2(-reach.y, reach.x);
    float hidden = hidden_along(reach, start, pixel, position, normal, radius);
    hidden += hidden_along(-reach, start, pixel, position, normal, radius);
    hidden += hidden_along(across, 1.0 - start, pixel, position, normal, radius);
    hidden += hidden_along(-across, 1.0 - start, pixel, position, normal, radius);
    // Two samples often miss the horizon's top, so the result is deepened.
    value = vec2(max(1.0 - 0.55 * hidden, 0.0), depth);
}
#else
layout(binding = NOISY_OCCLUSION) uniform sampler2D noisy_occlusion;

// A neighbour at another depth is on another object, and is left out.
vec2 weighted(ivec2 pixel, float depth) {
    vec2 other = texelFetch(noisy_occlusion, clamp(pixel, ivec2(0), textureSize(noisy_occlusion, 0) - 1), 0).rg;
    return abs(other.g - depth) <= 0.04 * depth ? vec2(other.r, 1.0) : vec2(0.0);
}

// Four pixels in a row. It runs twice: across, and then down.
void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec2 own = texelFetch(noisy_occlusion, pixel, 0).rg;
    vec2 sum = vec2(own.r, 1.0) + weighted(pixel - ALONG, own.g) + weighted(pixel + ALONG, own.g) + weighted(pixel + 2 * ALONG, own.g);
    value = vec2(own.g > 0.0 ? sum.x / sum.y : 1.0, own.g);
}
#endif
