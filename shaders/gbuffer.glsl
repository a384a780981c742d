// Reads the G-buffer: fetches the normal's code, decodes it, and gathers the rest of the surface.

#include "frame.glsl"
#include "codec.glsl"

#if UINT_TARGET
layout(binding = NORMAL_TARGET) uniform usampler2D normal_target;
#else
layout(binding = NORMAL_TARGET) uniform sampler2D normal_target;
#endif

// Codes must not be filtered: the average of two codes need not lie between their normals.
vec4 fetch_normal_code(ivec2 pixel) {
#if FAULT_BILINEAR
    // FAULT: a linear sampler at the pixel's corner averages four codes.
    return textureLod(normal_target, vec2(pixel) / vec2(textureSize(normal_target, 0)), 0.0);
#elif UINT_TARGET
    return from_word(texelFetch(normal_target, pixel, 0).r);
#elif FAULT_SRGB_READ
    vec4 texel = texelFetch(normal_target, pixel, 0);
    // FAULT: what a sampler does to an sRGB view. It is spelt out, as most formats have no such view.
    return vec4(srgb_to_linear(texel.rgb), texel.a);
#else
    return texelFetch(normal_target, pixel, 0);
#endif
}

#if DEPTH_TARGET
layout(binding = COLOR_TARGET) uniform sampler2D color_target;
layout(binding = DEPTH_TARGET) uniform sampler2D depth_target;
#if MATERIAL_TARGET
layout(binding = MATERIAL_TARGET) uniform sampler2D material_target;
#endif
#if EMISSION_TARGET
layout(binding = EMISSION_TARGET) uniform sampler2D emission_target;
#endif

struct Surface {
    ivec2 pixel;
    vec3 normal_ws;
    vec3 position_vs;
    vec3 base_color;
    float roughness;
    float metallic;
};

float read_depth(ivec2 pixel) {
    return texelFetch(depth_target, pixel, 0).r;
}

bool is_background(ivec2 pixel) {
    return read_depth(pixel) == 0.0;
}

vec3 position_from_depth(ivec2 pixel) {
    return view_position(vec2(pixel) + 0.5, read_depth(pixel));
}

// In world space, whichever space it is stored in.
vec3 read_normal(ivec2 pixel) {
    return stored_to_world(decode_normal(fetch_normal_code(pixel)), vec2(pixel) + 0.5);
}

Surface read_surface(ivec2 pixel, vec3 normal_ws) {
    vec4 color = texelFetch(color_target, pixel, 0);
#if FREE_CHANNELS == 0
    vec2 material = texelFetch(material_target, pixel, 0).rg;
#elif FREE_CHANNELS == 1
    vec2 material = vec2(color.a, texelFetch(normal_target, pixel, 0).a);
#else
    vec2 material = texelFetch(normal_target, pixel, 0).ba;
#endif
    return Surface(pixel, normal_ws, position_from_depth(pixel), color.rgb, material.x, material.y);
}

vec3 toward_eye(Surface surface) {
    return view_to_world(normalize(-surface.position_vs));
}

// How much it reflects head on. For anything but a metal that is about 4%.
vec3 f0_of(Surface surface) {
    return mix(vec3(0.04), surface.base_color, surface.metallic);
}

// How much it reflects at an angle with this cosine (Schlick 1994).
vec3 fresnel(vec3 f0, float cosine) {
    float grazing = clamp(1.0 - cosine, 0.0, 1.0);
    return mix(f0, vec3(1.0), grazing * (grazing * grazing) * (grazing * grazing));
}
#endif
