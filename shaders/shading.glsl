// The lighting models. Each is a `shade` that gives linear light.

#include "effects.glsl"

// Magnifies the steps in diffuse light, before any rounding. Only the luminance changes, so the hue
// stays. The slope is the factor at the pivot, and eases off towards black and towards the
// brightest that this hue can be (Schlick's bias curve, 1994), so nothing clips.
vec3 stretched(vec3 diffuse) {
#if STRETCH
    // The weights are those of Rec. 709.
    float luminance = dot(diffuse, vec3(0.2126, 0.7152, 0.0722));
    float peak = max(diffuse.r, max(diffuse.g, diffuse.b));
    float pivot = frame.stretch_pivot;
    float factor = frame.stretch_factor;
    // The curve is t -> factor t / (1 + (factor - 1) t), where t is the fraction of the way from the
    // pivot to that end. Each side's gain is written as one fraction, to divide only once.
    float above = luminance - pivot;
    float room = luminance - pivot * peak;
    float easing = room + (factor - 1.0) * above * peak;
    vec2 gain = above > 0.0 ? vec2(pivot * easing + factor * room * above, easing * luminance)
                            : vec2(pivot, pivot - (factor - 1.0) * above);
    return diffuse * (gain.x / max(gain.y, 1e-20));
#else
    return diffuse;
#endif
}

// Occlusion dims only light that comes from all around, which half-Lambert stands in for.
#if EMISSION_TARGET
#define OCCLUDED(light) (light) * texelFetch(emission_target, surface.pixel, 0).a
#define WITH_EMISSION(light) light + texelFetch(emission_target, surface.pixel, 0).rgb
#else
#define OCCLUDED(light) light
#define WITH_EMISSION(light) light
#endif

float facing(Surface surface) {
    return max(dot(surface.normal_ws, frame.to_light_ws), 0.0);
}

vec3 diffuse_light(Surface surface, vec3 albedo, float half_lambert, bool is_stretched) {
#if SCENE_LIGHTS
    // A scene's own sun replaces half-Lambert. More of its ambient light comes from above.
    vec3 sky = ambient_light(surface) * (1.0 + 0.3 * surface.normal_ws.y);
    vec3 diffuse = albedo * (sunlight(surface) * facing(surface) + sky);
    return is_stretched ? stretched(diffuse) : diffuse;
#else
    vec3 diffuse = is_stretched ? stretched(albedo * half_lambert) : albedo * half_lambert;
#if SHADOW_MASK || AMBIENT_OCCLUSION
    // Half-Lambert is Lambert's direct light, and a rest that stands in for light from all around. A shadow
    // takes away only the first, and occlusion only the second. Neither is stretched.
    float direct_share = 0.75 * facing(surface) / max(half_lambert, 0.25);
    diffuse *= mix(ambient_light(surface), sunlight(surface), direct_share);
#endif
    return diffuse;
#endif
}

#if SHADING_HALF_LAMBERT
vec3 shade(Surface surface, float half_lambert) {
    return WITH_EMISSION(diffuse_light(surface, OCCLUDED(surface.base_color), half_lambert, true));
}

#elif SHADING_LAMBERT
vec3 shade(Surface surface, float half_lambert) {
    return WITH_EMISSION(stretched(surface.base_color * facing(surface)) * sunlight(surface));
}

#elif SHADING_STUDIO
#include "studio.glsl"

#elif SHADING_GGX
// The fraction of microfacets that face h (Walter et al. 2007). Its peak is about alpha radians wide,
// so the smoother the surface, the smaller the error of the normal that shows.
float ggx_distribution(vec3 n, vec3 h, float alpha) {
    // |n x h|^2 keeps the digits that 1 - (n . h)^2 loses at the peak.
    vec3 across = cross(n, h);
    float along = alpha * dot(n, h);
    float ratio = alpha / (dot(across, across) + along * along);
    return ratio * ratio / PI;
}

// Height-correlated Smith masking, over 4 (n . l)(n . v) (Heitz 2014).
float smith_visibility(float n_l, float n_v, float alpha) {
    float a2 = alpha * alpha;
    return 0.5 / (n_l * sqrt(mix(n_v * n_v, 1.0, a2)) + n_v * sqrt(mix(n_l * n_l, 1.0, a2)));
}

// The light's strength is pi, so that a white matt surface that faces it shows as 1.
vec3 shade(Surface surface, float half_lambert) {
    vec3 n = surface.normal_ws;
    vec3 v = toward_eye(surface);
    vec3 h = normalize(v + frame.to_light_ws);
    float n_l = facing(surface);
    float n_v = max(dot(n, v), 1e-4);
    float alpha = max(surface.roughness * surface.roughness, 1e-3);

    vec3 specular = fresnel(f0_of(surface), dot(v, h)) * ggx_distribution(n, h, alpha) * smith_visibility(n_l, n_v, alpha);
    vec3 light = stretched(n_l * surface.base_color * (1.0 - surface.metallic)) + n_l * PI * specular;
    return WITH_EMISSION(light * sunlight(surface));
}

#elif SHADING_STRIPES
// A mirror in a room of light tubes, as car bodies are inspected. Reflection doubles the normal's
// error, and the eye finds any kink in a line. The tubes are rings about the light's direction.
vec3 shade(Surface surface, float half_lambert) {
    vec3 ray = reflect(-toward_eye(surface), surface.normal_ws);
    float angle = atan(length(cross(ray, frame.to_light_ws)), dot(ray, frame.to_light_ws));
    // Vulkan promises cos no precision outside -pi to pi.
    float wave = -cos(mod(36.0 * angle, 2.0 * PI) - PI);
    return stretched(surface.base_color * mix(0.02, 1.0, smoothstep(-0.3, 0.7, wave)));
}
#endif
