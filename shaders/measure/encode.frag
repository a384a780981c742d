// Writes each of a list of directions to the normal target, as the geometry pass would.

#include "common.glsl"
#include CODEC
#include "storage/write.glsl"

layout(binding = 0) uniform sampler2D directions;
layout(location = 0) out vec4 normal_texel;

void main() {
    normal_texel = rounded(encode_normal(texelFetch(directions, ivec2(gl_FragCoord.xy), 0).xyz));
}
