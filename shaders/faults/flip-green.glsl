// FAULT: the map's y is taken the other way up from how it was baked.
vec3 with_y_up(vec3 n) {
    return vec3(n.x, -n.y * draw.green_sign, n.z);
}
