#version 450

// Draws one property of the surface into a float target, for the debug views.
// Alpha is 1 wherever there is geometry, unless the property has four components.

#include "surface.glsl"
#include "material.glsl"
#if ATTRIBUTE_ENCODED_NORMAL
#include "codec.glsl"
#endif

layout(location = 0) out vec4 value;

void main() {
#if ATTRIBUTE_REFERENCE_NORMAL || ATTRIBUTE_UNENCODED_NORMAL
    value = vec4(surface_normal(), 1.0);
#elif ATTRIBUTE_ENCODED_NORMAL
    value = encode_normal(world_to_stored(surface_normal(), gl_FragCoord.xy));
#elif ATTRIBUTE_GEOMETRIC_NORMAL
    value = vec4(on_visible_side(normalize(normal_ws)), 1.0);
#elif ATTRIBUTE_TANGENT
    value = tangent_ws;
#elif ATTRIBUTE_BITANGENT
    value = vec4(bitangent(normal_ws, tangent_ws), 1.0);
#elif ATTRIBUTE_UV
    value = vec4(uvs[0].x, 1.0 - uvs[0].y, 0.0, 1.0);
#endif
#if ALPHA_MASK
    cut_out();
#endif
}
