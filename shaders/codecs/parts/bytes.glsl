// Two 12-bit codes in three bytes: red and green take the low bytes, blue both high nibbles.
vec4 into_bytes(uvec2 codes) {
    uvec2 high = codes >> 8u;
    return vec4(vec3(codes & 255u, high.x | high.y << 4u) / 255.0, 0.0);
}

uvec2 from_bytes(vec4 texel) {
    uvec3 bytes = uvec3(texel.rgb * 255.0 + 0.5);
    return bytes.rg | uvec2(bytes.b & 15u, bytes.b >> 4u) << 8u;
}
