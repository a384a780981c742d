#version 450

// The debug views: each shows something that goes into the lit picture.

#include "gbuffer.glsl"
#include "display.glsl"

layout(binding = LIT_PICTURE) uniform sampler2D lit_picture;
#if ATTRIBUTE
// What the view's own pass over the triangles drew.
layout(binding = ATTRIBUTE) uniform sampler2D attribute_target;
#endif
#if EFFECT_RESULT
layout(binding = EFFECT_RESULT) uniform sampler2D effect_result;
#endif
layout(location = 0) out vec4 color;

#if VIEW_ERROR
// acos(a . b) reads up to 0.03 degrees for equal vectors, far above the error of a 16-bit format.
float degrees_between(vec3 a, vec3 b) {
    bool points_somewhere = dot(b, b) > 0.0 && !isinf(dot(b, b));
    return points_somewhere ? degrees(atan(length(cross(a, b)), dot(a, b))) : 180.0;
}

// A scale that starts above zero is logarithmic.
vec3 error_color(float angle) {
    float low = frame.error_low_deg;
    float high = frame.error_high_deg;
    float place = low > 0.0 ? log(max(angle, low) / low) / log(high / low) : angle / high;
    int last = frame.error_colors.length() - 1;
    float stop = clamp(place, 0.0, 1.0) * float(last);
    int below = min(int(stop), last - 1);
    return mix(frame.error_colors[below], frame.error_colors[below + 1], stop - float(below)).rgb;
}
#endif

// A signed format's -1 to 1 is shown as black to white.
vec3 stored(Surface surface) {
    vec3 texel = texelFetch(normal_target, surface.pixel, 0).rgb;
#if UINT_TARGET
    return unpackUnorm4x8(texelFetch(normal_target, surface.pixel, 0).r).rgb;
#elif UNSIGNED_TARGET
    return texel;
#else
    return (0.5 * texel + 0.5) * vec3(1.0, 1.0, TARGET_HAS_BLUE);
#endif
}

// Near is white, and the point that the camera orbits is mid grey.
vec3 nearness(Surface surface) {
    return vec3(frame.focus_distance / (frame.focus_distance - surface.position_vs.z));
}

#if VIEW_TARGETS
// Four tiles about the centre, each with the frame's middle at half size. labels.rs names them.
// The gaps between them get the G-buffer's first pixel, which no tile shows.
ivec2 shown_pixel() {
    ivec2 centre = ivec2(frame.size) / 2;
    ivec2 from_centre = ivec2(gl_FragCoord.xy) - centre;
    ivec2 tile = ivec2(min(centre.x, centre.y * 4 / 3), centre.y);
    ivec2 within = from_centre - mix(tile, -tile, lessThan(from_centre, ivec2(0))) / 2;
    return all(lessThan(abs(within), tile / 2 - 2)) ? centre + 2 * within : ivec2(0);
}

bool is_gap(ivec2 pixel) {
    return pixel == ivec2(0);
}
#else
bool is_gap(ivec2 pixel) {
    return false;
}

ivec2 shown_pixel() {
    return ivec2(gl_FragCoord.xy);
}
#endif

vec3 show(Surface surface) {
#if ATTRIBUTE
    vec4 drawn = texelFetch(attribute_target, surface.pixel, 0);
#endif
#if VIEW_TARGETS
    bvec2 is_first = lessThan(ivec2(gl_FragCoord.xy), ivec2(frame.size) / 2);
    vec3 top = is_first.x ? stored(surface) : linear_to_srgb(surface.base_color);
    return is_first.y ? top : is_first.x ? nearness(surface) : texelFetch(lit_picture, surface.pixel, 0).rgb;
#elif VIEW_NORMALS
    return 0.5 * surface.normal_ws + 0.5;
#elif VIEW_STORED
    return stored(surface);
#elif VIEW_ERROR
    return error_color(degrees_between(drawn.xyz, surface.normal_ws));
#elif VIEW_BASE_COLOR
    return linear_to_srgb(surface.base_color);
#elif VIEW_ROUGHNESS
    return vec3(surface.roughness);
#elif VIEW_METALLIC
    return vec3(surface.metallic);
#elif VIEW_DEPTH
    return nearness(surface);
#elif VIEW_GEOMETRIC_NORMAL || VIEW_TANGENT || VIEW_BITANGENT
    // Mid grey means that there is none.
    return 0.5 * drawn.xyz + 0.5;
#elif VIEW_HANDEDNESS
    // Blue for +1 and orange for -1: Okabe and Ito's hues, which colour-blind viewers can tell apart.
    vec3 hue = drawn.w > 0.0 ? vec3(0.34, 0.71, 0.91) : vec3(0.90, 0.62, 0.0);
    return mix(vec3(0.5), hue, abs(drawn.w)) * (0.75 + 0.25 * dot(surface.normal_ws, frame.to_light_ws));
#elif VIEW_UV
    // U is red and V is green. The chequers show stretching.
    vec2 chequer = floor(16.0 * drawn.xy);
    return vec3(fract(drawn.xy), 0.25) * mix(0.8, 1.0, mod(chequer.x + chequer.y, 2.0));
#elif VIEW_DECALS && EFFECT_RESULT
    vec4 result = texelFetch(effect_result, surface.pixel, 0);
    return result.a * (0.5 * surface.normal_ws + 0.5);
#elif EFFECT_RESULT
    vec4 result = textureLod(effect_result, gl_FragCoord.xy / frame.size, 0.0);
    return IS_LIGHT ? displayed(result.rgb) : result.rrr;
#else
    // The scene has nothing for this effect to work on.
    return vec3(0.0);
#endif
}

void main() {
    ivec2 pixel = shown_pixel();
    vec3 shown = show(read_surface(pixel, read_normal(pixel)));
    color = vec4(is_background(pixel) || is_gap(pixel) ? frame.background : shown, 1.0);
}
