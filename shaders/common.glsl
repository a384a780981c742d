const float PI = 3.14159265358979;

// Like sign(), but +1 for 0. The fold must send a point on an axis to one side or the other.
vec2 sgn(vec2 v) {
    return vec2(v.x >= 0.0 ? 1.0 : -1.0, v.y >= 0.0 ? 1.0 : -1.0);
}

// Scales a direction until |x| + |y| + |z| = 1.
vec3 onto_octahedron(vec3 n) {
    return n / (abs(n.x) + abs(n.y) + abs(n.z));
}

// A decoder's last step. Lighting takes it for granted.
vec3 unit_length(vec3 v) {
    return normalize(v);
}

// The squared distance from n to v's direction. Dot products are too coarse to rank 16-bit codes.
float miss(vec3 n, vec3 v) {
    vec3 gap = normalize(v) - n;
    return dot(gap, gap);
}

// IEC 61966-2-1.
vec3 srgb_to_linear(vec3 c) {
    return mix(c / 12.92, pow((c + 0.055) / 1.055, vec3(2.4)), greaterThan(c, vec3(0.04045)));
}

// IEC 61966-2-1.
vec3 linear_to_srgb(vec3 c) {
    return mix(c * 12.92, 1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, greaterThan(c, vec3(0.0031308)));
}
