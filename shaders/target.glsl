// The normal target's format: its remap, and the values that it can hold. Each codec's file has
// these for its own default format, and gives way to this.

#include "noise.glsl"

#define CUSTOM_TARGET

#if UNSIGNED_TARGET
// The target holds nothing below 0, so signed values are remapped on the way in and out.
vec4 to_target(vec4 e) {
#if FAULT_CLAMPED_WRITE
    // FAULT: this would do for SNORM, but a UNORM target clamps what is negative to 0.
    return e;
#else
    return 0.5 * e + 0.5;
#endif
}
#else
// SNORM and 16-bit float targets hold signed values as they are.
vec4 to_target(vec4 e) {
    return e;
}
#endif

vec4 from_target(vec4 texel) {
#if FAULT_DOUBLE_REMAP
#if UNSIGNED_TARGET
    vec4 e = 2.0 * texel - 1.0;
#else
    vec4 e = texel;
#endif
    // FAULT: e is signed already.
    return 2.0 * e - 1.0;
#elif FAULT_MISSING_REMAP || FAULT_CLAMPED_WRITE
    // FAULT: the sample runs from 0 to 1, and the decoder expects -1 to 1.
    return texel;
#elif UNSIGNED_TARGET
    return 2.0 * texel - 1.0;
#else
    return texel;
#endif
}

// The steps between the signed values 0 and 1. A float has no fewer.
const float CODES_PER_UNIT = TARGET_CODES_PER_UNIT;

#if FLOAT_TARGET
// The gap between 16-bit floats near v: 2^exponent / 2^10, with an exponent of at least -14.
float half_spacing(float v) {
    return uintBitsToFloat(floatBitsToUint(max(abs(v), 1.0 / 16384.0)) & 0x7F800000u) / 1024.0;
}

// The storable values on either side of e: those below in xy, those above in zw.
vec4 codes_around(vec2 e) {
    vec2 spacing = vec2(half_spacing(e.x), half_spacing(e.y));
    vec2 below = floor(e / spacing);
    return clamp(vec4(below * spacing, (below + 1.0) * spacing), vec4(-1.0), vec4(1.0));
}
#else
// The code that stands for 1 in each channel.
const vec4 CODE_MAX = vec4(TARGET_CODE_MAX);

// The storable values on either side of e: those below in xy, those above in zw.
vec4 codes_around(vec2 e) {
    vec2 below = floor((e + 1.0) * CODES_PER_UNIT);
    return clamp(vec4(below, below + 1.0) / CODES_PER_UNIT - 1.0, vec4(-1.0), vec4(1.0));
}
#endif

#if UINT_TARGET
// Between the codec and the target a word travels as two floats of 16 bits each, which is exact.
vec4 from_word(uint word) {
    return vec4(word & 0xFFFFu, word >> 16, 0.0, 0.0);
}

uvec4 to_word(vec4 halves) {
    return uvec4(uint(halves.x) | uint(halves.y) << 16, 0, 0, 0);
}

#define TEXEL uvec4

uvec4 quantise(vec4 halves, float noise_phase) {
    return to_word(halves);
}
#else
#define TEXEL vec4

// Vulkan lets a device store either neighbouring code. A value on the grid leaves it no choice.
vec4 quantise(vec4 texel, float noise_phase) {
#if ROUNDING_DITHER
    // Just under half a step either way, so that a value on the grid stays there.
    float noise = 0.99 * (interleaved_gradient_noise(gl_FragCoord.xy, noise_phase) - 0.5);
    // |x| and |y| move opposite ways, along the diagonal of an octahedral cell that is shorter on the sphere.
    texel += noise * sign(from_target(texel)) * vec4(1.0, -1.0, 1.0, 1.0) / CODE_MAX;
#endif
#if FAULT_TRUNCATE
    // FAULT: floor, as in a cast to an unsigned integer, where rounding is needed.
    return floor(texel * CODE_MAX) / CODE_MAX;
#elif ROUNDING_DEVICE
    // This mode leaves it the choice.
    return texel;
#elif FLOAT_TARGET
    vec4 spacing = vec4(half_spacing(texel.x), half_spacing(texel.y), half_spacing(texel.z), half_spacing(texel.w));
#if UNSIGNED_TARGET
    // The floats of R11G11B10 have 4, 4 and 5 bits fewer.
    spacing *= vec4(16.0, 16.0, 32.0, 1.0);
#endif
#if ROUNDING_TOWARD_ZERO
    return trunc(texel / spacing) * spacing;
#else
    return roundEven(texel / spacing) * spacing;
#endif
#else
    return roundEven(texel * CODE_MAX) / CODE_MAX;
#endif
}
#endif
