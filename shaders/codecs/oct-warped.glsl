// Octahedral codes, spread evenly over the sphere. On each face the SNORM grid is a triangular
// lattice, which normalising stretches at the face's centre. A cubic takes that stretch out.
// octalab's docs/encodings.md derives it, and credits the warped maps that came before.

#ifndef CUSTOM_TARGET
// For an SNORM target, which holds signed values as they are.
vec4 to_target(vec4 e) {
    return e;
}

vec4 from_target(vec4 texel) {
    return texel;
}

// The steps between the signed values 0 and 1, in 8 bits.
const float CODES_PER_UNIT = 127.0;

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

// Fitted to minimise the covering radius of the 8 + 8-bit SNORM codes.
const float WARP_A = -0.8028;
const float WARP_B = 0.488;

vec3 warp(vec3 p) {
    return p * (1.0 + abs(p) * (WARP_A + WARP_B * abs(p)));
}

// One step of Newton's method towards the point p of a face with warp(p) parallel to a.
vec3 refined(vec3 p, vec3 a) {
    vec3 run = 1.0 / (1.0 + p * (2.0 * WARP_A + 3.0 * WARP_B * p));
    // At this scale the three steps sum to zero, so p stays on the face.
    float scale = dot(warp(p), run) / dot(a, run);
    return p + (scale * a - warp(p)) * run;
}

// The point p of the octahedron with warp(p) parallel to n, near enough for the search. The fitted
// first guess is within a fifth of an 8-bit step.
vec3 unwarp(vec3 n) {
    vec3 a = abs(n);
    vec3 p = n * (1.8222 + clamp(a, vec3(0.1081), vec3(0.9058)));
    p = p / (abs(p.x) + abs(p.y) + abs(p.z));
    if (CODES_PER_UNIT > 128.0) {
        p = refined(abs(p), a) * sign(n);
    }
    return p;
}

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
        float gap = squared_gap(n, warp(unfold(corner)));
        if (gap < least) {
            least = gap;
            best = corner;
        }
    }
    return best;
}

vec4 encode_normal(vec3 n) {
    vec2 e = best_of_four(n, fold(unwarp(n)));
    return to_target(vec4(e, 0.0, 0.0));
}

vec3 decode_normal(vec4 texel) {
    vec3 v = warp(unfold(from_target(texel).xy));
    return normalize(v);
}
