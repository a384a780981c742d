#version 450

// Fills the environment's tiles from a panorama, borders and all.

#include "environment.glsl"

layout(binding = PANORAMA) uniform sampler2D panorama;
layout(location = 0) out vec4 value;

const float PI = 3.14159265358979;

// Past an edge, the square goes on as that edge's mirror image. This is all that a border needs.
vec3 direction_at(vec2 e) {
    if (abs(e.x) > 1.0) {
        e = vec2(2.0 * sign(e.x) - e.x, -e.y);
    }
    if (abs(e.y) > 1.0) {
        e = vec2(-e.x, 2.0 * sign(e.y) - e.y);
    }
    float z = 1.0 - abs(e.x) - abs(e.y);
    return normalize(vec3(mirror_lower_half(e, z), z));
}

// The panorama's average over a solid angle. Its middle is +X, and its top +Y.
vec3 light_from(vec3 l, float solid_angle) {
    vec2 uv = vec2(0.5 + atan(l.z, l.x + 1e-20) / (2.0 * PI), atan(length(l.xz), l.y) / PI);
    float texels_across = sqrt(solid_angle) * float(textureSize(panorama, 0).y) / PI;
    return textureLod(panorama, uv, log2(texels_across)).rgb;
}

// Microfacet i of count about +Z, spread as GGX has them (Walter et al. 2007) along a golden-angle spiral.
vec3 microfacet(int i, int count, float alpha) {
    float fraction = (float(i) + 0.5) / float(count);
    float around = 2.0 * PI * fract(0.618034 * float(i)) - PI;
    float tangent = alpha * sqrt(fraction / (1.0 - fraction));
    return normalize(vec3(tangent * cos(around), tangent * sin(around), 1.0));
}

// Each sample reads the mip level of the solid angle that it stands for (Krivanek and Colbert 2008,
// "Real-time Shading with Filtered Importance Sampling"). At roughness 1 this is the cosine lobe.
vec3 prefiltered(vec3 n, float alpha, int count) {
    vec3 across = normalize(vec3(n.z, 0.0, 1e-20 - n.x));
    mat3 to_world = mat3(across, cross(n, across), n);
    vec4 sum = vec4(0.0);
    for (int i = 0; i < count; i++) {
        vec3 h = microfacet(i, count, alpha);
        vec3 l = 2.0 * h.z * h - vec3(0.0, 0.0, 1.0);
        float root = alpha / (dot(h.xy, h.xy) + alpha * alpha * h.z * h.z);
        float density = root * root / (4.0 * PI);
        sum += vec4(light_from(to_world * l, 2.0 / (density * float(count))), 1.0) * max(l.z, 0.0);
    }
    return sum.rgb / sum.a;
}

vec2 integrated_reflectance(float n_v, float alpha) {
    const int COUNT = 256;
    vec3 v = vec3(sqrt(1.0 - n_v * n_v), 0.0, n_v);
    vec2 sum = vec2(0.0);
    for (int i = 0; i < COUNT; i++) {
        vec3 h = microfacet(i, COUNT, alpha);
        float v_h = max(dot(v, h), 0.0);
        float n_l = max(2.0 * v_h * h.z - v.z, 0.0);
        float masking = n_l * sqrt(mix(n_v * n_v, 1.0, alpha * alpha)) + n_v * sqrt(mix(n_l * n_l, 1.0, alpha * alpha));
        float fresnel = pow(max(1.0 - v_h, 0.0), 5.0);
        sum += vec2(1.0 - fresnel, fresnel) * 2.0 * n_l * v_h / (masking * h.z);
    }
    return sum / float(COUNT);
}

void main() {
#if MIRROR
    vec3 tile = tile_at(0);
    vec2 uv = (gl_FragCoord.xy - tile.xy) / tile.z;
    value = vec4(light_from(direction_at(2.0 * uv - 1.0), 4.0 * PI / (tile.z * tile.z)), 1.0);
#else
    int index = LEVELS;
    while (index > 1 && gl_FragCoord.y < tile_at(index).y - 1.0) {
        index--;
    }
    vec3 tile = tile_at(index);
    vec2 uv = (gl_FragCoord.xy - tile.xy) / tile.z;
    float roughness = float(index) / float(LEVELS - 1);
    if (max(uv.x, uv.y) > 1.0 + 1.0 / tile.z) {
        value = vec4(0.0);
    } else if (index == LEVELS) {
        uv = clamp(uv, 0.002, 1.0);
        value = vec4(integrated_reflectance(uv.x, uv.y * uv.y), 0.0, 1.0);
    } else {
        value = vec4(prefiltered(direction_at(2.0 * uv - 1.0), roughness * roughness, 4096 / int(tile.z)), 1.0);
    }
#endif
}
