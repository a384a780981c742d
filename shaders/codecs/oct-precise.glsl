// Octahedral codes, chosen by where they decode and not by rounding. The decoder is plain oct's.
// Cigolle et al. 2014, "A Survey of Efficient Representations for Independent Unit Vectors".

#ifndef CUSTOM_TARGET
// For a UNORM target, which holds 0 to 1: signed values are remapped on the way in and out.
vec4 to_target(vec4 e) {
    return 0.5 * e + 0.5;
}

vec4 from_target(vec4 texel) {
    return 2.0 * texel - 1.0;
}

// The steps between the signed values 0 and 1, in 8 bits.
const float CODES_PER_UNIT = 127.5;

// The storable values on either side of e: those below in xy, those above in zw.
vec4 codes_around(vec2 e) {
    vec2 below = floor((e + 1.0) * CODES_PER_UNIT);
    return clamp(vec4(below, below + 1.0) / CODES_PER_UNIT - 1.0, vec4(-1.0), vec4(1.0));
}
#endif

#ifndef CUSTOM_FOLD
// Like sign(), but +1 for 0. The fold must send a point on an axis to one side or the other.
vec2 sgn(vec2 v) {
    return vec2(v.x >= 0.0 ? 1.0 : -1.0, v.y >= 0.0 ? 1.0 : -1.0);
}

// Octahedron to square. The upper half drops onto the diamond |x| + |y| <= 1.
// The lower half is mirrored in the diamond's edges, out into the corners.
vec2 fold(vec3 p) {
    return p.z >= 0.0 ? p.xy : (1.0 - abs(p.yx)) * sgn(p.xy);
}

// Square to octahedron. Outside the diamond z comes out negative, and the mirroring is undone.
vec3 unfold(vec2 e) {
    float z = 1.0 - abs(e.x) - abs(e.y);
    vec2 xy = z >= 0.0 ? e : (1.0 - abs(e.yx)) * sgn(e);
    return vec3(xy, z);
}
#endif

// The squared distance from n to v's direction. Dot products are too coarse to rank fine codes.
float squared_gap(vec3 n, vec3 v) {
    vec3 gap = normalize(v) - n;
    return dot(gap, gap);
}

// Of the four codes around e, the one that decodes nearest to n. The code nearest in the square
// is not always nearest on the sphere, because the map shears its cells (Cigolle et al. 2014).
vec2 best_of_four(vec3 n, vec2 e) {
    vec4 cell = codes_around(e);
    vec2 best = cell.xy;
    float least = 5.0;
    for (int i = 0; i < 4; i++) {
        vec2 corner = vec2(i % 2 == 0 ? cell.x : cell.z, i < 2 ? cell.y : cell.w);
        float gap = squared_gap(n, unfold(corner));
        if (gap < least) {
            least = gap;
            best = corner;
        }
    }
    return best;
}

vec4 encode_normal(vec3 n) {
    vec2 e = best_of_four(n, fold(n / (abs(n.x) + abs(n.y) + abs(n.z))));
    return to_target(vec4(e, 0.0, 0.0));
}

vec3 decode_normal(vec4 texel) {
    vec3 v = unfold(from_target(texel).xy);
    return normalize(v);
}
