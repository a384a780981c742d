// Draws one property of the surface into a float target, for the instruments.
// Alpha is 1 wherever there is geometry, unless the property has four components.

#include "common.glsl"
#include "frame.glsl"
#include "surface.glsl"
#include CODEC

layout(location = 0) out vec4 value;

vec4 reference_normal() {
    return vec4(surface_normal(), 1.0);
}

vec4 encoded_normal() {
    return encode_normal(world_to_stored(surface_normal()));
}

vec4 geometric_normal() {
    return vec4(on_visible_side(normalize(normal_ws)), 1.0);
}

vec4 tangent_and_sign() {
    return tangent_ws;
}

vec4 bitangent_in_use() {
    return vec4(bitangent(normal_ws, tangent_ws), 1.0);
}

vec4 texture_coordinates() {
    return vec4(uv.x, 1.0 - uv.y, 0.0, 1.0);
}

void main() {
    value = ATTRIBUTE();
}
