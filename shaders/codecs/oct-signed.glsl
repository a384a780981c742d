// Half an octahedron, turned by 45 degrees to fill the square, and a bit that says which half.
// John White 2017, "Signed Octahedron Normal Encoding".

vec4 encode_normal(vec3 n) {
    vec3 p = onto_octahedron(n);
    return to_target(vec4(p.x + p.y, p.y - p.x, p.z >= 0.0 ? 1.0 : -1.0, 0.0));
}

vec3 decode_normal(vec4 texel) {
    vec3 e = from_target(texel).xyz;
    vec2 xy = 0.5 * vec2(e.x - e.y, e.x + e.y);
    float height = 1.0 - abs(xy.x) - abs(xy.y);
    return unit_length(vec3(xy, e.z >= 0.0 ? height : -height));
}
