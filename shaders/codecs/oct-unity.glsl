// The bytes of Unity's "Accurate G-buffer normals" (Scriptable Render Pipeline, Packing.hlsl).

#include "codecs/parts/bytes.glsl"

// The fold with no branch: below the equator, slide outwards by the depth.
vec2 fold(vec3 p) {
    return p.xy + max(-p.z, 0.0) * sgn(p.xy);
}

vec3 unfold(vec2 e) {
    float z = 1.0 - abs(e.x) - abs(e.y);
    return vec3(e - max(-z, 0.0) * sgn(e), z);
}

vec4 encode_normal(vec3 n) {
    vec2 e = fold(onto_octahedron(n));
    vec2 u = clamp(to_target(vec4(e, 0.0, 0.0)).xy, 0.0, 1.0);
    // Not rounding: it is up to a whole step low near u = 0, and half a step off near u = 1.
    return into_bytes(uvec2(floor(u * 4095.5)));
}

vec3 decode_normal(vec4 texel) {
    vec2 u = vec2(from_bytes(texel)) / 4095.0;
    return unit_length(unfold(from_target(vec4(u, 0.0, 0.0)).xy));
}
