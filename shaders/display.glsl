// From linear light to the colour on the screen.

#include "frame.glsl"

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

// For a target of 16-bit floats. Later passes would spread one pixel's NaN or infinity to others.
vec3 storable(vec3 light) {
    return mix(clamp(light, 0.0, 30000.0), vec3(0.0), isnan(light));
}

// Still linear, but from 0 to 1.
vec3 exposed(vec3 light) {
    light *= frame.exposure;
#if SHADING_STUDIO || SCENE_LIGHTS
    light = tone_mapped(light);
#endif
    return clamp(light, 0.0, 1.0);
}

// There is no dither, which would hide the steps that the normals made.
vec3 displayed(vec3 light) {
    return linear_to_srgb(exposed(light));
}
