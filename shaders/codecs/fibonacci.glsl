// The index of the nearest point of a golden-angle spiral, written as two digits.
// Keinert et al. 2015, "Spherical Fibonacci Mapping".

const int BASE = int(2.0 * CODES_PER_UNIT) + 1;

const int POINTS = BASE * BASE;

// Where a point lies about Z, in turns from -1/2 to 1/2. The factor is 2^32 over the golden ratio,
// and the overflow drops the whole turns exactly. In floats this is up to a degree off.
float turns(int index) {
    return float(int(uint(index) * 2654435769u)) * exp2(-32.0);
}

vec3 spiral_point(int index) {
    float depth = (float(index) + 0.5) / float(POINTS);
    float longitude = 2.0 * PI * turns(index);
    float ring = 2.0 * sqrt(depth * (1.0 - depth));
    return vec3(ring * cos(longitude), ring * sin(longitude), 1.0 - 2.0 * depth);
}

float wedge(vec2 a, vec2 b) {
    return a.x * b.y - a.y * b.x;
}

// In (turns, index) the points form a lattice, which any two consecutive Fibonacci numbers span.
// With the pair whose cell is squarest at this latitude, the nearest point is one step away at most.
int nearest_index(vec3 n) {
    float ring_squared = dot(n.xy, n.xy);
    float squarest = float(POINTS) * ring_squared * PI / sqrt(5.0);
    ivec2 pair = ivec2(1, 2);
    while (float(pair.y * pair.y) <= squarest) {
        pair = ivec2(pair.y, pair.x + pair.y);
    }
    vec2 a = vec2(turns(pair.x), pair.x);
    vec2 b = vec2(turns(pair.y), pair.y);
    float longitude = ring_squared > 0.0 ? atan(n.y, n.x) : 0.0;
    vec2 place = vec2(longitude / (2.0 * PI), 0.5 * (float(POINTS) * (1.0 - n.z) - 1.0));
    ivec2 cell = ivec2(round(vec2(wedge(place, b), wedge(a, place)) / wedge(a, b)));

    int best = 0;
    float least = 5.0;
    for (int i = 0; i < 9; i++) {
        ivec2 steps = (cell + ivec2(i % 3 - 1, i / 3 - 1)) * pair;
        int index = clamp(steps.x + steps.y, 0, POINTS - 1);
        float gap = miss(n, spiral_point(index));
        if (gap < least) {
            least = gap;
            best = index;
        }
    }
    return best;
}

vec4 encode_normal(vec3 n) {
    int index = nearest_index(n);
    vec2 digits = vec2(index % BASE, index / BASE);
    return to_target(vec4(digits / CODES_PER_UNIT - 1.0, 0.0, 0.0));
}

vec3 decode_normal(vec4 texel) {
    ivec2 digits = ivec2(round((from_target(texel).xy + 1.0) * CODES_PER_UNIT));
    return spiral_point(digits.x + BASE * digits.y);
}
