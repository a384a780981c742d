// FAULT: the second assignment reads the x that the first has just overwritten.
vec3 unfold(vec2 e) {
    float z = 1.0 - abs(e.x) - abs(e.y);
    if (z < 0.0) {
        e.x = (1.0 - abs(e.y)) * sgn(e).x;
        e.y = (1.0 - abs(e.x)) * sgn(e).y;
    }
    return vec3(e, z);
}
