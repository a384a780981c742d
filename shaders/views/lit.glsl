vec3 show(Surface surface) {
    return for_display(shade(surface));
}
