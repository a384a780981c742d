#version 450

// How much of the sun each pixel sees, by percentage-closer filtering of the shadow map (Reeves et al. 1987).

#include "gbuffer.glsl"

layout(binding = SHADOW_MAP) uniform sampler2D shadow_map;
layout(binding = SHADOW) uniform Shadow {
    // To the map's texels in x and y, and its depth in z.
    mat4 view_to_map;
    // The width of a texel in the world, and the same distance as a depth.
    float texel_size;
    float texel_depth;
} shadow;
layout(location = 0) out float sunlit;

// Four texels, by columns from the top left. Each is 1 if nothing in it is nearer to the sun than `depth`.
vec4 lit_around(vec2 corner, float depth) {
    return step(textureGather(shadow_map, corner / vec2(textureSize(shadow_map, 0))).wxzy, vec4(depth));
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 normal = read_normal(pixel);
    float facing = dot(normal, frame.to_light_ws);
    if (facing <= 0.0) {
        discard;
    }

    // A sloping surface would shadow itself, which is called acne. So the point is lifted off the surface, by
    // as much as that rises within the filter (Holbert 2011, "Saying Goodbye to Shadow Acne").
    float lift = shadow.texel_size * (0.3 + 3.0 * sqrt(max(1.0 - facing * facing, 0.0)));
    vec3 place = (shadow.view_to_map * vec4(position_from_depth(pixel) + lift * world_to_view(normal), 1.0)).xyz;
    float depth = place.z + 0.5 * shadow.texel_depth;

    // A box of three texels covers parts of four by four.
    vec2 corner = floor(place.xy + 0.5);
    vec2 part = place.xy + 0.5 - corner;
    vec4 across = vec4(1.0 - part.x, 1.0, 1.0, part.x);
    vec4 down = vec4(1.0 - part.y, 1.0, 1.0, part.y);
    float sum = dot(lit_around(corner + vec2(-1.0, -1.0), depth), across.xxyy * down.xyxy);
    sum += dot(lit_around(corner + vec2(1.0, -1.0), depth), across.zzww * down.xyxy);
    sum += dot(lit_around(corner + vec2(-1.0, 1.0), depth), across.xxyy * down.zwzw);
    sum += dot(lit_around(corner + vec2(1.0, 1.0), depth), across.zzww * down.zwzw);
    // Nothing outside the map casts a shadow.
    bool is_in_map = corner == clamp(corner, vec2(2.0), vec2(textureSize(shadow_map, 0) - 2));
    sunlit = is_in_map ? sum / 9.0 : 1.0;
}
