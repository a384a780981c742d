// What the lighting pass takes from the passes before it. An effect that is off changes nothing.

#if SHADOW_MASK
layout(binding = SHADOW_MASK) uniform sampler2D shadow_mask;
#endif
#if AMBIENT_OCCLUSION
layout(binding = AMBIENT_OCCLUSION) uniform sampler2D ambient_occlusion;
#endif
#if LAMP_LIGHT
layout(binding = LAMP_LIGHT) uniform sampler2D lamp_light;
#endif

// How much of the sun, or of the key light, reaches the surface.
vec3 sunlight(Surface surface) {
    vec3 light = vec3(1.0);
#if SCENE_LIGHTS
    light = frame.sun;
#endif
#if SHADOW_MASK
    light *= texelFetch(shadow_mask, surface.pixel, 0).r;
#endif
    return light;
}

// How much of the light from all around reaches it.
vec3 ambient_light(Surface surface) {
    vec3 light = vec3(1.0);
#if SCENE_LIGHTS
    light = frame.ambient;
#endif
#if AMBIENT_OCCLUSION
    light *= textureLod(ambient_occlusion, (vec2(surface.pixel) + 0.5) / vec2(2 * textureSize(ambient_occlusion, 0)), 0.0).r;
#endif
    return light;
}

vec3 light_of_lamps(Surface surface) {
#if LAMP_LIGHT
    return texelFetch(lamp_light, surface.pixel, 0).rgb;
#else
    return vec3(0.0);
#endif
}
