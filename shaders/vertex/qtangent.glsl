// A tangent frame in 8 bytes: a quaternion, as one R16G16B16A16_SNORM attribute.
// Frey and Herzeg 2011, "Spherical Skinning with Dual Quaternions and QTangents".
// The encoder is octalab::codec::vertex::qtangent.

// The rotation turns +X to the tangent and +Z to the normal. q and -q are the same rotation, which
// leaves the sign of w free to hold the tangent's. An integer has no -0, so the encoder must keep w from 0.
void decode_frame(vec4 q, out vec3 normal, out vec4 tangent) {
    vec4 squares = q * q;
    vec3 x_axis = vec3(dot(squares, vec4(1, -1, -1, 1)), 2.0 * (q.x * q.y + q.w * q.z), 2.0 * (q.x * q.z - q.w * q.y));
    vec3 z_axis = vec3(2.0 * (q.x * q.z + q.w * q.y), 2.0 * (q.y * q.z - q.w * q.x), dot(squares, vec4(-1, -1, 1, 1)));
    normal = normalize(z_axis);
    tangent = vec4(normalize(x_axis), q.w < 0.0 ? -1.0 : 1.0);
}
