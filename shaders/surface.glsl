#include "draw.glsl"

layout(location = 0) in vec3 normal_ws;
#if UVS
layout(location = 1) in vec2 uv;
#endif
#if TANGENTS
layout(location = 2) in vec4 tangent_ws;
#endif
#if COLOR_MAP
layout(binding = 2) uniform sampler2D color_map;
#endif
#if NORMAL_MAP
layout(binding = 3) uniform sampler2D normal_map;
#endif

// w is -1 where the UVs are mirrored. There, N x T points down the map and not up it.
vec3 bitangent(vec3 normal, vec4 tangent) {
    return tangent.w * cross(normal, tangent.xyz);
}

// A normal map is data, not colour.
vec3 sample_normal_map() {
    return texture(normal_map, uv).rgb;
}

// OpenGL maps have +Y up and DirectX maps +Y down.
vec3 with_y_up(vec3 n) {
    return vec3(n.x, n.y * draw.green_sign, n.z);
}

#if NORMAL_MAP
#include MAP_STORAGE
#endif

// The vectors are combined as they were interpolated, unnormalised, because that is the transform
// that a MikkTSpace baker inverts (Mikkelsen 2008). Normalising also mends what filtering shortened.
vec3 front_normal() {
#if NORMAL_MAP
    vec3 n = with_y_up(unpack_map(sample_normal_map()));
    vec3 relief = n.x * tangent_ws.xyz + n.y * bitangent(normal_ws, tangent_ws);
    vec3 mapped = draw.normal_scale * relief + n.z * normal_ws;
    bool usable = tangent_ws.xyz != vec3(0.0) && mapped != vec3(0.0);
    return normalize(usable ? mapped : normal_ws);
#else
    return normalize(normal_ws);
#endif
}

vec3 on_visible_side(vec3 n) {
    return gl_FrontFacing ? n : -n;
}

vec3 surface_normal() {
    return on_visible_side(front_normal());
}

vec3 surface_color() {
#if COLOR_MAP
    return draw.base_color * texture(color_map, uv).rgb;
#else
    return draw.base_color;
#endif
}
