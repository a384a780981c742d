// SNORM and float targets hold signed values as they are.
vec4 to_target(vec4 e) {
    return e;
}

vec4 from_target(vec4 texel) {
    return texel;
}
