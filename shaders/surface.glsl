// A fragment's normal, from its vertices and its normal map.

#include "frame.glsl"
#include "draw.glsl"

layout(location = 0) in vec3 normal_ws;
#if UV_SETS
layout(location = 3) in vec2 uvs[UV_SETS];
#endif
#if TANGENTS
layout(location = 1) in vec4 tangent_ws;

// w is -1 where the UVs are mirrored. There, N x T points down the map and not up it.
vec3 bitangent(vec3 normal, vec4 tangent) {
#if FAULT_NO_TANGENT_SIGN
    // FAULT: on a mirrored island this points the wrong way.
    return cross(normal, tangent.xyz);
#else
    return tangent.w * cross(normal, tangent.xyz);
#endif
}
#endif

#if NORMAL_MAP
layout(binding = NORMAL_MAP) uniform sampler2D normal_map;

// A normal map is data, not colour.
vec3 sample_normal_map(vec2 uv) {
#if FAULT_SRGB_NORMAL_MAP
    // FAULT: what a sampler does to an sRGB texture. It is spelt out, as BC5 has no sRGB form.
    return srgb_to_linear(texture(normal_map, uv).rgb);
#else
    return texture(normal_map, uv).rgb;
#endif
}

vec3 unpack_map(vec3 texel) {
    vec3 e = 2.0 * texel - 1.0;
#if MAP_STORAGE_BC5
    // BC5 has two channels. A tangent-space normal points outwards, so z can be rebuilt.
    return vec3(e.xy, sqrt(max(1.0 - dot(e.xy, e.xy), 0.0)));
#elif MAP_STORAGE_BC5_HEMI_OCT
    // Hemi-octahedral codes have no seam inside the square, so they can be filtered.
    vec2 xy = 0.5 * vec2(e.x + e.y, e.x - e.y);
    return vec3(xy, 1.0 - abs(xy.x) - abs(xy.y));
#else
    return e;
#endif
}

// OpenGL maps have +Y up and DirectX maps +Y down.
vec3 with_y_up(vec3 n) {
#if FAULT_FLIP_GREEN
    // FAULT: the map's y is taken the other way up from how it was baked.
    return vec3(n.x, -n.y * draw.green_sign, n.z);
#elif FAULT_FLIP_RED
    // FAULT: the map's x runs against U.
    return vec3(-n.x, n.y * draw.green_sign, n.z);
#else
    return vec3(n.x, n.y * draw.green_sign, n.z);
#endif
}
#endif

vec3 on_visible_side(vec3 n) {
#if FAULT_NO_BACKFACE_FLIP
    // FAULT: the back is lit as if it were the front.
    return n;
#else
    return gl_FrontFacing ? n : -n;
#endif
}

vec3 surface_normal() {
#if FAULT_MAP_IGNORED
    // FAULT: the map is never sampled.
    return on_visible_side(normalize(normal_ws));
#elif NORMAL_MAP
    // The vectors are combined as they were interpolated, unnormalised, because that is the transform
    // that a MikkTSpace baker inverts (Mikkelsen 2008). Normalising also restores what filtering shortened.
    vec3 n = with_y_up(unpack_map(sample_normal_map(uvs[0])));
    vec3 relief = n.x * tangent_ws.xyz + n.y * bitangent(normal_ws, tangent_ws);
    vec3 mapped = draw.normal_scale * relief + n.z * normal_ws;
    bool usable = tangent_ws.xyz != vec3(0.0) && mapped != vec3(0.0);
    return on_visible_side(normalize(usable ? mapped : normal_ws));
#else
    return on_visible_side(normalize(normal_ws));
#endif
}
