#include "storage/signed.glsl"

// The gap between 16-bit floats near v: 2^exponent / 2^10, with an exponent of at least -14.
vec4 half_spacing(vec4 v) {
    uvec4 exponent_bits = floatBitsToUint(max(abs(v), exp2(-14.0))) & 0x7F800000u;
    return uintBitsToFloat(exponent_bits) / 1024.0;
}

// Vulkan lets a device truncate to a 16-bit float. A value that fits leaves it no choice.
vec4 snap_to_grid(vec4 texel) {
    vec4 spacing = half_spacing(texel);
    return roundEven(texel / spacing) * spacing;
}

// The storable values on either side of e: those below in xy, those above in zw.
vec4 codes_around(vec2 e) {
    vec4 spacing = half_spacing(e.xyxy);
    return clamp((floor(e.xyxy / spacing) + vec4(0.0, 0.0, 1.0, 1.0)) * spacing, -1.0, 1.0);
}
