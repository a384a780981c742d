// Diffuse light and image-based GGX reflections.

#include "environment.glsl"

vec3 shade(Surface surface, float half_lambert) {
    vec3 n = surface.normal_ws;
    vec3 v = toward_eye(surface);
    vec2 table = reflectance(clamp(dot(n, v), 0.0, 1.0), surface.roughness);
    vec3 f0 = mix(vec3(0.04), surface.base_color, surface.metallic);

    // Light that bounces between microfacets is put back, so that white loses none
    // (Fdez-Aguera 2019, "A Multiple-Scattering Microfacet Model for Real-Time Image-based Lighting").
    vec3 once = f0 * table.x + table.y;
    vec3 bounces_on = (f0 + (1.0 - f0) / 21.0) * (1.0 - table.x - table.y);
    vec3 reflected = once / (1.0 - bounces_on);
    vec3 specular = reflected * radiance(reflect(-v, n), surface.roughness);

    vec3 albedo = surface.base_color * (1.0 - surface.metallic) * (1.0 - reflected);
#if KEY_LIGHT
    vec3 diffuse = albedo * half_lambert;
#else
    vec3 diffuse = albedo * radiance(n, 1.0);
#endif
    // A glossy surface magnifies its own errors, so only matt ones are stretched.
    vec3 light = (surface.roughness >= 0.5 ? stretched(diffuse) : diffuse) + specular;
    return WITH_EMISSION(OCCLUDED(light));
}
