// A world-space vector, with -1 to 1 shown as black to white. Mid grey means that there is none.
vec3 show(Surface surface) {
    return 0.5 * attribute_of(surface).xyz + 0.5;
}
