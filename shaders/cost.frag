#version 450

// Loads a value, calls one half of a codec, and stores the result. With neither, it is the empty shader.

#include "codec.glsl"

layout(binding = 0) uniform sampler2D inputs;
layout(location = 0) out vec4 value;

void main() {
    value = texelFetch(inputs, ivec2(gl_FragCoord.xy), 0);
#if ENCODE
    value = encode_normal(value.xyz);
#elif DECODE
    value.xyz = decode_normal(value);
#endif
}
