#version 450

// The geometry pass: encodes the normal and fills the G-buffer.

#include "surface.glsl"
#include "material.glsl"
#include "codec.glsl"

layout(location = 0) out TEXEL normal_texel;
layout(location = 1) out vec4 color_texel;
#if FREE_CHANNELS == 0
layout(location = 2) out vec2 material_texel;
#endif
#if EMISSION_TARGET
layout(location = FREE_CHANNELS == 0 ? 3 : 2) out vec4 emission_texel;
#endif

void main() {
    vec3 normal = world_to_stored(surface_normal(), gl_FragCoord.xy);
    normal_texel = quantise(encode_normal(normal), frame.noise_phase);
    color_texel = vec4(surface_color().rgb, 1.0);
    vec2 material = roughness_and_metallic();
#if FREE_CHANNELS == 0
    material_texel = material;
#elif FREE_CHANNELS == 1
    color_texel.a = material.x;
    normal_texel.a = material.y;
#else
    normal_texel.ba = material;
#endif
#if EMISSION_TARGET
    emission_texel = emission_and_occlusion();
#endif
#if ALPHA_MASK
    cut_out();
#endif
}
