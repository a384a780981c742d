// From 0 to 1, and any small patch of pixels gets an even spread of values
// (Jimenez 2014, "Next Generation Post Processing in Call of Duty: Advanced Warfare").
float interleaved_gradient_noise(vec2 pixel, float phase) {
    return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715))) + phase);
}

// Near enough to the unit circle for noise, and cheaper than a sine and a cosine.
vec2 direction_of_turn(float turn) {
    return normalize(abs(fract(turn + vec2(0.0, 0.25)) - 0.5) - 0.25);
}
