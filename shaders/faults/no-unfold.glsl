// FAULT: z is right, but x and y are left mirrored out in the corners of the square.
vec3 unfold(vec2 e) {
    float z = 1.0 - abs(e.x) - abs(e.y);
    return vec3(e, z);
}
