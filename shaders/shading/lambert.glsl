vec3 shade(Surface surface) {
    return surface.base_color * max(dot(surface.normal_ws, frame.to_light_ws), 0.0);
}
