// Octahedron to square. The upper half drops onto the diamond |x| + |y| <= 1.
// The lower half is mirrored in the diamond's edges, out into the corners.
vec2 fold(vec3 p) {
    return p.z >= 0.0 ? p.xy : (1.0 - abs(p.yx)) * sgn(p.xy);
}

// Square to octahedron. Outside the diamond z comes out negative, and the mirroring is undone.
vec3 unfold(vec2 e) {
    float z = 1.0 - abs(e.x) - abs(e.y);
    vec2 xy = z >= 0.0 ? e : (1.0 - abs(e.yx)) * sgn(e);
    return vec3(xy, z);
}
