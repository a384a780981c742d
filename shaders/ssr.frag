#version 450

// Screen-space reflections, in two steps. The first follows each mirror ray across the depth buffer (McGuire and
// Mara 2014, "Efficient GPU Screen-Space Ray Tracing"). The second puts what it hit in place of the environment.

#include "gbuffer.glsl"
#include "noise.glsl"

layout(location = 0) out vec4 color;

#if LIGHT
layout(binding = LIGHT) uniform sampler2D light_target;

const int STEPS = 20;
const int REFINEMENTS = 4;
// Rougher surfaces keep the environment's blurred reflection.
const float MAX_ROUGHNESS = 0.4;
// The depth buffer holds only the front of things. They are taken to be this thick, as a share of their distance.
const float THICKNESS = 0.06;

vec3 mirror_normal(ivec2 pixel) {
#if FAULT_SSR_WRONG_DECODER
    // FAULT: this pass was written for a target that holds x, y and z, and has not learnt of the encoding.
    return stored_to_world(normalize(from_target(fetch_normal_code(pixel)).xyz));
#else
    return read_normal(pixel);
#endif
}

// A straight line stays straight in pixels and depth. This is that line, as far as the screen and the depth go.
vec3 path_of(vec3 start, vec3 ray) {
    vec3 along = vec3((ray.xy + view_ray(start.xy).xy * ray.z) / frame.place_to_ray.xy, start.z * ray.z);
    vec3 end = mix(vec3(0.5, 0.5, 0.0), vec3(frame.size - 0.5, 1.0), greaterThan(along, vec3(0.0)));
    vec3 room = abs(end - start) / max(abs(along), 1e-20);
    return along * min(room.x, min(room.y, room.z));
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    Surface surface = read_surface(pixel, mirror_normal(pixel));
    if (surface.roughness >= MAX_ROUGHNESS) {
        discard;
    }
    float noise = interleaved_gradient_noise(gl_FragCoord.xy, frame.noise_phase);
    vec3 normal = world_to_view(surface.normal_ws);
#if TAA
    // Each frame takes another microfacet, and their average is a blurred reflection.
    vec2 tilt = direction_of_turn(noise) * interleaved_gradient_noise(gl_FragCoord.yx, 7.0 * frame.noise_phase);
    normal = normalize(normal + surface.roughness * surface.roughness * vec3(tilt, 0.0));
#else
    noise = 0.5;
#endif
    vec3 ray = reflect(normalize(surface.position_vs), normal);
    vec3 start = vec3(gl_FragCoord.xy, read_depth(pixel));
    vec3 path = path_of(start, ray);

    // The steps grow, since near things need the most care. A greater depth is nearer to the camera.
    float before = min(1.5 / length(path.xy), 1.0);
    float after = 0.0;
    for (int taken = 1; taken <= STEPS && after == 0.0; taken++) {
        float share = (float(taken) - 0.99 * noise) / float(STEPS);
        float next = max(share * share, before);
        vec3 point = start + next * path;
        float scene = read_depth(ivec2(point.xy));
        bool is_hit = scene > 1.001 * point.z && scene < (1.0 + THICKNESS) * max(point.z, start.z + before * path.z);
        after = is_hit ? next : 0.0;
        before = is_hit ? before : next;
    }
    if (after == 0.0) {
        discard;
    }
    for (int pass = 0; pass < REFINEMENTS; pass++) {
        float middle = 0.5 * (before + after);
        vec3 point = start + middle * path;
        bool is_behind = read_depth(ivec2(point.xy)) > point.z;
        after = is_behind ? middle : after;
        before = is_behind ? before : middle;
    }

    // The reflection fades where it is about to fail, so that it has no hard border.
    vec3 hit = start + after * path;
    vec2 to_edge = min(hit.xy, frame.size - hit.xy) / frame.size.y;
    float confidence = smoothstep(0.0, 0.06, min(to_edge.x, to_edge.y));
    confidence *= 1.0 - smoothstep(0.5 * MAX_ROUGHNESS, MAX_ROUGHNESS, surface.roughness);
    confidence *= 1.0 - smoothstep(THICKNESS, 2.0 * THICKNESS, read_depth(ivec2(hit.xy)) / hit.z - 1.0);
    if (!(confidence > 0.0)) {
        discard;
    }
    color = confidence * vec4(texelFetch(light_target, ivec2(hit.xy), 0).rgb, 1.0);
}
#else
#include "environment.glsl"
#include "effects.glsl"

layout(binding = REFLECTIONS) uniform sampler2D reflections;

// It is added to the light, so it takes out the environment's reflection that the lighting pass put in.
void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 found = texelFetch(reflections, pixel, 0);
    if (found.a == 0.0) {
        discard;
    }
    Surface surface = read_surface(pixel, read_normal(pixel));
    vec3 v = toward_eye(surface);
    vec3 seen = found.rgb;
#if SHADING_STUDIO
    seen -= found.a * radiance(reflect(-v, surface.normal_ws), surface.roughness) * ambient_light(surface);
#endif
#if EMISSION_TARGET
    seen *= texelFetch(emission_target, pixel, 0).a;
#endif
    vec3 added = reflectance(dot(surface.normal_ws, v), surface.roughness, f0_of(surface)) * seen;
    color = vec4(mix(added, vec3(0.0), isnan(added)), 0.0);
}
#endif
