// Ray space has its +Z along the pixel's direction to the eye, so visible normals lie in or near its upper hemisphere.
// Its other axes come from the world and not from the camera, so turning the camera changes no code.

// The direction of `to_eye` on the ground. It has none where the camera looks straight up or down.
vec2 ray_bearing(vec3 to_eye) {
    vec2 level = vec2(to_eye.x, to_eye.z);
    return dot(level, level) > 1e-10 ? normalize(level) : vec2(1.0, 0.0);
}

// +Z of the world, after the shortest rotation that takes +Y to `to_eye`.
vec3 ray_x_axis(vec3 to_eye) {
    vec2 bearing = ray_bearing(to_eye);
    float drop = (1.0 - to_eye.y) * bearing.y;
    return vec3(-drop * bearing.x, -to_eye.z, 1.0 - drop * bearing.y);
}

// A world-space normal in ray space, which is what to encode. `to_eye` is the unit direction from
// the surface to the eye, in world space with Y up. The writer and every reader must use the same one.
vec3 world_to_ray(vec3 n, vec3 to_eye) {
    vec3 x_axis = ray_x_axis(to_eye);
    return vec3(dot(n, x_axis), dot(n, cross(to_eye, x_axis)), dot(n, to_eye));
}

// A decoded normal in world space.
vec3 ray_to_world(vec3 n, vec3 to_eye) {
    vec3 x_axis = ray_x_axis(to_eye);
    return n.x * x_axis + n.y * cross(to_eye, x_axis) + n.z * to_eye;
}
