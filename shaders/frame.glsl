// What one side of a frame needs to know. Its twin is FrameUniform in src/render/uniforms.rs.
layout(binding = 0) uniform Frame {
    mat4 world_to_view;
    mat4 clip_to_view;
    vec4 error_colors[COLOR_STOPS];
    vec3 to_light_ws;
    float focus_distance;
    vec3 background;
    float stretch_factor;
    vec2 size;
    ivec2 pixel_shift;
    float stretch_pivot;
    float error_low_deg;
    float error_high_deg;
} frame;

// The space in which normals are encoded.
vec3 world_to_stored(vec3 n) {
#if VIEW_SPACE
    return mat3(frame.world_to_view) * n;
#else
    return n;
#endif
}

vec3 stored_to_world(vec3 n) {
#if VIEW_SPACE
    return n * mat3(frame.world_to_view);
#else
    return n;
#endif
}
