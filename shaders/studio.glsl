// Diffuse light and image-based GGX reflections, tone mapped.

#include "environment.glsl"

// Khronos PBR Neutral: colours stay as they are up to 0.76, and then ease towards white.
vec3 tone_mapped(vec3 light) {
    const float F0 = 0.04;
    const float KNEE = 0.76;
    const float DESATURATION = 0.15;
    float darkest = min(min(light.r, min(light.g, light.b)), 2.0 * F0);
    light -= darkest - darkest * darkest / (4.0 * F0);
    float peak = max(max(light.r, light.g), max(light.b, KNEE));
    float new_peak = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3(new_peak), light * new_peak / peak, 1.0 / (1.0 + DESATURATION * (peak - new_peak)));
}

vec3 shade(Surface surface) {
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
    vec3 diffuse = half_lambert(albedo, n);
#else
    vec3 diffuse = albedo * radiance(n, 1.0);
#endif
    // A glossy surface magnifies its own errors, so only matt ones are stretched.
    vec3 light = (surface.roughness >= 0.5 ? stretched(diffuse) : diffuse) + specular;
    return WITH_EMISSION(OCCLUDED(light));
}
