// Diffuse light and image-based GGX reflections.

#include "environment.glsl"
#include "highlight.glsl"

#if KEEPS_REFLECTION
// Screen-space reflections take it out again, where they find something better.
layout(location = 1) out vec4 environment_reflection;
#endif

vec3 shade(Surface surface, float half_lambert) {
    vec3 n = surface.normal_ws;
    vec3 v = toward_eye(surface);
    vec3 reflected = reflectance(dot(n, v), surface.roughness, f0_of(surface));
    vec3 specular = reflected * radiance(reflect(-v, n), surface.roughness) * ambient_light(surface);
#if KEEPS_REFLECTION
    environment_reflection = vec4(storable(OCCLUDED(specular)), 1.0);
#endif
#if SCENE_LIGHTS
    specular += highlight(n, v, frame.to_light_ws, f0_of(surface), surface.roughness) * facing(surface) * sunlight(surface);
#endif

    // A glossy surface magnifies its own errors, so only matt ones are stretched.
    bool is_matt = surface.roughness >= 0.5;
    vec3 albedo = surface.base_color * (1.0 - surface.metallic) * (1.0 - reflected);
#if KEY_LIGHT
    vec3 diffuse = diffuse_light(surface, albedo, half_lambert, is_matt);
#else
    vec3 diffuse = albedo * radiance(n, 1.0);
    diffuse = (is_matt ? stretched(diffuse) : diffuse) * ambient_light(surface);
#endif
    return WITH_EMISSION(OCCLUDED(diffuse + specular));
}
