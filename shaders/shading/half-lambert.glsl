// Valve's half-Lambert wraps the light all the way round, so every normal's error shows.
vec3 shade(Surface surface) {
    float wrapped = 0.5 * dot(surface.normal_ws, frame.to_light_ws) + 0.5;
    return surface.base_color * wrapped * wrapped;
}
