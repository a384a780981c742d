#version 450

// Loads a value, calls one half of a codec, and stores the result. With neither, it is the empty shader.

#include "codec.glsl"
#include "ray_space.glsl"

layout(binding = 0) uniform sampler2D inputs;
layout(location = 0) out vec4 value;

void main() {
    value = texelFetch(inputs, ivec2(gl_FragCoord.xy), 0);
#if ENCODE
#if SPACE_RAY
    // Any vector that the compiler cannot know stands in for the direction to the eye.
    value.xyz = world_to_ray(value.xyz, gl_FragCoord.xyz);
#endif
    value = encode_normal(value.xyz);
#elif DECODE
    value.xyz = decode_normal(value);
#if SPACE_RAY
    value.xyz = ray_to_world(value.xyz, gl_FragCoord.xyz);
#endif
#endif
}
