// What every pass knows of the frame.

#include "ray_space.glsl"

// Its twin is FrameUniform in src/render/resources/uniforms.rs.
layout(binding = 0) uniform Frame {
    mat4 world_to_view;
    vec4 error_colors[17];
    // A scale and an offset, from a place in the picture to the x and y of its ray at z = -1.
    vec4 place_to_ray;
    vec3 to_light_ws;
    float focus_distance;
    vec3 background;
    float stretch_factor;
    vec3 sun;
    float near;
    vec3 ambient;
    // From 0 to 1. It differs in each frame that TAA averages.
    float noise_phase;
    vec2 size;
    float stretch_pivot;
    float error_low_deg;
    float error_high_deg;
    float exposure;
} frame;

const float PI = 3.14159265358979;

// From a place in the picture, in pixels. TAA's jitter is taken into account.
vec3 view_ray(vec2 place) {
    return vec3(place * frame.place_to_ray.xy + frame.place_to_ray.zw, -1.0);
}

// Depth is reversed: 1 at the near plane, and 0 at infinity, where nothing was drawn.
vec3 view_position(vec2 place, float depth) {
    return view_ray(place) * (frame.near / depth);
}

vec3 world_to_view(vec3 direction) {
    return mat3(frame.world_to_view) * direction;
}

vec3 view_to_world(vec3 direction) {
    return direction * mat3(frame.world_to_view);
}

// Into the space in which normals are encoded, at a place in the picture.
vec3 world_to_stored(vec3 n, vec2 place) {
#if SPACE_VIEW
    return world_to_view(n);
#elif SPACE_RAY
    return world_to_ray(n, view_to_world(-normalize(view_ray(place))));
#else
    return n;
#endif
}

vec3 stored_to_world(vec3 n, vec2 place) {
#if SPACE_VIEW
    return view_to_world(n);
#elif SPACE_RAY
    return ray_to_world(n, view_to_world(-normalize(view_ray(place))));
#else
    return n;
#endif
}

// IEC 61966-2-1.
vec3 srgb_to_linear(vec3 c) {
    return mix(c / 12.92, pow((c + 0.055) / 1.055, vec3(2.4)), greaterThan(c, vec3(0.04045)));
}

// IEC 61966-2-1.
vec3 linear_to_srgb(vec3 c) {
    return mix(c * 12.92, 1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, greaterThan(c, vec3(0.0031308)));
}
