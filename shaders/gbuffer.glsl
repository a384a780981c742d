#include "common.glsl"
#include "frame.glsl"
#include CODEC
#include "storage/read.glsl"

layout(binding = 2) uniform sampler2D color_target;
layout(binding = 3) uniform sampler2D depth_target;
#if MATERIAL_TARGET
layout(binding = 4) uniform sampler2D material_target;
#endif
#if ATTRIBUTE_TARGET
layout(binding = 5) uniform sampler2D attribute_target;
#endif

struct Surface {
    ivec2 pixel;
    vec3 normal_ws;
    vec3 position_vs;
    vec3 base_color;
    float roughness;
    float metallic;
};

// Depth is reversed: 1 at the near plane, and 0 at infinity, where nothing was drawn.
bool is_background(ivec2 pixel) {
    return texelFetch(depth_target, pixel, 0).r == 0.0;
}

vec3 position_from_depth(ivec2 pixel) {
    vec2 xy = 2.0 * (vec2(pixel) + 0.5) / frame.size - 1.0;
    vec4 position = frame.clip_to_view * vec4(xy, texelFetch(depth_target, pixel, 0).r, 1.0);
    return position.xyz / position.w;
}

vec3 toward_eye(Surface surface) {
    return normalize(-surface.position_vs) * mat3(frame.world_to_view);
}

Surface read_surface(ivec2 pixel) {
    vec4 normal_texel = texelFetch(normal_target, pixel, 0);
    vec4 color_texel = texelFetch(color_target, pixel, 0);
#if MATERIAL_TARGET
    vec4 material_texel = texelFetch(material_target, pixel, 0);
#endif
    vec3 normal_ws = stored_to_world(decode_normal(read_normal_target(pixel)));
    return Surface(pixel, normal_ws, position_from_depth(pixel), color_texel.rgb, ROUGHNESS, METALLIC);
}

// What an instrument's own pass drew for this pixel.
vec4 attribute_of(Surface surface) {
    return texelFetch(attribute_target, surface.pixel, 0);
}

// Linear light as the screen shows it. The stretch comes before any rounding, so it can only
// magnify steps that the normals made. There is no dither, which would hide them.
vec3 for_display(vec3 light) {
    vec3 stretched = frame.stretch_pivot + frame.stretch_factor * (light - frame.stretch_pivot);
    return linear_to_srgb(clamp(stretched, 0.0, 1.0));
}
