#version 450

// Writes a list of directions to the normal target as the geometry pass or a decal would, or reads
// them back as the lighting pass would.

#include "frame.glsl"

#if PLACES
// Where in a picture each is seen. The directions are then in world space.
layout(binding = PLACES) uniform sampler2D places;
#endif

#if WRITER
#include "codec.glsl"

layout(binding = DIRECTIONS) uniform sampler2D directions;
#if UNROUNDED || HALF_AND_HALF
layout(location = 0) out vec4 value;
#else
layout(location = 0) out TEXEL value;
#endif

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 normal = texelFetch(directions, pixel, 0).xyz;
#if PLACES
    normal = world_to_stored(normal, texelFetch(places, pixel, 0).xy);
#endif
#if UNROUNDED
    value = encode_normal(normal);
#elif HALF_AND_HALF
    value = vec4(encode_normal(normal).rgb, 0.5);
#else
    value = quantise(encode_normal(normal), 0.0);
#endif
}
#else
#include "gbuffer.glsl"

layout(location = 0) out vec4 value;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    value = vec4(decode_normal(fetch_normal_code(pixel)), 1.0);
#if PLACES
    value.xyz = stored_to_world(value.xyz, texelFetch(places, pixel, 0).xy);
#endif
}
#endif
