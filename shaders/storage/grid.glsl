// Vulkan lets a device store either neighbouring code. A value on the grid leaves it no choice.
vec4 snap_to_grid(vec4 texel) {
    return roundEven(texel * CODE_MAX) / CODE_MAX;
}

// The storable signed values on either side of e: those below in xy, those above in zw.
vec4 codes_around(vec2 e) {
    vec2 below = floor((e + 1.0) * CODES_PER_UNIT);
    return clamp(vec4(below, below + 1.0) / CODES_PER_UNIT - 1.0, -1.0, 1.0);
}
