// FAULT: sign(0) is 0, which wipes out the mirrored component.
vec2 fold(vec3 p) {
    return p.z >= 0.0 ? p.xy : (1.0 - abs(p.yx)) * sign(p.xy);
}
