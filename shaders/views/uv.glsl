// U is red and V is green. The chequers show stretching.
vec3 show(Surface surface) {
    vec2 uv = attribute_of(surface).xy;
    vec2 chequer = floor(16.0 * uv);
    return vec3(fract(uv), 0.25) * mix(0.8, 1.0, mod(chequer.x + chequer.y, 2.0));
}
