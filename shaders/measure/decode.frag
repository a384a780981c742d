// Reads the normal target back into directions, as the lighting pass would.

#include "common.glsl"
#include CODEC
#include "storage/read.glsl"

layout(location = 0) out vec4 normal;

void main() {
    normal = vec4(decode_normal(read_normal_target(ivec2(gl_FragCoord.xy))), 1.0);
}
