// Of the four codes around e, the one that decodes nearest to n. The code nearest in the square
// is not always nearest on the sphere, because the map shears its cells (Cigolle et al. 2014).
vec2 best_of_four(vec3 n, vec2 e) {
    vec4 cell = codes_around(e);
    vec2 best = cell.xy;
    float least = 5.0;
    for (int i = 0; i < 4; i++) {
        vec2 corner = vec2(i % 2 == 0 ? cell.x : cell.z, i < 2 ? cell.y : cell.w);
        float gap = miss(n, direction_of(corner));
        if (gap < least) {
            least = gap;
            best = corner;
        }
    }
    return best;
}
