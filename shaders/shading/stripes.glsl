// A mirror in a room of light tubes, as car bodies are inspected. Reflection doubles the normal's
// error, and the eye finds any kink in a line. The tubes are rings about the light's direction.
vec3 shade(Surface surface) {
    vec3 ray = reflect(-toward_eye(surface), surface.normal_ws);
    float angle = atan(length(cross(ray, frame.to_light_ws)), dot(ray, frame.to_light_ws));
    // Vulkan promises cos no precision outside -pi to pi.
    float wave = -cos(mod(36.0 * angle, 2.0 * PI) - PI);
    return surface.base_color * mix(0.02, 1.0, smoothstep(-0.3, 0.7, wave));
}
