// The octahedral layout, with the same solid angle for every code.
// Clarberg 2008, "Fast Equal-Area Mapping of the (Hemi)Sphere using SIMD".

#include "codecs/parts/fold.glsl"

// Latitude picks a ring r of the octahedron, and longitude a place along its edge.
vec3 octahedron_point(vec3 n) {
    vec3 a = abs(n);
    // This is sqrt(1 - |z|), in a form that keeps its digits at the poles.
    float r = sqrt(dot(a.xy, a.xy) / (1.0 + a.z));
    vec2 shares = r > 0.0 ? atan(a.xy, a.yx) * (2.0 / PI) : vec2(0.0, 0.0);
    return vec3(r * shares, 1.0 - r) * sign(n);
}

vec3 direction_of(vec2 e) {
    vec3 p = unfold(e);
    vec3 a = abs(p);
    float r = max(1.0 - a.z, 0.0);
    float longitude = (PI / 2.0) * a.y / max(a.x + a.y, 1e-30);
    vec2 xy = vec2(cos(longitude), sin(longitude)) * r * sqrt(2.0 - r * r);
    return vec3(xy * sgn(p.xy), (1.0 - r * r) * sign(p.z));
}

#include "codecs/parts/search.glsl"

vec4 encode_normal(vec3 n) {
    vec2 e = best_of_four(n, fold(octahedron_point(n)));
    return to_target(vec4(e, 0.0, 0.0));
}

vec3 decode_normal(vec4 texel) {
    return direction_of(from_target(texel).xy);
}
