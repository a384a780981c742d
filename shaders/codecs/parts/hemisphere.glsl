// The square, turned back by 45 degrees onto the upper half of the octahedron.
vec3 upper_octahedron(vec2 e) {
    vec2 xy = 0.5 * vec2(e.x + e.y, e.x - e.y);
    return vec3(xy, 1.0 - abs(xy.x) - abs(xy.y));
}
