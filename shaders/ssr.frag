#version 450

// Screen-space reflections. Each mirror ray is followed across the depth buffer (McGuire and Mara 2014, "Efficient
// GPU Screen-Space Ray Tracing"), and the light where it hits takes the place of the environment's reflection.

#include "gbuffer.glsl"
#include "noise.glsl"
#include "display.glsl"

layout(binding = LIGHT) uniform sampler2D light_target;
#if ENVIRONMENT_REFLECTION
// The part of that light which is the environment's reflection.
layout(binding = ENVIRONMENT_REFLECTION) uniform sampler2D environment_reflection;
#endif
layout(location = 0) out vec4 color;

const int STEPS = 24;
const int REFINEMENTS = 4;
// Rougher surfaces keep the environment's blurred reflection.
const float MAX_ROUGHNESS = 0.4;
// The depth buffer holds only the front of things. They are taken to be this thick, as a share of their distance.
const float THICKNESS = 0.08;

vec3 mirror_normal(ivec2 pixel) {
#if FAULT_SSR_WRONG_DECODER
    // FAULT: this pass was written for a target that holds x, y and z, and has not learnt of the encoding.
    return stored_to_world(normalize(from_target(fetch_normal_code(pixel)).xyz), vec2(pixel) + 0.5);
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

// A faulty decoder's NaN must not lead outside the target.
ivec2 pixel_under(vec3 point) {
    return clamp(ivec2(point.xy), ivec2(0), ivec2(frame.size) - 1);
}

float depth_under(vec3 point) {
    return read_depth(pixel_under(point));
}

// How far along the path the ray first goes behind the depth buffer, or 0. A greater depth is nearer to the camera.
float first_hit(vec3 start, vec3 path, int steps, float noise) {
    float before = min(1.5 / length(path.xy), 1.0);
    float after = 0.0;
    // The steps grow, since near things need the most care.
    for (int taken = 1; taken <= steps && after == 0.0; taken++) {
        float share = min((float(taken) - 0.99 * noise) / float(STEPS - 1), 1.0);
        float next = max(share * share, before);
        vec3 point = start + next * path;
        float scene = depth_under(point);
        bool is_hit = scene > 1.001 * point.z && scene < (1.0 + THICKNESS) * max(point.z, start.z + before * path.z);
        after = is_hit ? next : 0.0;
        before = is_hit ? before : next;
    }
    for (int halved = 0; halved < REFINEMENTS && after > 0.0; halved++) {
        float middle = 0.5 * (before + after);
        vec3 point = start + middle * path;
        bool is_behind = depth_under(point) > point.z;
        after = is_behind ? middle : after;
        before = is_behind ? before : middle;
    }
    return after;
}

// The light that the ray finds, and in alpha how much it can be trusted.
vec4 trace(Surface surface, vec3 ray, float noise) {
    vec3 start = vec3(gl_FragCoord.xy, read_depth(surface.pixel));
    vec3 path = path_of(start, ray);
    float found = first_hit(start, path, surface.roughness < MAX_ROUGHNESS ? STEPS : 0, noise);
    if (!(found > 0.0)) {
        return vec4(0.0);
    }
    // The reflection fades where it is about to fail, so that it has no hard border.
    vec3 hit = start + found * path;
    vec2 to_edge = min(hit.xy, frame.size - hit.xy) / frame.size.y;
    float behind = depth_under(hit) / max(hit.z, 1e-20) - 1.0;
    float confidence = smoothstep(0.0, 0.06, min(to_edge.x, to_edge.y));
    confidence *= 1.0 - smoothstep(0.5 * MAX_ROUGHNESS, MAX_ROUGHNESS, surface.roughness);
    confidence *= 1.0 - smoothstep(THICKNESS, 2.0 * THICKNESS, behind);
    // Well behind the surface, the ray has hit a side that the camera cannot see. That is mostly a dark underside.
    float is_seen = 1.0 - smoothstep(0.2 * THICKNESS, 0.8 * THICKNESS, behind);
    return confidence * vec4(is_seen * texelFetch(light_target, pixel_under(hit), 0).rgb, 1.0);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    Surface surface = read_surface(pixel, mirror_normal(pixel));
    vec3 normal = world_to_view(surface.normal_ws);
    vec3 from_eye = normalize(surface.position_vs);
    float noise = interleaved_gradient_noise(gl_FragCoord.xy, frame.noise_phase);
#if TAA
    // Each frame takes another microfacet, and their average is a blurred reflection.
    vec2 tilt = direction_of_turn(noise) * interleaved_gradient_noise(gl_FragCoord.yx, 7.0 * frame.noise_phase);
    normal = normalize(normal + surface.roughness * surface.roughness * vec3(tilt, 0.0));
#endif
    vec4 mirrored = trace(surface, reflect(from_eye, normal), noise);

    // Paint mirrors only a few percent, so the contrast stretch also brightens what a dark surface mirrors.
    float paleness = max(surface.metallic, max(surface.base_color.r, max(surface.base_color.g, surface.base_color.b)));
    float gain = mix(0.5 + 0.5 * frame.stretch_factor, 1.0, paleness);
    vec3 strength = min(gain * fresnel(f0_of(surface), -dot(normal, from_eye)), 1.0);
    vec3 light = texelFetch(light_target, pixel, 0).rgb;
#if ENVIRONMENT_REFLECTION
    light -= mirrored.a * texelFetch(environment_reflection, pixel, 0).rgb;
#endif
#if VIEW_SSR
    color = mirrored;
#else
    color = vec4(storable(light + strength * mirrored.rgb), 1.0);
#endif
}
