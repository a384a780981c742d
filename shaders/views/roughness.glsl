vec3 show(Surface surface) {
    return vec3(surface.roughness);
}
