// The geometry pass: encodes the normal and fills the G-buffer.

#include "common.glsl"
#include "frame.glsl"
#include "surface.glsl"
#include CODEC
#include "storage/write.glsl"

layout(location = 0) out vec4 normal_texel;
layout(location = 1) out vec4 color_texel;
#if MATERIAL_TARGET
layout(location = 2) out vec2 material_texel;
#endif

void main() {
    normal_texel = rounded(encode_normal(world_to_stored(surface_normal())));
    color_texel = vec4(surface_color(), 1.0);
    // These ride in the normal's free channels where it leaves any.
    ROUGHNESS = draw.roughness;
    METALLIC = draw.metallic;
}
