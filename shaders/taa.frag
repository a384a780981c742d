#version 450

// Temporal anti-aliasing (Karis 2014, "High Quality Temporal Supersampling"). Each frame is drawn a
// fraction of a pixel off, and this pass keeps the average of those frames.

#include "frame.glsl"

layout(binding = LIGHT) uniform sampler2D light_target;
#if HISTORY
layout(binding = HISTORY) uniform sampler2D history;
layout(binding = BLEND) uniform Blend {
    // From this frame's view space to the last frame's clip space, with no jitter.
    mat4 view_to_last_clip;
    // In pixels.
    vec2 jitter;
    // The new frame's share of the average.
    float share;
} blend;
#endif
#if DEPTH
layout(binding = DEPTH) uniform sampler2D depth_target;
#endif
layout(location = 0) out vec4 average;

// A neighbour of this pixel. At the picture's edge, the sampler repeats the last one.
vec2 uv_at(int right, int down) {
    return (gl_FragCoord.xy + vec2(right, down)) / frame.size;
}

vec4 light_at(int right, int down) {
    return max(textureLod(light_target, uv_at(right, down), 0.0), 0.0);
}

#if DEPTH
float depth_at(int right, int down) {
    return textureLod(depth_target, uv_at(right, down), 0.0).r;
}

// While the camera or the lamps move, the depth tells where this point was on screen in the last frame.
vec4 earlier(vec4 now) {
    // An edge moves with what is in front, so the nearest of three depths is taken.
    float depth = max(depth_at(0, 0), max(depth_at(-1, -1), depth_at(1, 1)));
    vec4 clip = blend.view_to_last_clip * vec4(view_ray(gl_FragCoord.xy + blend.jitter), depth / frame.near);
    vec2 uv = 0.5 * clip.xy / clip.w + 0.5;

    // What was there may be out of date, so it is kept within the range of the colours that are here now.
    vec4 left = light_at(-1, 0);
    vec4 right = light_at(1, 0);
    vec4 above = light_at(0, -1);
    vec4 below = light_at(0, 1);
    vec4 low = min(now, min(min(left, right), min(above, below)));
    vec4 high = max(now, max(max(left, right), max(above, below)));

    // A bilinear fetch between pixels blurs, and that would add up from frame to frame. This frame's
    // curvature tells about how much it blurs (Jimenez 2016, "Filmic SMAA").
    vec2 between = fract(uv * frame.size - 0.5);
    vec2 blur = 0.5 * between * (1.0 - between);
    vec4 before = textureLod(history, uv, 0.0) - blur.x * (left + right - 2.0 * now) - blur.y * (above + below - 2.0 * now);
    return clip.w > 0.0 && uv == clamp(uv, 0.0, 1.0) ? clamp(before, low, high) : now;
}
#elif HISTORY
vec4 earlier(vec4 now) {
    return texelFetch(history, ivec2(gl_FragCoord.xy), 0);
}
#endif

// One very bright sample would outshine the others, and its edge would stay jagged. So bright ones count less.
float weight_of(vec4 light) {
    return 1.0 / (1.0 + frame.exposure * max(light.r, max(light.g, light.b)));
}

void main() {
    average = light_at(0, 0);
#if HISTORY
    vec4 before = earlier(average);
    float weight = blend.share * weight_of(average);
    average = mix(before, average, weight / (weight + (1.0 - blend.share) * weight_of(before)));
#endif
}
