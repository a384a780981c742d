// A tangent frame in 8 bytes: each component in one signed byte, as two R8G8B8A8_SNORM attributes.
// The encoder is octalab::codec::vertex::snorm8.

// Rounding changes the lengths too, so both vectors are normalised. The tangent's w is its sign.
void decode_frame(vec4 packed_normal, vec4 packed_tangent, out vec3 normal, out vec4 tangent) {
    normal = normalize(packed_normal.xyz);
    tangent = vec4(normalize(packed_tangent.xyz), packed_tangent.w);
}
