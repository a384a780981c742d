// Near is white, and the point that the camera orbits is mid grey.
vec3 show(Surface surface) {
    return vec3(frame.focus_distance / (frame.focus_distance - surface.position_vs.z));
}
