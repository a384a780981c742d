// acos(a . b) reads up to 0.03 degrees for equal vectors, far above the error of a 16-bit format.
float degrees_between(vec3 a, vec3 b) {
    bool points_somewhere = dot(b, b) > 0.0 && !isinf(dot(b, b));
    return points_somewhere ? degrees(atan(length(cross(a, b)), dot(a, b))) : 180.0;
}

// A scale that starts above zero is logarithmic.
float place_on_scale(float angle) {
    float low = frame.error_low_deg;
    float high = frame.error_high_deg;
    return low > 0.0 ? log(max(angle, low) / low) / log(high / low) : angle / high;
}

vec3 show(Surface surface) {
    float angle = degrees_between(attribute_of(surface).xyz, surface.normal_ws);
    float stop = clamp(place_on_scale(angle), 0.0, 1.0) * float(COLOR_STOPS - 1);
    int below = min(int(stop), COLOR_STOPS - 2);
    return mix(frame.error_colors[below], frame.error_colors[below + 1], stop - float(below)).rgb;
}
