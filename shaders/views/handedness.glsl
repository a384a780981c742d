// Blue where w is +1, orange where it is -1, and grey where there is no frame.
// The two hues are Okabe and Ito's, which colour-blind viewers can tell apart.
vec3 show(Surface surface) {
    float w = attribute_of(surface).w;
    vec3 hue = w > 0.0 ? vec3(0.34, 0.71, 0.91) : vec3(0.90, 0.62, 0.0);
    return mix(vec3(0.5), hue, abs(w)) * (0.75 + 0.25 * dot(surface.normal_ws, frame.to_light_ws));
}
