// FAULT: on the octahedron, lengths run from 0.577 to 1.
vec3 unit_length(vec3 v) {
    return v;
}
