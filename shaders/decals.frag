#version 450

// Projected decals, which change the normals that are already in the G-buffer.
//
// An average of two codes need not be the code of the average. So the correct way takes two steps, since a pass
// cannot read the target that it writes: decode the normal and blend the vectors, and then encode the result.

#include "frame.glsl"
#include "codec.glsl"
#if NORMAL_TARGET
#include "gbuffer.glsl"
#endif

layout(location = 0) flat in int decal;

#if DECALS
// One row for each decal. Each of its three vectors gives one coordinate in the decal's box, from a view-space position.
layout(binding = DECALS) uniform sampler2D decals;
layout(binding = DECAL_MAP) uniform sampler2D decal_map;
layout(binding = SCENE_DEPTH) uniform sampler2D scene_depth;
#if BASE_NORMALS
layout(binding = BASE_NORMALS) uniform sampler2D base_normals;
#endif
layout(location = 0) out vec4 value;

// The decal's own normal in world space, and its opacity. That is zero outside its box.
vec4 decal_at(ivec2 pixel) {
    mat3x4 to_box = mat3x4(texelFetch(decals, ivec2(0, decal), 0), texelFetch(decals, ivec2(1, decal), 0), texelFetch(decals, ivec2(2, decal), 0));
    float depth = max(texelFetch(scene_depth, pixel, 0).r, 1e-12);
    vec3 in_box = vec4(view_position(gl_FragCoord.xy, depth), 1.0) * to_box;
    vec4 texel = texture(decal_map, 0.5 + vec2(0.5, -0.5) * in_box.xy);
    mat3 axes = mat3(normalize(to_box[0].xyz), normalize(to_box[1].xyz), normalize(to_box[2].xyz));
    vec3 normal = view_to_world(normalize(axes * (2.0 * texel.rgb - 1.0)));
    return vec4(normal, all(lessThan(abs(in_box), vec3(1.0))) ? texel.a : 0.0);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 own = decal_at(pixel);
    if (own.a == 0.0) {
        discard;
    }
#if FAULT_BLENDED_CODES
    // FAULT: the device's blender mixes this code with the one in the target, as if they were colours.
    value = vec4(encode_normal(world_to_stored(own.xyz, gl_FragCoord.xy)).rgb, own.a);
#elif BASE_NORMALS
    value = vec4(normalize(mix(texelFetch(base_normals, pixel, 0).xyz, own.xyz, own.a)), 1.0);
#else
    value = vec4(normalize(mix(read_normal(pixel), own.xyz, own.a)), 1.0);
#endif
}
#else
layout(binding = BLENDED) uniform sampler2D blended_normals;
#if WRITES_VECTOR || WRITES_UNROUNDED
layout(location = 0) out vec4 value;
#else
layout(location = 0) out TEXEL value;
#endif

void main() {
    vec4 blended = texelFetch(blended_normals, ivec2(gl_FragCoord.xy), 0);
    if (blended.a == 0.0) {
        discard;
    }
    vec4 encoded = encode_normal(world_to_stored(blended.xyz, gl_FragCoord.xy));
#if WRITES_VECTOR
    value = blended;
#elif WRITES_UNROUNDED
    value = encoded;
#else
    value = quantise(encoded, frame.noise_phase);
#endif
}
#endif
