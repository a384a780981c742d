// FAULT: on a mirrored island this points the wrong way.
vec3 bitangent(vec3 normal, vec4 tangent) {
    return cross(normal, tangent.xyz);
}
