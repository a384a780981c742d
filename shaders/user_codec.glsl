// The way into a user's codec, which src/user_codec/link.rs links in as SPIR-V.

uvec4 codec_input;
uvec4 codec_output;
int rounds_left;

// Asked in every round of the user's loops, so that none is endless.
bool may_go_on() {
    rounds_left--;
    return rounds_left >= 0;
}

// The nearest 16-bit float. Vulkan's own conversions may round either way.
vec4 to_half(const vec4 v) {
    vec4 spacing = uintBitsToFloat(floatBitsToUint(max(abs(v), 1.0 / 16384.0)) & 0x7F800000u) / 1024.0;
    vec4 infinity = uintBitsToFloat(floatBitsToUint(v) & 0x80000000u | 0x7F800000u);
    return mix(roundEven(v / spacing) * spacing, infinity, greaterThanEqual(abs(v), vec4(65520.0)));
}

vec3 to_half(const vec3 v) {
    return to_half(v.xyzz).xyz;
}

vec2 to_half(const vec2 v) {
    return to_half(v.xyyy).xy;
}

float to_half(const float v) {
    return to_half(vec4(v)).x;
}

// Keeps the functions that the linked code calls.
void stand_in() {
    codec_output = may_go_on() ? uvec4(to_half(0.0), to_half(vec3(codec_input.xyz))) + uvec4(to_half(vec2(0.0)), 0, 0) : uvec4(0);
}

// The user's encoder runs in place of this body, so Edit Shader cannot rebuild this shader.
void run_their_encoder() {
    stand_in();
}

// The user's decoder runs in place of this body, so Edit Shader cannot rebuild this shader.
void run_their_decoder() {
    stand_in();
}

#if THEIR_ENCODER
vec4 encode_normal(vec3 n) {
    codec_input = floatBitsToUint(vec4(n, 0.0));
    rounds_left = MAX_ROUNDS;
    run_their_encoder();
#if UINT_TARGET
    return rounds_left < 0 ? vec4(OUT_OF_ROUNDS) : from_word(codec_output.x);
#else
    return rounds_left < 0 ? vec4(OUT_OF_ROUNDS) : uintBitsToFloat(codec_output);
#endif
}
#endif

#if THEIR_DECODER
vec3 decode_normal(vec4 texel) {
#if UINT_TARGET
    codec_input = to_word(texel);
#else
    codec_input = floatBitsToUint(texel);
#endif
    rounds_left = MAX_ROUNDS;
    run_their_decoder();
    return rounds_left < 0 ? vec3(OUT_OF_ROUNDS) : uintBitsToFloat(codec_output.xyz);
}
#endif
