// A tangent frame in 4 bytes, as one A2B10G10R10_UNORM_PACK32 attribute: an octahedral normal in red and
// green, the tangent's angle about it in blue, and its sign in alpha.
// Jeremy Ong 2023, "Tangent Spaces and Diamond Encoding".
// The encoder is octalab::codec::vertex::oct_diamond.

vec3 from_octahedral(vec2 e) {
    float z = 1.0 - abs(e.x) - abs(e.y);
    // No UNORM code stands for 0, so sign() is safe here.
    return normalize(vec3(z >= 0.0 ? e : (1.0 - abs(e.yx)) * sign(e), z));
}

// The point that lies so far round the diamond |x| + |y| = 1, from -1 to 1. It needs no trigonometry.
vec2 from_diamond(float way_round) {
    float x = 1.0 - 2.0 * abs(way_round);
    return vec2(x, sign(way_round) * (1.0 - abs(x)));
}

// Where +X and +Y go as the nearer pole turns to n (Duff et al. 2017, "Building an Orthonormal Basis, Revisited").
mat2x3 axes_about(vec3 n) {
    float lean = n.x / (1.0 + abs(n.z));
    vec3 first = vec3(1.0 - lean * n.x, -lean * n.y, -sign(n.z) * n.x);
    return mat2x3(first, cross(n, first));
}

void decode_frame(vec4 packed_frame, out vec3 normal, out vec4 tangent) {
    vec4 e = 2.0 * packed_frame - 1.0;
    normal = from_octahedral(e.xy);
    tangent = vec4(normalize(axes_about(normal) * from_diamond(e.z)), e.w);
}
