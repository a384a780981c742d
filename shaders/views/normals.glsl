// The decoded normal in world space, with -1 to 1 shown as black to white.
vec3 show(Surface surface) {
    return 0.5 * surface.normal_ws + 0.5;
}
