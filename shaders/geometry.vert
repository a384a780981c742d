#version 450

// Carries a vertex and its tangent frame into the world.

#include "draw.glsl"
#include "vertex_frame.glsl"

layout(location = 0) in vec3 position_ms;
layout(location = 0) out vec3 normal_ws;
#if TANGENTS
layout(location = 1) out vec4 tangent_ws;
#endif
#if VERTEX_COLORS
layout(location = 3) in vec4 given_color;
layout(location = 2) out vec4 vertex_color;
#endif
#if UV_SETS
layout(location = 4) in vec2 uvs_v_up[UV_SETS];
layout(location = 3) out vec2 uvs[UV_SETS];
#endif

// The reference pass must cover the very same pixels.
invariant gl_Position;

// A normal must stay perpendicular to the surface, which takes the inverse transpose.
vec3 normal_to_world(vec3 normal) {
#if FAULT_MODEL_MATRIX_NORMAL
    // FAULT: right only while the scale is uniform.
    return normalize(mat3(draw.model_to_world) * normal);
#elif FAULT_NO_NORMAL_MATRIX
    // FAULT: right only while the object is neither turned nor stretched.
    return normalize(normal);
#elif FAULT_UNNORMALIZED_NORMAL
    // FAULT: half the size gives twice the length.
    return draw.normal_matrix_scale * mat3(draw.normal_to_world) * normal;
#else
    return normalize(mat3(draw.normal_to_world) * normal);
#endif
}

// A tangent lies in the surface, and moves with it. Zero means that the vertex has no frame.
vec3 tangent_to_world(vec3 tangent) {
    vec3 moved = mat3(draw.model_to_world) * tangent;
    return moved == vec3(0.0) ? moved : normalize(moved);
}

// A transform that mirrors the object also mirrors its tangent frames.
float handedness_in_world(float w) {
#if FAULT_IGNORE_NEGATIVE_SCALE
    // FAULT: N x T has turned round, and nothing turns it back.
    return w;
#else
    return w * draw.determinant_sign;
#endif
}

void main() {
    gl_Position = draw.model_to_clip * vec4(position_ms, 1.0);
    vec3 normal_ms;
    vec4 tangent_ms;
    read_frame(normal_ms, tangent_ms);
    normal_ws = normal_to_world(normal_ms);
#if UV_SETS
    // Images are stored from the top row down.
    for (int set = 0; set < UV_SETS; set++) {
        uvs[set] = vec2(uvs_v_up[set].x, 1.0 - uvs_v_up[set].y);
    }
#endif
#if VERTEX_COLORS
    vertex_color = given_color;
#endif
#if TANGENTS
    tangent_ws = vec4(tangent_to_world(tangent_ms.xyz), handedness_in_world(tangent_ms.w));
#endif
}
