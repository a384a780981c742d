// FAULT: a mirroring transform turns N x T round, and nothing turns it back.
float handedness_in_world(float w) {
    return w;
}
