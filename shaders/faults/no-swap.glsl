// FAULT: e.xy stands where e.yx should.
vec3 unfold(vec2 e) {
    float z = 1.0 - abs(e.x) - abs(e.y);
    vec2 xy = z >= 0.0 ? e : (1.0 - abs(e.xy)) * sgn(e);
    return vec3(xy, z);
}
