#version 450

// The lighting pass: fetches each pixel's normal from the G-buffer, decodes it, and shades.

#include "gbuffer.glsl"
#include "display.glsl"
#include "shading.glsl"

#if TRUE_NORMALS
layout(binding = TRUE_NORMALS) uniform sampler2D true_normals;
#endif
layout(location = 0) out vec4 color;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);

    // 1. Fetch the code that the geometry pass stored.
    vec4 code = fetch_normal_code(pixel);

    // 2. Decode it. The decoder is one file of codecs/, which is oct.glsl by default.
    vec3 normal = stored_to_world(decode_normal(code), gl_FragCoord.xy);
#if TRUE_NORMALS
    normal = texelFetch(true_normals, pixel, 0).xyz;
#endif

    // 3. Valve's half-Lambert wraps the light all the way round, so the error of every normal shows.
    float wrapped = 0.5 * dot(normal, frame.to_light_ws) + 0.5;
    float half_lambert = wrapped * wrapped;

    // 4. Multiply it by the surface's colour, and add whatever else the lighting model and the effects have.
    Surface surface = read_surface(pixel, normal);
    vec3 light = shade(surface, half_lambert) + light_of_lamps(surface);

#if HALF_FLOAT_OUTPUT
    color = vec4(storable(light), 1.0);
#elif LINEAR_OUTPUT
    color = vec4(light, 1.0);
#else
    color = vec4(displayed(light), 1.0);
#endif
}
