// FAULT: right only while the scale is uniform.
vec3 normal_to_world(vec3 normal) {
    return normalize(mat3(draw.model_to_world) * normal);
}
