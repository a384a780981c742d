// Reads a vertex's normal and tangent, however the vertex buffer stores them.

#if VERTEX_STORAGE_SNORM8
#include "vertex/snorm8.glsl"
#elif VERTEX_STORAGE_QTANGENT
#include "vertex/qtangent.glsl"
#elif VERTEX_STORAGE_OCT_DIAMOND
#include "vertex/oct-diamond.glsl"
#endif

#if VERTEX_STORAGE_SNORM8
layout(location = 1) in vec4 packed_normal;
layout(location = 2) in vec4 packed_tangent;

void read_frame(out vec3 normal, out vec4 tangent) {
    decode_frame(packed_normal, packed_tangent, normal, tangent);
}

#elif VERTEX_STORAGE_QTANGENT || VERTEX_STORAGE_OCT_DIAMOND
layout(location = 1) in vec4 packed_frame;

void read_frame(out vec3 normal, out vec4 tangent) {
    decode_frame(packed_frame, normal, tangent);
#if FAULT_UNDECODED_NORMAL
    // FAULT: the shader still expects three floats, and gets three codes from 0 to 1.
    normal = packed_frame.xyz;
#endif
}

#else
layout(location = 1) in vec3 float_normal;
#if TANGENTS
layout(location = 2) in vec4 float_tangent;
#endif

void read_frame(out vec3 normal, out vec4 tangent) {
    normal = float_normal;
#if TANGENTS
    tangent = float_tangent;
#endif
}
#endif
