vec3 show(Surface surface) {
    return linear_to_srgb(surface.base_color);
}
