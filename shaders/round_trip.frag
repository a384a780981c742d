#version 450

// Writes a list of directions to the normal target as the geometry pass would, or reads them back
// as the lighting pass would.

#if WRITER
#include "codec.glsl"

layout(binding = DIRECTIONS) uniform sampler2D directions;
#if UNROUNDED
layout(location = 0) out vec4 value;
#else
layout(location = 0) out TEXEL value;
#endif

void main() {
    vec4 encoded = encode_normal(texelFetch(directions, ivec2(gl_FragCoord.xy), 0).xyz);
#if UNROUNDED
    value = encoded;
#else
    value = quantise(encoded, 0.0);
#endif
}
#else
#include "gbuffer.glsl"

layout(location = 0) out vec4 value;

void main() {
    value = vec4(decode_normal(fetch_normal_code(ivec2(gl_FragCoord.xy))), 1.0);
}
#endif
