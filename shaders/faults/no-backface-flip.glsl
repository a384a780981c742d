// FAULT: the back is lit as if it were the front.
vec3 on_visible_side(vec3 n) {
    return n;
}
